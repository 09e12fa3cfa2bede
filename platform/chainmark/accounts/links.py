"""One-time sign-in links. Only a digest is stored, so a copy of the database opens none."""

import hashlib
import secrets
from datetime import timedelta

from django.dispatch import Signal
from django.urls import reverse
from django.utils import timezone

from chainmark.accounts.models import OneTimeLink, User

# Sent with `link` before one is shown or spent. A receiver refuses by raising PermissionDenied.
link_opening = Signal()


def digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def new_token() -> tuple[str, str]:
    """A secret to hand out, and the digest to store."""
    token = secrets.token_urlsafe(24)
    return token, digest(token)


def issue_link(
    user: User | None,
    *,
    lifetime: timedelta = timedelta(days=1),
    next_url: str = "",
    choose_password: bool = False,
    scope: str = "",
) -> str:
    """The path of a new link, which replaces the user's earlier one of the same scope."""
    token, stored = new_token()
    OneTimeLink.objects.filter(user=user, scope=scope).delete()
    OneTimeLink.objects.create(
        digest=stored,
        user=user,
        expires_at=timezone.now() + lifetime,
        next_url=next_url,
        choose_password=choose_password,
        scope=scope,
    )
    return reverse("accounts:link", args=[token])


def find_link(token: str) -> OneTimeLink | None:
    live = OneTimeLink.objects.filter(digest=digest(token), expires_at__gt=timezone.now())
    link = live.select_related("user").first()
    if link is None:
        return None
    usable = link.user.is_active if link.user else not has_administrator()
    if not usable:
        return None
    link_opening.send(OneTimeLink, link=link)
    return link


def spend(link: OneTimeLink) -> bool:
    """False if another request got there first."""
    deleted, _ = OneTimeLink.objects.filter(pk=link.pk).delete()
    return deleted > 0


def has_administrator() -> bool:
    return User.objects.filter(is_admin=True).exists()
