"""LTI dynamic registration: the LMS and Chainmark tell each other what would be pasted by hand.

A visitor supplies the address to call. So it takes the administrator's one-time link, and calls
only the addresses that the administrator gave with it, or that this kind of LMS is known to use.
"""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from chainmark.accounts.links import digest, new_token
from chainmark.lti.claims import identifier, section, strings
from chainmark.lti.client import CallError, LmsSession
from chainmark.lti.leases import Lease, LeaseLost
from chainmark.lti.models import Platform, RegistrationLink
from chainmark.lti.origins import origin
from chainmark.lti.presets import CUSTOM_PARAMETERS, PRESETS
from chainmark.lti.refusals import Refusal
from chainmark.lti.services import SCOPES, readable

LIFETIME = timedelta(days=7)
TIMEOUT = 5.0  # seconds for each of the two calls, which hold a web process
NAME = "Chainmark"
DESCRIPTION = "Backpropagation exercises that follow the student's own numbers."
TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"

_ENDPOINTS = {
    "issuer": "issuer",
    "auth_url": "authorization_endpoint",
    "token_url": "token_endpoint",
    "keys_url": "jwks_uri",
}
_SPENT = "This registration link has been used, or has expired"
_ASK = "Chainmark's administrator can make a new one, under LMS in its top bar."


def issue_link(kind: str, name: str, sites: list[str]) -> str:
    """The token of a new link, which replaces any earlier one for the same LMS."""
    token, stored = new_token()
    now = timezone.now()
    for earlier in RegistrationLink.objects.all():
        if earlier.expires_at <= now or earlier.sites[0] == sites[0]:
            earlier.delete()
    RegistrationLink.objects.create(
        digest=stored, kind=kind, name=name, sites=sites, expires_at=now + LIFETIME
    )
    return token


def find_link(token: str) -> RegistrationLink:
    live = RegistrationLink.objects.filter(expires_at__gt=timezone.now())
    if link := live.filter(digest=digest(token)).first():
        return link
    raise Refusal(_SPENT, _ASK)


def expected_platform(link: RegistrationLink) -> Platform:
    """The LMS that this link is for, not yet stored. The link may call only its origins."""
    known = [url for url in PRESETS[link.kind].values() if url.startswith("https:")]
    return Platform(name=link.name, kind=link.kind, sites=[*link.sites, *map(origin, known)])


def register(link: RegistrationLink, url: str, token: str, urls: Mapping[str, str]) -> Platform:
    """Uses up the link, unless it fails."""
    try:
        with Lease(link), LmsSession(expected_platform(link), TIMEOUT) as session:
            session.headers["Accept"] = "application/json"
            if token:
                session.headers["Authorization"] = f"Bearer {token}"
            with readable("its configuration"):
                configuration = session.get(url).json()
                endpoints = _endpoints(configuration, session.origins)
                tool = _tool(link.kind, urls, strings(configuration.get("scopes_supported")))
                answer = session.post(configuration["registration_endpoint"], json=tool).json()
                return _save(link, endpoints, configuration, answer)
    except LeaseLost:
        raise Refusal(_SPENT, _ASK) from None
    except CallError as error:
        advice = f"{error} Nothing is saved in Chainmark, and the link can be used again."
        raise Refusal("The registration did not finish", advice) from None


def _endpoints(configuration: Mapping[str, Any], allowed: list[str]) -> dict[str, str]:
    endpoints = {ours: identifier(configuration[theirs]) for ours, theirs in _ENDPOINTS.items()}
    for url in endpoints.values():
        if origin(url) not in allowed:
            raise CallError(
                f"The LMS also uses {origin(url) or 'an address that is not https'}. If that is "
                "right, make a new link with it among the LMS's addresses."
            )
    return endpoints


def _tool(kind: str, urls: Mapping[str, str], offered: list[str]) -> dict[str, Any]:
    placements = {
        "LtiDeepLinkingRequest": ["assignment_selection", "link_selection"],
        "LtiResourceLinkRequest": ["course_navigation"],
    }
    messages = [
        {"type": message, "target_link_uri": urls["launch"], "label": NAME}
        | ({"placements": places} if kind == Platform.Kind.CANVAS else {})
        for message, places in placements.items()
    ]
    settings = {
        "domain": urls["domain"],
        "description": DESCRIPTION,
        "target_link_uri": urls["launch"],
        "claims": ["iss", "sub", "name", "given_name", "family_name", "email"],
        "custom_parameters": CUSTOM_PARAMETERS.get(kind, {}),
        "messages": messages,
    }
    if kind == Platform.Kind.CANVAS:
        settings["https://canvas.instructure.com/lti/privacy_level"] = "public"
    return {
        "application_type": "web",
        "client_name": NAME,
        "grant_types": ["client_credentials", "implicit"],
        "response_types": ["id_token"],
        "token_endpoint_auth_method": "private_key_jwt",
        "initiate_login_uri": urls["login"],
        "redirect_uris": [urls["launch"]],
        "jwks_uri": urls["keys"],
        "scope": " ".join(scope for scope in SCOPES if scope in offered or not offered),
        TOOL: settings,
    }


@transaction.atomic
def _save(
    link: RegistrationLink,
    endpoints: dict[str, str],
    configuration: Mapping[str, Any],
    answer: Mapping[str, Any],
) -> Platform:
    if not (client_id := identifier(answer["client_id"])):
        raise CallError("The LMS gave no client ID.")
    details = {"name": link.name, "kind": link.kind, "sites": link.sites, **endpoints}
    if link.kind != Platform.Kind.CANVAS:  # which names only a host there, and takes the token URL
        details["audience"] = identifier(configuration.get("authorization_server"))
    # An LMS that updates a tool answers with the client ID that it had.
    platform, _ = Platform.objects.get_or_create(
        issuer=endpoints["issuer"], client_id=client_id, defaults=details
    )
    deployment = identifier(section(answer, TOOL).get("deployment_id"))
    if deployment and deployment not in platform.deployments:
        platform.deployments.append(deployment)
        platform.save(update_fields=["deployments"])
    link.delete()
    return platform
