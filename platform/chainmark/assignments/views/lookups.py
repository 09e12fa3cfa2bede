from django.shortcuts import get_object_or_404

from chainmark.assignments.models import Assignment
from chainmark.courses.models import Enrolment
from chainmark.prepared import Prepared, Slot

TAB = "assignments"

# The usual case, which a whole class asks for in the minute that a quiz opens.
_FOR_EVERYONE = Prepared(
    lambda: Assignment.objects.published().filter(
        pk=Slot("id"), course=Slot("course"), for_everyone=True
    )
)


def get_assignment(member: Enrolment, assignment_id: int) -> Assignment:
    """Staff find any of the course's; a student only one that is published and set for them."""
    if assignment := _FOR_EVERYONE.first(id=assignment_id, course=member.course_id):
        assignment.course = member.course
        return assignment
    assignments = member.course.assignments
    found = assignments.all() if member.is_staff else assignments.set_for(member)
    return get_object_or_404(found, pk=assignment_id)
