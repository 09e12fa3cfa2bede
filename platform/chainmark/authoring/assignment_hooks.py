from django.urls import reverse

from chainmark.assignments.hooks import Action
from chainmark.assignments.models import Assignment
from chainmark.authoring.library import usable_templates
from chainmark.authoring.papers import printed
from chainmark.courses.models import Course, Enrolment
from exercises import Template


def templates(course: Course) -> list[Template]:
    return usable_templates(course)


def reserved(assignment: Assignment) -> list[str]:
    return printed(assignment)


def staff_actions(staff: Enrolment, assignment: Assignment) -> list[Action]:
    return [Action("Print", reverse("authoring:papers", args=[staff.course_id, assignment.pk]))]
