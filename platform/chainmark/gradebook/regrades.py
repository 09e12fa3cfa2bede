"""A regrade's two passes, each in short steps that are safe to run twice.

The preview marks everything, stages what differs, and tries saving it in a transaction that it
rolls back. It runs in several lanes, so that each core can take one. Applying saves what was
staged, and marks again only those who have worked since. That is mostly writing, and has one lane.
"""

import logging
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from django.db import DatabaseError, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from chainmark.assignments.formats import figure
from chainmark.assignments.models import Assignment, Work
from chainmark.courses.log import record
from chainmark.courses.models import Change, Enrolment
from chainmark.gradebook.fresh_marks import (
    FreshMarks,
    fresh_marks,
    grader_edition,
    may_change_points,
    variants_of,
)
from chainmark.gradebook.models import Outcome, Regrade, StagedMarks
from chainmark.gradebook.regrade_writes import Shift, overtaken, save_keys, save_marks

PREVIEW_LANES = 4
STEP_WORKS = 50
# SQLite has one writer at a time, so a student's save may have to wait for this many variants.
VARIANTS_A_COMMIT = 25

State = Regrade.State
# What differs in each work that is not as it would be marked today. None: it cannot be marked.
Findings = Mapping[Work, list[FreshMarks] | None]

logger = logging.getLogger(__name__)


class Superseded(Exception):
    """Another process has taken this step, or the regrade was discarded."""


class Overtaken(Exception):
    """A student handed in another sheet meanwhile, so the step is taken again."""


def begin_preview(assignment: Assignment) -> Regrade:
    """The regrade under way, or a new one."""
    under_way = Regrade.objects.exclude(state=State.DONE)
    fresh = {"edition": grader_edition(), "lanes": [0] * PREVIEW_LANES}
    return under_way.get_or_create(assignment=assignment, defaults=fresh)[0]


@transaction.atomic
def discard_preview(regrade: Regrade) -> None:
    """The lock keeps a lane from staging more while what is there is being deleted."""
    previews = Regrade.objects.filter(pk=regrade.pk, state__in=[State.CHECKING, State.READY])
    for preview in previews.select_for_update():
        preview.delete()


@transaction.atomic
def begin_applying(regrade: Regrade, staff: Enrolment, reason: str, may_lower: bool) -> None:
    ready = Regrade.objects.filter(pk=regrade.pk, state=State.READY)
    terms = {"applied_by": staff, "reason": reason, "may_lower": may_lower}
    if ready.update(state=State.APPLYING, lanes=[0], advanced_at=timezone.now(), **terms):
        regrade.outcomes.all().delete()
        summary = f"Regraded {regrade.assignment}, " + (
            "letting grades go down" if may_lower else "with nobody going down"
        )
        record(staff, Change.Kind.GRADE, summary, reason, assignment_id=regrade.assignment_id)


def progress(regrade: Regrade) -> dict[str, int]:
    """How many works the pass has `done`, of their `total`."""
    left = sum(_ahead(regrade, lane).count() for lane in regrade.running_lanes)
    total = _works(regrade).count()
    return {"done": total - left, "total": total}


def step(regrade_id: int, lane: int) -> bool:
    """Take a lane a little further. True if the caller should take another step."""
    regrade = Regrade.objects.select_related("assignment__course").filter(pk=regrade_id).first()
    if regrade is None or lane not in regrade.running_lanes:
        return False
    works = list(_ahead(regrade, lane).select_related("student").order_by("pk")[:STEP_WORKS])
    if not works:
        with suppress(Superseded):
            _end_lane(regrade, lane)
        return False
    for work in works:
        work.assignment = regrade.assignment
    may_reuse = regrade.is_applying and regrade.edition == grader_edition()
    findings = _staged(regrade, works) if may_reuse else _marked_again(works)
    try:
        with suppress(Overtaken):
            for last, some in _in_commits(works, findings):
                _commit(regrade, lane, last, some)
    except Superseded:
        return False
    return True


def _works(regrade: Regrade) -> QuerySet[Work]:
    """Dropped students are included, since they may return."""
    return Work.objects.filter(assignment=regrade.assignment_id, student__is_preview=False)


def _ahead(regrade: Regrade, lane: int) -> QuerySet[Work]:
    dealt = _works(regrade).alias(lane=F("pk") % len(regrade.lanes))
    return dealt.filter(lane=lane, pk__gt=regrade.lanes[lane])


