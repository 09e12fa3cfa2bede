"""Saving fresh marks for a few students at a time, inside the caller's transaction."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeAlias

from django.db import transaction
from django.utils import timezone

from chainmark.assignments.grades import Grade, grades_for
from chainmark.assignments.models import Work
from chainmark.gradebook.fresh_marks import FreshMarks, may_change_points
from chainmark.sheets.marking import mark_pending
from chainmark.sheets.models import Snapshot, Submission, Variant
from chainmark.sql import update_row

Batch: TypeAlias = Mapping[Work, list[FreshMarks]]


class Shift(NamedTuple):
    before: Grade
    after: Grade

    @property
    def falls(self) -> bool:
        return self.after.earned < self.before.earned


def overtaken(batch: Batch, lock: bool = False) -> list[Work]:
    """The works that have been marked again since their fresh marks were made.

    `lock` holds the rest still. A row that someone else holds is taken as changed: waiting for it
    could deadlock with a quiz that is being handed in.
    """
    variants = Variant.objects.filter(pk__in=[each["variant"] for each in _all(batch)])
    if lock:
        variants = variants.select_for_update(no_key=True, skip_locked=True)
    revisions = dict(variants.values_list("pk", "revision"))
    return [
        work
        for work, found in batch.items()
        if any(revisions.get(each["variant"]) != each["revision"] for each in found)
    ]


def save_keys(batch: Batch) -> None:
    """Later attempts and the solution use the new keys. The givens stay as they were.

    The old snapshot is kept, since a request in flight may be about to read it.
    """
    rekeyed = [fresh for fresh in _all(batch) if fresh["problem"]]
    snapshots = Snapshot.objects.bulk_create(Snapshot(problem=each["problem"]) for each in rekeyed)
    for fresh, snapshot in zip(rekeyed, snapshots, strict=True):
        _update_variant(fresh, snapshot=snapshot)


def save_marks(batch: Batch, may_lower: bool) -> dict[Work, Shift]:
    """Whose points the new marks change. Unless `may_lower`, those who would fall keep the old."""
    rescored = [work for work, found in batch.items() if may_change_points(found)]
    before = _grades(rescored)
    with transaction.atomic():
        _write(batch)
        after = _grades(rescored)
        shifts = {work: Shift(before[work], after[work]) for work in rescored}
        spared = {work for work, shift in shifts.items() if shift.falls and not may_lower}
        transaction.set_rollback(bool(spared))
    if spared:
        _write({work: found for work, found in batch.items() if work not in spared})
    return {work: s for work, s in shifts.items() if s.after.earned != s.before.earned}


def _write(batch: Batch) -> None:
    now = timezone.now()
    for work, found in batch.items():
        for fresh in found:
            if fresh["summary"]:
                _update_variant(fresh, **fresh["summary"], marked_at=now)
            for sheet, result in fresh["sheets"]:
                update_row(Submission(pk=sheet, **result, marked_at=now), Submission.RESULT)
            for sheet in fresh["failed"]:
                _mark_afresh(fresh["variant"], sheet, Submission.State.FAILED)
        for fresh in found:
            for sheet in fresh["now_readable"]:
                _count_if_it_gains(work, fresh["variant"], sheet)


def _count_if_it_gains(work: Work, variant: int, sheet: int) -> None:
    """The student was told that a sheet handed back had cost nothing."""
    without = _grades([work])[work].earned
    with transaction.atomic():
        _mark_afresh(variant, sheet, Submission.State.HANDED_BACK)
        transaction.set_rollback(_grades([work])[work].earned <= without)


def _mark_afresh(variant: int, sheet: int, state: str) -> None:
    """It becomes the latest attempt, and keeps its time of receipt."""
    unchanged = Submission.objects.filter(pk=sheet, state=state)
    unchanged.update(state=Submission.State.PENDING, marked_at=None)
    mark_pending(variant)


def _update_variant(fresh: FreshMarks, **columns: object) -> None:
    """`overtaken` has locked the row, and found it at this revision."""
    # A sheet that is being marked against the old rows now finds them changed, and starts again.
    columns["revision"] = fresh["revision"] + 1
    update_row(Variant(pk=fresh["variant"], **columns), columns)


def _grades(works: list[Work]) -> dict[Work, Grade]:
    if not works:
        return {}
    grades = grades_for([works[0].assignment], [work.student for work in works])
    return {work: grades[work.student_id, work.assignment_id] for work in works}


def _all(batch: Batch) -> Iterable[FreshMarks]:
    return (fresh for found in batch.values() for fresh in found)
