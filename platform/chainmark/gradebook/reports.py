"""Students by assignments, with each one's total: what the grid, a student and an export show."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from django.utils import timezone

from chainmark.assignments.grades import Grade, State, grades_for
from chainmark.assignments.models import Assignment
from chainmark.courses.models import Course, Enrolment

from .totals import Score, Total, course_total

STUDENTS_AT_ONCE = 200


class Cell(NamedTuple):
    assignment: Assignment
    grade: Grade
    dropped: bool

    @property
    def points(self) -> float | None:
        """Missing work is a zero. Work that is excused, held back or not yet due has no number."""
        return 0.0 if self.grade.state == State.MISSING else self.grade.points

    @property
    def remarks(self) -> list[str]:
        grade = self.grade
        shown = grade.points is not None
        said = {
            "overridden": shown and grade.overridden,
            "late": shown and grade.late and not grade.overridden,
            "dropped": self.dropped,
        }
        return [remark for remark, applies in said.items() if applies]

    @property
    def word(self) -> str:
        """What a narrow cell says where there are no points to show."""
        return "Held back" if self.grade.state == State.WITHHELD else self.grade.state.label

    @property
    def note(self) -> str:
        so_far = ["so far"] if self.grade.state == State.IN_PROGRESS else []
        return ", ".join(so_far + self.remarks)


class Report(NamedTuple):
    student: Enrolment
    cells: list[Cell]
    total: Total

    @property
    def missed_before_enrolling(self) -> list[Assignment]:
        return [
            cell.assignment
            for cell in self.cells
            if cell.grade.state == State.MISSING
            and cell.grade.deadline.due < self.student.created_at
        ]


def graded_assignments(course: Course) -> dict[Assignment, float]:
    """The gradebook's columns, with the points possible on each."""
    assignments = course.assignments.graded().prefetch_related("items")
    return {each: sum(item.possible for item in each.items.all()) for each in assignments}


def reports(
    course: Course, assignments: Sequence[Assignment], students: Iterable[Enrolment]
) -> Iterator[Report]:
    """In the order of `students`, worked out some hundreds at a time so that exports stream."""
    now, waiting = timezone.now(), iter(students)
    while batch := list(islice(waiting, STUDENTS_AT_ONCE)):
        yield from _reports(course, assignments, batch, now)


def report_of(student: Enrolment) -> Report:
    [report] = reports(student.course, list(student.course.assignments.graded()), [student])
    return report


def _reports(
    course: Course, assignments: Sequence[Assignment], students: list[Enrolment], now: datetime
) -> Iterator[Report]:
    grades = grades_for(assignments, students, now)
    for student in students:
        own = {assignment: grades[student.pk, assignment.pk] for assignment in assignments}
        settled = {
            assignment.pk: Score(grade.points or 0.0, grade.possible)
            for assignment, grade in own.items()
            if grade.state in (State.GRADED, State.MISSING)
        }
        total = course_total(settled, course.drop_lowest)
        cells = [Cell(each, grade, each.pk in total.dropped) for each, grade in own.items()]
        yield Report(student, cells, total)
