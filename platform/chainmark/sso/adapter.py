"""A person is their issuer and `sub`. An address never leads into an existing account.

Even one that the provider has verified does not: whoever typed it here first proved nothing, and
would still hold the password.
"""

import logging
from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.base import AuthError, AuthProcess
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from chainmark.accounts.links import digest
from chainmark.accounts.models import User
from chainmark.lti.claims import Profile

SEPARATE = "sso_separate"  # in the session: they have chosen a second account

logger = logging.getLogger(__name__)


def failure(request: HttpRequest, cause: object, status: int) -> HttpResponse:
    """The page tells the visitor little, so the administrator finds the cause in the log."""
    logger.warning("Single sign-on failed: %r", cause)
    return render(request, "sso/failed.html", status=status)


class Adapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def populate_user(self, request: HttpRequest, login: SocialLogin, data: Any) -> User:
        # If the site changes provider, the new one's ids must not open the old one's accounts.
        issuer = login.provider.app.settings["server_url"]
        login.account.uid = digest(f"{issuer} {login.account.uid}")
        profile = Profile.read(login.account.get_provider_account().get_user_data(), "", [], "")
        is_verified = any(address.verified for address in login.email_addresses)
        user: User = login.user
        user.name = profile.name or profile.email.partition("@")[0][:200] or "Unnamed"
        user.email = profile.email if is_verified else ""
        login.email_addresses = []
        return user

    def pre_social_login(self, request: HttpRequest, login: SocialLogin) -> None:
        is_separate = request.session.pop(SEPARATE, False)
        if login.is_existing or login.state.get("process") == AuthProcess.CONNECT:
            return
        if login.user.email and User.objects.filter(email=login.user.email).exists():
            if not is_separate:
                context = {"email": login.user.email, "next": login.state.get("next", "")}
                raise ImmediateHttpResponse(render(request, "sso/taken.html", context))
            login.user.email = ""

    def get_connect_redirect_url(self, request: HttpRequest, account: Any) -> str:
        return reverse("accounts:profile")

    def on_authentication_error(
        self,
        request: HttpRequest,
        provider: Any,
        error: Any = None,
        exception: Exception | None = None,
        **_: Any,
    ) -> NoReturn:
        if error == AuthError.CANCELLED:
            raise ImmediateHttpResponse(redirect("account_login"))
        cause = exception or request.GET.get("error", "")[:200] or "the state is unknown or too old"
        raise ImmediateHttpResponse(failure(request, cause, 400))
