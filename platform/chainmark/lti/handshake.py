"""A launch's two halves: we send the browser to the LMS with a state, and check what returns."""

import secrets
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import Any, cast
from urllib.parse import urlencode

import jwt
from django.core import signing
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import timezone
from jwcrypto.common import JWException
from pylti1p3.contrib.django.message_launch import DjangoMessageLaunch
from pylti1p3.exception import LtiException
from pylti1p3.registration import Registration, TKeySet

from chainmark.accounts.links import digest, new_token

from .addresses import origin, with_query
from .calls import CallError
from .claims import CLAIM, Message, identifier, strings, text
from .keys import keys_for_launch
from .models import Launch, Platform

STATE_LIFETIME = timedelta(minutes=10)
TICKET_LIFETIME = timedelta(
    hours=1
)  # longer than a state's, so a nonce is remembered for all of it
CLOCK_SKEW = 60  # seconds
MAX_TOKEN = 100_000

_SALT = "lti.state"
_AGAIN = "Go back to your course in the LMS and open the link again."
_TELL = "Tell your instructor or the site's administrator."


class Refusal(Exception):
    """A launch goes no further. The page shows the title, then the advice."""

    def __init__(self, title: str, advice: str = _AGAIN, status: int = 400) -> None:
        super().__init__(title)
        self.title, self.advice, self.status = title, advice, status


@dataclass(frozen=True)
class Visit:
    """A checked launch, in the hands of the browser that made it."""

    launch: Launch
    message: Message
    ticket: str

    @property
    def platform(self) -> Platform:
        return self.launch.platform


def find_platform(parameters: Mapping[str, Any]) -> Platform:
    issuer, client_id = identifier(parameters.get("iss")), identifier(parameters.get("client_id"))
    if not issuer or not parameters.get("login_hint"):
        raise Refusal("This address is opened by an LMS", "Follow a link in your course there.")
    found = Platform.objects.filter(issuer=issuer, is_active=True)
    # The client id is optional here, so long as the issuer alone leaves no doubt.
    candidates = list(found.filter(client_id=client_id) if client_id else found)
    if len(candidates) != 1:
        raise Refusal(
            "This LMS is not registered here",
            f"The site's administrator can register it or switch it on. Its issuer is “{issuer}”, "
            f"and its client ID is {client_id or 'not given'}.",
        )
    return candidates[0]


def state_cookie(state: str) -> str:
    """One for each launch, so that several tabs can launch at once."""
    return f"__Host-lti-{state}"


def remember_state(response: HttpResponse, platform: Platform, state: str) -> None:
    pending = signing.dumps([state, platform.pk, secrets.token_urlsafe(24)], salt=_SALT)
    _set_state_cookie(response, state, pending, STATE_LIFETIME)


def forget_state(request: HttpRequest, response: HttpResponse) -> None:
    if state_cookie(state := request.POST.get("state", "")) in request.COOKIES and state.isalnum():
        _set_state_cookie(response, state, "", timedelta())


def _set_state_cookie(response: HttpResponse, state: str, value: str, age: timedelta) -> None:
    response.set_cookie(state_cookie(state), value, max_age=age, secure=True, httponly=True)
    # Python's cookies know no Partitioned attribute before 3.14.
    response.cookies[state_cookie(state)]["samesite"] = "None; Partitioned"


def _pending(request: HttpRequest, state: str) -> tuple[Platform, str]:
    """The platform and nonce of the launch that this browser began under `state`."""
    cookie = request.COOKIES.get(state_cookie(state), "")
    try:
        began, platform_id, nonce = signing.loads(cookie, salt=_SALT, max_age=STATE_LIFETIME)
    except signing.BadSignature:
        began = platform_id = nonce = None
    platform = Platform.objects.filter(pk=platform_id, is_active=True).first()
    if began != state or platform is None:
        raise Refusal("This launch took too long, or began in another browser")
    return platform, nonce


def authentication_url(request: HttpRequest, state: str, hints: Mapping[str, str]) -> str:
    platform, nonce = _pending(request, state)
    query = {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": platform.client_id,
        "redirect_uri": request.build_absolute_uri(reverse("lti:launch")),
        "state": state,
        "nonce": nonce,
        **{name: hints[name] for name in ("login_hint", "lti_message_hint") if name in hints},
    }
    return with_query(platform.auth_url, urlencode(query))


def accept(request: HttpRequest) -> Visit:
    """Check the launch that the LMS has posted, and use it up."""
    key_id, claims = _unverified(request)
    replayed = Refusal("This launch has been used already")
    if Launch.objects.filter(nonce=identifier(claims.get("nonce"))).exists():
        raise replayed
    platform, nonce = _pending(request, request.POST.get("state", ""))
    if claims.get("nonce") != nonce:
        raise Refusal("This launch does not answer the request that this browser made")
    _check_address(request, platform, claims)
    _check_signature(request, platform, key_id)
    _check_time(claims)
    message = _read(platform, claims)
    ticket, stored = new_token()
    try:
        with transaction.atomic():
            launch = Launch.objects.create(
                platform=platform, nonce=nonce, digest=stored, details=asdict(message)
            )
    except IntegrityError:
        raise replayed from None
    return Visit(launch, message, ticket)


