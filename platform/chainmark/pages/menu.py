"""The main navigation. Each app offers its `entries` in `navigation.py`."""

from dataclasses import dataclass

from django.http import HttpRequest

from chainmark.accounts.models import User
from chainmark.discovery import app_modules


@dataclass(frozen=True)
class Entry:
    title: str
    url: str
    order: int


def menu(request: HttpRequest) -> list[Entry]:
    user = getattr(request, "user", None)
    if not isinstance(user, User):
        return []
    found = [entry for app in app_modules("navigation") for entry in app.entries(request, user)]
    return sorted(found, key=lambda entry: entry.order)
