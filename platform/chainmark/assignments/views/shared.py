"""The two addresses that students and staff share, so that one link serves both."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from chainmark.assignments.views import staff, student
from chainmark.assignments.views.lookups import get_assignment
from chainmark.courses.access import get_member


@require_safe
def assignment_list(request: HttpRequest, course_id: int) -> HttpResponse:
    member = get_member(request, course_id)
    view = staff.assignment_list if member.is_staff else student.assignment_list
    return view(request, member)


@require_safe
def detail(request: HttpRequest, course_id: int, assignment_id: int) -> HttpResponse:
    member = get_member(request, course_id)
    view = staff.detail if member.is_staff else student.detail
    return view(request, member, get_assignment(member, assignment_id))
