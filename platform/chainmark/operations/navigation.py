from collections.abc import Iterator

from django.http import HttpRequest
from django.urls import reverse

from chainmark.accounts.models import User
from chainmark.pages.menu import Entry


def entries(request: HttpRequest, user: User) -> Iterator[Entry]:
    if user.is_admin:
        yield Entry("Student data", reverse("operations:find"), order=85)
