"""Students by assignments, with each one's total: what the grid, a student and an export show."""

from collections.abc import Sequence
from typing import NamedTuple

from chainmark.assignments.grades import Grade, State, grades_for
from chainmark.assignments.models import Assignment
from chainmark.courses.models import Course, Enrolment
from chainmark.gradebook.totals import Score, Total, course_total

_IN_THE_TOTAL = (State.GRADED, State.MISSING)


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
        grade, said = self.grade, []
        if grade.points is not None and (grade.overridden or grade.late):
            said.append("overridden" if grade.overridden else "late")
        return [*said, "dropped"] if self.dropped else said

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
    course: Course, assignments: Sequence[Assignment], students: Sequence[Enrolment]
) -> list[Report]:
    """In the order of `students`."""
    grades = grades_for(assignments, students)
    return [
        report(course, student, assignments, [grades[student.id, each.id] for each in assignments])
        for student in students
    ]


def report_of(student: Enrolment) -> Report:
    return reports(student.course, list(student.course.assignments.graded()), [student])[0]


def report(
    course: Course, student: Enrolment, assignments: Sequence[Assignment], grades: Sequence[Grade]
) -> Report:
    pairs = list(zip(assignments, grades, strict=True))
    settled = {
        assignment.id: Score(grade.points or 0.0, grade.possible)
        for assignment, grade in pairs
        if grade.state in _IN_THE_TOTAL
    }
    total = course_total(settled, course.drop_lowest)
    cells = [Cell(assignment, grade, assignment.id in total.dropped) for assignment, grade in pairs]
    return Report(student, cells, total)
