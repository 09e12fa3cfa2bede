from django.urls import reverse

from chainmark.assignments.hooks import Action
from chainmark.assignments.models import Assignment
from chainmark.courses.models import Enrolment


def staff_actions(staff: Enrolment, assignment: Assignment) -> list[Action]:
    if not (staff.is_instructor and assignment.published_at):
        return []
    url = reverse("gradebook:corrections", args=[assignment.course_id, assignment.pk])
    return [Action("Void or regrade", url)]
