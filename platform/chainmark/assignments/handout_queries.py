"""The look-ups that a whole class makes in the minute that a quiz opens, and at every save."""

from datetime import datetime
from typing import cast

from django.db import connection
from django.http import Http404

from chainmark.assignments.models import Assignment, Handout, Item, Work
from chainmark.courses.models import Course, Enrolment
from chainmark.sheets.models import Variant
from chainmark.sql import fetch, joined_rows, rows_where

_HANDOUTS = """
    FROM assignments_handout h
    JOIN assignments_work w ON w.id = h.work_id
    JOIN assignments_item i ON i.id = h.item_id
    JOIN sheets_variant v ON v.id = h.variant_id
    WHERE w.assignment_id = %s AND w.student_id = %s
    ORDER BY i.position, i.id, h.number, h.replaced DESC, h.variant_id
"""
_PLACES = """
    FROM assignments_handout h JOIN assignments_item i ON i.id = h.item_id
    WHERE h.work_id = %s AND NOT h.replaced
    ORDER BY i.position, i.id, h.number
"""
_HANDOUT = """
    FROM assignments_handout h
    JOIN assignments_work w ON w.id = h.work_id
    JOIN courses_enrolment e ON e.id = w.student_id
    JOIN assignments_assignment a ON a.id = w.assignment_id
    JOIN courses_course c ON c.id = a.course_id
    WHERE h.variant_id = %s
"""
_COURSE = """
    SELECT a.course_id FROM assignments_handout h
    JOIN assignments_item i ON i.id = h.item_id
    JOIN assignments_assignment a ON a.id = i.assignment_id
    WHERE h.variant_id = %s
"""
_ANY_CREDIT = """
    SELECT 1 FROM assignments_work w WHERE w.assignment_id = %s AND w.student_id = %s AND (
        EXISTS (SELECT 1 FROM assignments_creditoverride o WHERE o.work_id = w.id)
        OR EXISTS (
            SELECT 1 FROM assignments_handout h JOIN sheets_variant v ON v.id = h.variant_id
            WHERE h.work_id = w.id AND v.attempts > 0
        )
    )
"""
_SITTINGS = """
    SELECT w.id FROM assignments_work w JOIN courses_enrolment e ON e.id = w.student_id
    WHERE e.user_id = %s AND w.started_at IS NOT NULL
    AND (w.handed_in_at IS NULL OR (w.timed_out AND w.handed_in_at >= %s))
"""


def items_of(assignment: Assignment) -> list[Item]:
    """As they are stored now, whatever the instance has prefetched."""
    items = rows_where(Item, assignment=assignment.pk)
    for item in items:
        item.assignment = assignment
    return sorted(items, key=lambda item: (item.position, item.pk))


def handouts_of(assignment_id: int, student_id: int) -> list[Handout]:
    """With their variants, in the order set, each after those that it replaced."""
    tables = {"h": Handout, "w": Work, "v": Variant}
    rows = joined_rows(tables, _HANDOUTS, assignment_id, student_id)
    for handout, work, variant in rows:
        handout.work, handout.variant = work, variant
    return [handout for handout, *_ in rows]


def places_of(work: Work) -> list[Handout]:
    """The present handouts with their items, in the order set."""
    rows = joined_rows({"h": Handout, "i": Item}, _PLACES, work.pk)
    for handout, item in rows:
        handout.item = item
    return [handout for handout, _ in rows]


def next_in_quiz(work: Work, after: int | None = None) -> int | None:
    """The id of the first variant to answer, or of the one after this. Voided items are skipped."""
    places = fetch(f"SELECT h.variant_id, i.voided {_PLACES}", work.pk)
    passed = next((number for number, (pk, _) in enumerate(places, 1) if pk == after), 0)
    return next((pk for pk, voided in places[passed:] if not voided), None)


def handout_of(variant: Variant) -> Handout:
    """With its work, student, assignment and course."""
    tables = {"h": Handout, "w": Work, "e": Enrolment, "a": Assignment, "c": Course}
    if not (rows := joined_rows(tables, _HANDOUT, variant.pk)):
        raise Http404
    [[handout, work, student, assignment, course]] = rows
    handout.work, work.student, work.assignment = work, student, assignment
    assignment.course = course
    return cast(Handout, handout)


def course_id_of(variant: Variant) -> int | None:
    """None for a variant that no assignment handed out."""
    return next((pk for [pk] in fetch(_COURSE, variant.pk)), None)


def has_marks(assignment_id: int, student_id: int) -> bool:
    """Whether any of their problems has been marked, or given credit by staff."""
    return bool(fetch(_ANY_CREDIT, assignment_id, student_id))


def sittings_of(user_id: int, since: datetime) -> list[int]:
    """The ids of this person's works, in any course, that are being sat or timed out since then."""
    moment = Work._meta.get_field("handed_in_at").get_db_prep_value(since, connection)
    return [pk for [pk] in fetch(_SITTINGS, user_id, moment)]


def class_size(assignment: Assignment) -> int:
    [[size]] = fetch(
        "SELECT COUNT(*) FROM assignments_work WHERE assignment_id = %s", assignment.pk
    )
    return int(size)