def find_visit(ticket: str) -> Visit:
    live = Launch.objects.filter(
        created_at__gt=timezone.now() - TICKET_LIFETIME, platform__is_active=True
    )
    launch = live.filter(digest=digest(ticket)).select_related("platform").first()
    if launch is None:
        raise Refusal("This launch has expired")
    return Visit(launch, Message.from_dict(launch.details), ticket)


def _unverified(request: HttpRequest) -> tuple[object, dict[str, Any]]:
    if error := request.POST.get("error"):
        said = text(request.POST.get("error_description") or error)
        raise Refusal("The LMS did not complete the launch", f"It said: “{said}”. {_AGAIN}")
    token = request.POST.get("id_token", "")[:MAX_TOKEN]
    try:
        claims = jwt.decode(token, options={"verify_signature": False})
        return jwt.get_unverified_header(token).get("kid"), claims
    except (jwt.InvalidTokenError, RecursionError):
        raise Refusal("This launch cannot be read") from None


def _check_address(request: HttpRequest, platform: Platform, claims: Mapping[str, Any]) -> None:
    audience = claims.get("aud")
    audiences = [audience] if isinstance(audience, str) else strings(audience)
    party = claims.get("azp") or (audiences[0] if len(audiences) == 1 else None)
    target = origin(text(claims.get(f"{CLAIM}target_link_uri"), 1000))
    for is_right, what in (
        (claims.get("iss") == platform.issuer, "issuer"),
        (platform.client_id in audiences and party == platform.client_id, "client ID"),
        (target and target == origin(request.build_absolute_uri("/")), "target address"),
    ):
        if not is_right:
            advice = f"Its {what} is not the one that is registered. {_TELL}"
            raise Refusal("This launch is addressed to someone else", advice)


class _Token(DjangoMessageLaunch):
    """pylti1p3's checks of the signature and the message, against keys that we hold."""

    def __init__(self, request: HttpRequest, keys: list[dict[str, Any]]) -> None:
        super().__init__(request, None)
        self._registration = Registration().set_key_set(cast(TKeySet, {"keys": keys}))
        # Its own checks of time allow nothing for clocks that differ.
        self.set_jwt_verify_options(
            {"verify_aud": False, "verify_exp": False, "verify_iat": False, "verify_nbf": False}
        )
        self.set_auto_validation(False)


def _check_signature(request: HttpRequest, platform: Platform, key_id: object) -> None:
    try:
        keys = keys_for_launch(platform, key_id)
    except CallError as error:
        raise Refusal("The LMS's keys could not be fetched", f"{error} {_AGAIN}", 503) from None
    token = _Token(request, keys)
    try:
        token.validate_jwt_format().validate_jwt_signature()
    except (LtiException, JWException):
        advice = f"Try again from the LMS in a minute. If this page returns: {_TELL.lower()}"
        raise Refusal("This launch does not bear the LMS's signature", advice) from None
    try:
        token.validate_message()
    except (LtiException, AttributeError) as error:
        raise Refusal("This launch is incomplete", f"{error}. {_TELL}") from None


def _check_time(claims: Mapping[str, Any]) -> None:
    now = time.time()
    expires, starts = claims.get("exp"), claims.get("nbf", claims.get("iat"))
    if not (isinstance(expires, int | float) and now - CLOCK_SKEW < expires):
        raise Refusal("This launch has expired")
    if not (isinstance(starts, int | float) and starts < now + CLOCK_SKEW):
        raise Refusal("This launch is dated in the future", f"A server's clock is wrong. {_TELL}")


def _read(platform: Platform, claims: Mapping[str, Any]) -> Message:
    deployment = identifier(claims.get(f"{CLAIM}deployment_id"))
    if deployment not in platform.deployments:
        raise Refusal(
            "This deployment is not registered here",
            f"The site's administrator can add the deployment ID “{deployment}” to {platform}.",
        )
    if claims[f"{CLAIM}message_type"] not in ("LtiResourceLinkRequest", "LtiDeepLinkingRequest"):
        raise Refusal("This kind of launch is not supported", "Open the assignment's own link.")
    message = Message.read(claims)
    if not message.person.sub:
        raise Refusal("This launch does not say who you are", _TELL)
    if not message.context_id:
        raise Refusal("This launch does not come from a course", "Open it from inside a course.")
    if not message.person.role:
        advice = "Chainmark is open to the course's students, assistants and instructors."
        raise Refusal("Your role in the LMS has no place here", advice, 403)
    return message
