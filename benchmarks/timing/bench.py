"""A running site, the people and courses on it, and a stopwatch."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import count
from random import Random
from typing import Any

import requests
from django.conf import settings
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from benchmarks.pages import CSRF
from chainmark.accounts.models import User
from chainmark.assignments.lifecycle import Pick, create_assignment, publish
from chainmark.assignments.plan import lay_plan
from chainmark.courses.enrolments import create_course
from chainmark.courses.models import Course
from chainmark.insights.rollups import roll_up
from chainmark.insights.simulation.learners import random_learner
from chainmark.insights.simulation.term import Term
from chainmark.sheets.variants import draw
from tests.support.site import Site, Visitor

CLASS_SIZE, WEEKS = 200, 6
HOMEWORK = ("sigmoid-undershoot", "softmax-cross-entropy", "two-layer")


class Reader(Visitor):
    """Someone signed in. A page that is refused ends the run, since it would be no fair time."""

    def __init__(self, site: Site, user: User) -> None:
        super().__init__(site)
        client = Client()
        client.force_login(user)
        name = settings.SESSION_COOKIE_NAME
        self.user = user
        self.cookies.update({name: client.cookies[name].value, "csrftoken": CSRF})
        self.hooks["response"].append(lambda response, **_: response.raise_for_status())

    def submit(
        self, url: str, fields: Mapping[str, object] | None = None, **options: Any
    ) -> requests.Response:
        fields = {"csrfmiddlewaretoken": CSRF, **(fields or {})}
        return self.post(self._full(url), fields, timeout=600, **options)


@dataclass
class Bench:
    site: Site
    rng: Random
    seconds: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    _courses: dict[tuple[str, int], Course] = field(default_factory=dict)

    def __post_init__(self) -> None:
        instructor = User.objects.create_user("Simulated instructor", is_admin=True)
        self.instructor = Reader(self.site, instructor)

    @contextmanager
    def time(self, label: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.seconds[label].append(time.perf_counter() - started)

    def seed(self) -> int:
        return self.rng.getrandbits(50)

    def student(self) -> Reader:
        return Reader(self.site, User.objects.create_user("Simulated student"))

    def timed_saves(self) -> Callable[[], float]:
        """Each call makes one save for a student, and gives the seconds that it took."""
        student, numbers = self.student(), count()
        variant = draw(student.user, "sigmoid-undershoot", "practice")
        url = reverse("sheets:draft", args=[variant.pk])

        def save() -> float:
            time.sleep(0.06)  # within one student's rate limit
            started = time.perf_counter()
            student.submit(url, {"answer-z1": (typed := str(next(numbers)))})
            took = time.perf_counter() - started
            variant.refresh_from_db()
            assert variant.draft["z1"] == typed
            return took

        return save

    def empty_course(self) -> Course:
        course = Course(title="Timed", starts_on=timezone.localdate() - timedelta(weeks=WEEKS))
        create_course(course, self.instructor.user)
        return course

    def course_with_homework(self) -> Course:
        course, now = self.empty_course(), timezone.now()
        times = (now - timedelta(days=9), now - timedelta(days=2))
        publish(create_assignment(course, "Homework", list(map(Pick, HOMEWORK)), *times))
        return course

    def after_one_homework(self, scale: int) -> Course:
        """Each student has done variants of their own."""
        if ("homework", scale) not in self._courses:
            self._courses["homework", scale] = self._taken(
                self.course_with_homework(), scale, 10**9
            )
        return self._courses["homework", scale]

    def after_a_term(self, scale: int) -> Course:
        """Students share their variants, which makes no difference to grades."""
        if ("term", scale) not in self._courses:
            course = self.empty_course()
            lay_plan(course, timezone.localdate() - timedelta(weeks=WEEKS), WEEKS, publish=True)
            self._courses["term", scale] = self._taken(course, scale, 3)
        return self._courses["term", scale]

    def _taken(self, course: Course, scale: int, pool: int) -> Course:
        term = Term(course, self.seed(), pool)
        for batch in range(scale):
            term.add([random_learner(self.rng) for _ in range(CLASS_SIZE)], 1 + batch * CLASS_SIZE)
        roll_up(sweep=True)  # or the server would be doing it during the timings
        return course
