from django.urls import reverse

from chainmark.courses.hooks import INSTRUCTORS, STAFF, SetupStep, Tab
from chainmark.courses.models import Course, Enrolment

TABS = [
    Tab("home", "Home", "courses:home", order=0),
    Tab("people", "People", "courses:people", order=60, roles=STAFF),
    Tab("log", "Log", "courses:log", order=80, roles=STAFF),
    Tab("settings", "Settings", "courses:settings", order=90, roles=INSTRUCTORS),
]


def setup_steps(course: Course) -> list[SetupStep]:
    students = Enrolment.objects.students(course)
    reached = students.exclude(user=None, invited_at=None)
    people = reverse("courses:invitations", args=[course.pk])
    upload = reverse("courses:roster", args=[course.pk])
    return [
        SetupStep("Upload your roster", upload, students.exists(), order=60),
        SetupStep("Invite the students", people, reached.exists(), 70),
    ]
