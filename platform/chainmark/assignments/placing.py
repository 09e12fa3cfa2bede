"""Finds where a variant belongs: its handout, work, student, assignment and course."""

from collections.abc import Iterator
from itertools import islice
from typing import TypeVar

from django.db import DEFAULT_DB_ALIAS
from django.db.models import Model
from django.http import Http404

from chainmark.assignments.models import Assignment, Handout, Work
from chainmark.assignments.prepared import Prepared
from chainmark.courses.models import Course, Enrolment
from chainmark.sheets.models import Variant

M = TypeVar("M", bound=Model)

# Each model's path from a Handout, and the columns that the rules read. Others load on demand.
_WANTED: dict[type[Model], tuple[str, str]] = {
    Handout: ("", "variant_id work_id item_id replaced"),
    Work: ("work__", "id assignment_id student_id started_at handed_in_at withheld"),
    Enrolment: ("work__student__", "id role dropped_at extra_time extra_days"),
    Assignment: (
        "work__assignment__",
        "id course_id title kind opens_at due_at closes_at late_credit time_limit max_attempts "
        "hints_allowed hint_cost counts mistake published_at",
    ),
    Course: ("work__assignment__course__", "id title time_zone"),
}
# In each model's own order, as `from_db` needs them.
_COLUMNS = {
    model: [f.attname for f in model._meta.concrete_fields if f.attname in names.split()]
    for model, (_, names) in _WANTED.items()
}
_PATHS = [path + name for model, (path, _) in _WANTED.items() for name in _COLUMNS[model]]
_rows = Prepared(lambda pk: Handout.objects.filter(pk=pk).values_list(*_PATHS))


def handout_of(variant: Variant) -> Handout:
    """What `select_related` would give, for a tenth of its cost."""
    if not (rows := _rows(variant.pk)):
        raise Http404
    values = iter(rows[0])
    handout = _take(Handout, values)
    handout.work = _take(Work, values)
    handout.work.student = _take(Enrolment, values)
    handout.work.assignment = _take(Assignment, values)
    handout.work.assignment.course = _take(Course, values)
    return handout


def _take(model: type[M], values: Iterator[object]) -> M:
    names = _COLUMNS[model]
    return model.from_db(DEFAULT_DB_ALIAS, names, list(islice(values, len(names))))
