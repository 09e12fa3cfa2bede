from django.http import HttpRequest

from chainmark.courses.hooks import Panel
from chainmark.courses.models import Enrolment
from chainmark.operations.failures import failed_sheets


def home_panels(request: HttpRequest, member: Enrolment) -> list[Panel]:
    if member.is_staff and (count := failed_sheets(member).count()):
        context = {"count": count, "course_id": member.course_id}
        return [Panel("operations/_unmarked.html", context, order=0)]
    return []
