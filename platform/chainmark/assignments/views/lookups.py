from django.shortcuts import get_object_or_404

from chainmark.assignments.models import Assignment
from chainmark.courses.models import Enrolment

TAB = "assignments"


def get_assignment(member: Enrolment, assignment_id: int) -> Assignment:
    """Staff find any of the course's; a student only one that is published and set for them."""
    assignments = member.course.assignments
    found = assignments.all() if member.is_staff else assignments.set_for(member)
    return get_object_or_404(found, pk=assignment_id)
