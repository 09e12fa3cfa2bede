from collections.abc import Callable

from django.conf import settings
from django.contrib import auth
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.utils.http import url_has_allowed_host_and_scheme

from chainmark.accounts.models import User


class SignInRequiredMiddleware(LoginRequiredMiddleware):
    """A button's address is often no page, so signing in leads back to the page it was on."""

    def handle_no_permission(
        self, request: HttpRequest, view_func: Callable[..., HttpResponseBase]
    ) -> HttpResponseRedirect:
        if request.method != "POST":
            return super().handle_no_permission(request, view_func)
        page = request.headers.get("Referer", "")
        ours = url_has_allowed_host_and_scheme(page, request.get_host())
        return redirect_to_login(page if ours else "/")


def signed_in(request: HttpRequest) -> User:
    """The request's user, in a view that requires one."""
    if not isinstance(request.user, User):
        raise PermissionDenied
    return request.user


def administrator(request: HttpRequest) -> User:
    if not (user := signed_in(request)).is_admin:
        raise PermissionDenied("This page is for the site's administrator.")
    return user


def sign_in(request: HttpRequest, user: User) -> None:
    """Start a session for someone who has proved who they are without a password."""
    auth.login(request, user, backend=settings.AUTHENTICATION_BACKENDS[0])