def _move_lane(regrade: Regrade, lane: int, to: int | None) -> None:
    """Locks the regrade until the caller's transaction ends, so that lanes write in turn."""
    stored = Regrade.objects.filter(pk=regrade.pk, state=regrade.state)
    lanes = stored.select_for_update(no_key=True).values_list("lanes", flat=True).first()
    if not lanes or lanes[lane] != regrade.lanes[lane]:
        raise Superseded
    regrade.lanes = [*lanes[:lane], to, *lanes[lane + 1 :]]
    stored.update(lanes=regrade.lanes, advanced_at=timezone.now())


@transaction.atomic
def _end_lane(regrade: Regrade, lane: int) -> None:
    """The last lane to end finishes the pass."""
    _move_lane(regrade, lane, None)
    if regrade.running_lanes:
        return
    if regrade.is_applying:
        regrade.staged.all().delete()
    regrade.state = State.DONE if regrade.is_applying else State.READY
    regrade.save(update_fields=["state"])


def _marked_again(works: Sequence[Work]) -> Findings:
    findings: dict[Work, list[FreshMarks] | None] = {}
    variants = variants_of(works) if works else {}
    for work in works:
        try:
            marks = [fresh_marks(*each, work.assignment.is_quiz) for each in variants[work.pk]]
        except DatabaseError:
            raise
        except Exception:  # Our fault, whatever it is: their marks stay, and it holds up nobody.
            logger.exception("Work %s could not be regraded.", work.pk)
            findings[work] = None
        else:
            if any(marks):
                findings[work] = list(filter(None, marks))
    return findings


def _staged(regrade: Regrade, works: Sequence[Work]) -> Findings:
    """Work in which the preview found nothing needs nothing: later sheets met the same keys."""
    stored = dict(regrade.staged.filter(work__in=works).values_list("work", "marks"))
    staged = {work: stored[work.pk] for work in works if work.pk in stored}
    stale = [work for work in staged if not staged[work]] + overtaken(staged)
    return {work: staged[work] for work in staged.keys() - stale} | dict(_marked_again(stale))


def _in_commits(works: Sequence[Work], findings: Findings) -> Iterator[tuple[Work, Findings]]:
    """The findings in small groups, each with the last work that it accounts for."""
    group: dict[Work, list[FreshMarks] | None] = {}
    variants = 0
    for work in works:
        if work in findings:
            group[work] = findings[work]
            variants += len(findings[work] or ())
        if variants >= VARIANTS_A_COMMIT or work is works[-1]:
            yield work, group
            group, variants = {}, 0


def _commit(regrade: Regrade, lane: int, last: Work, findings: Findings) -> None:
    began = time.monotonic()
    with transaction.atomic():
        _move_lane(regrade, lane, last.pk)
        if findings:
            _save(regrade, findings)
    if findings and transaction.get_connection().vendor == "sqlite":
        # Writers that wait for SQLite poll for their turn, and would seldom find a shorter gap.
        time.sleep((time.monotonic() - began) / 2)


def _save(regrade: Regrade, findings: Findings) -> None:
    batch = {
        work: found
        for work, found in findings.items()
        if found and (regrade.is_applying or may_change_points(found))
    }
    with transaction.atomic():
        if overtaken(batch, lock=True):
            raise Overtaken
        save_keys(batch)
        shifts = save_marks(batch, may_lower=regrade.may_lower or not regrade.is_applying)
        transaction.set_rollback(not regrade.is_applying)
    unmarked = [work for work, found in findings.items() if found is None]
    Outcome.objects.bulk_create(
        [Outcome(regrade=regrade, student=work.student, failed=True) for work in unmarked]
        + [_outcome(regrade, work, shift) for work, shift in shifts.items()]
    )
    if regrade.is_applying:
        _log(regrade, shifts)
    else:
        StagedMarks.objects.bulk_create(
            StagedMarks(regrade=regrade, work=work, marks=found or [])
            for work, found in findings.items()
        )


def _outcome(regrade: Regrade, work: Work, shift: Shift) -> Outcome:
    return Outcome(
        regrade=regrade,
        student=work.student,
        before=shift.before.earned,
        after=shift.after.earned,
        overridden=shift.before.overridden,
    )


def _log(regrade: Regrade, shifts: Mapping[Work, Shift]) -> None:
    for work, shift in shifts.items():
        if regrade.applied_by and (regrade.may_lower or not shift.falls):
            change = f"{figure(shift.before.earned)} → {figure(shift.after.earned)}"
            summary = f"Regraded {regrade.assignment}: {change}"
            details = (regrade.reason, work.student, regrade.assignment_id)
            record(regrade.applied_by, Change.Kind.GRADE, summary, *details)
