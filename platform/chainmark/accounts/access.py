from django.conf import settings
from django.contrib import auth
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from chainmark.accounts.models import User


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
