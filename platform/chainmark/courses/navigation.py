from collections.abc import Iterator

from django.http import HttpRequest
from django.urls import reverse

from chainmark.accounts.models import User
from chainmark.pages.menu import Entry


def entries(request: HttpRequest, user: User) -> Iterator[Entry]:
    if user.may_create_courses or user.enrolments.filter(dropped_at=None).exists():
        yield Entry("Courses", reverse("courses:list"), order=10)
    if user.is_admin:
        yield Entry("Instructors", reverse("courses:instructors"), order=80)
