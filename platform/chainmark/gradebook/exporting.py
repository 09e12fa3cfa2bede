from collections.abc import Iterator, Mapping
from itertools import count

from django.db.models import QuerySet

from chainmark.assignments.models import Assignment
from chainmark.courses.models import Course, Enrolment
from chainmark.courses.spreadsheets import Cell

from .layouts import Column, Layout
from .reports import STUDENTS_AT_ONCE, reports


def export_rows(
    layout: Layout,
    course: Course,
    assignments: Mapping[Assignment, float],
    chosen: Mapping[int, str],
    students: QuerySet[Enrolment],
) -> Iterator[list[Cell]]:
    """`chosen` maps the ids of the assignments wanted to the LMS's headers for them, if any.

    The total is the course's whichever are chosen, so `assignments` holds them all.
    """
    titles: set[str] = set()
    columns = [
        Column(_unique(assignment.title, titles), possible, chosen[assignment.pk])
        for assignment, possible in assignments.items()
        if assignment.pk in chosen
    ]
    yield from layout.head(columns)
    everyone = students.select_related("user").prefetch_related("sections")
    known = filter(layout.knows, everyone.iterator(STUDENTS_AT_ONCE))
    for report in reports(course, list(assignments), known):
        cells = [cell for cell in report.cells if cell.assignment.pk in chosen]
        yield layout.row(report._replace(cells=cells))


def _unique(title: str, taken: set[str]) -> str:
    """An LMS finds a column by its title, and would put two namesakes into one."""
    candidates = (title if number == 1 else f"{title} no. {number}" for number in count(1))
    unique = next(each for each in candidates if each.casefold() not in taken)
    taken.add(unique.casefold())
    return unique
