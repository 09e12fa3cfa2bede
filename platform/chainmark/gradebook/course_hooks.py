from django.http import HttpRequest
from django.utils import timezone

from chainmark.assignments.models import Work
from chainmark.courses.hooks import STAFF, STUDENTS, Panel, Tab
from chainmark.courses.models import Enrolment
from chainmark.gradebook.reports import report_of

TABS = [
    Tab("gradebook", "Gradebook", "gradebook:grid", order=30, roles=STAFF),
    Tab("grades", "Grades", "gradebook:mine", order=30, roles=STUDENTS),
]


def person_panels(request: HttpRequest, staff: Enrolment, student: Enrolment) -> list[Panel]:
    report = report_of(student)
    return [Panel("gradebook/_person.html", {"report": report}, order=10)] if report.cells else []


def merge_students(kept: Enrolment, entry: Enrolment) -> None:
    """An override or excusal given to a roster entry outlives its match with an account."""
    for given in entry.works.exclude(override=None, excused=False):
        unadjusted = Work.objects.filter(override=None, excused=False)
        unadjusted.filter(student=kept, assignment=given.assignment_id).update(
            override=given.override,
            excused=given.excused,
            changed_at=timezone.now(),
        )
