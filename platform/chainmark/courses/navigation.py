from collections.abc import Iterator

from django.http import HttpRequest
from django.urls import reverse

from chainmark.accounts.models import User
from chainmark.courses.models import Enrolment
from chainmark.pages.menu import Entry
from chainmark.prepared import Prepared, Slot

_A_SEAT = Prepared(
    lambda: Enrolment.objects.filter(user=Slot("user"), dropped_at=None).only("pk")[:1]
)


def entries(request: HttpRequest, user: User) -> Iterator[Entry]:
    if user.may_create_courses or _A_SEAT.first(user=user.pk):
        yield Entry("Courses", reverse("courses:list"), order=10)
    if user.is_admin:
        yield Entry("Instructors", reverse("courses:instructors"), order=80)
