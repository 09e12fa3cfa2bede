from django.urls import reverse

from chainmark.assignments.hooks import Action
from chainmark.assignments.models import Assignment
from chainmark.courses.models import Enrolment


def staff_actions(staff: Enrolment, assignment: Assignment) -> list[Action]:
    url = reverse("insights:overview", args=[staff.course_id], query={"assignment": assignment.pk})
    return [Action("Common mistakes", url)] if assignment.published_at else []
