from django.http import HttpRequest
from django.urls import reverse

from chainmark.accounts.models import User
from chainmark.pages.menu import Entry


def entries(request: HttpRequest, user: User) -> list[Entry]:
    return [Entry("Inspector", reverse("inspector:open"), order=30)]
