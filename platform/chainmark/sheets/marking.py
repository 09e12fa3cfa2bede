"""Marking stored sheets, and keeping each variant's summary in step with them."""

import logging
from copy import copy
from dataclasses import dataclass

from django.db import models, transaction
from django.utils import timezone

import exercises
import grader
from chainmark.sheets.models import Submission, Variant
from grader.marks import MarkedSheet

State = Submission.State
GUESSABLE = ("choice", "shape")

logger = logging.getLogger(__name__)


def mark_pending(variant_id: int) -> None:
    """Mark a variant's waiting sheets, oldest first. Safe to run twice, even at the same time."""
    waiting = Submission.objects.filter(variant=variant_id, state=State.PENDING).order_by("pk")
    while submissions := list(waiting.select_related("variant__snapshot")[:2]):
        if _mark(submissions[0]) and len(submissions) == 1:
            return


def record(variant: Variant, submission: Submission, sheet: MarkedSheet) -> None:
    """Set a submission's result and add it to the summary. Saves nothing."""
    submission.marks, submission.sheet = sheet.to_dict(), sheet
    submission.marked_at = timezone.now()
    # A sheet that once counted stays an attempt, whatever a later grader makes of it.
    if not (sheet.readable or submission.final or submission.attempt):
        submission.state, submission.slot = State.HANDED_BACK, None
        return
    variant.attempts += 1
    submission.state, submission.attempt = State.MARKED, variant.attempts
    submission.score = score = _counted_score(variant, sheet)
    submission.solved = sheet.solved
    if variant.first_score is None:
        variant.first_score = score
    if variant.best_score is None or score > variant.best_score:
        variant.best_score, variant.best_at = score, submission.received_at
    if sheet.solved and variant.solved_at is None:
        variant.solved_at = submission.received_at
    variant.last_received_at, variant.marked_at = submission.received_at, submission.marked_at


@dataclass(frozen=True)
class Remarking:
    """A variant and its attempts as a fresh marking leaves them."""

    variant: Variant
    submissions: list[Submission]

    def save(self) -> bool:
        """False, with nothing changed, if another attempt was marked meanwhile."""
        with transaction.atomic():
            if not _save_summary(self.variant, attempts_before=len(self.submissions)):
                return False
            Submission.objects.bulk_update(self.submissions, Submission.RESULT)
        return True


def remark(variant: Variant, problem: exercises.Problem) -> Remarking:
    """Mark every attempt again from its raw text, against these keys. Saves nothing."""
    fresh, unmarked = copy(variant), Variant()
    fresh.problem = problem
    for column in Variant.SUMMARY:
        setattr(fresh, column, getattr(unmarked, column))
    attempts = list(variant.submissions.filter(state=State.MARKED).order_by("attempt"))
    for submission in attempts:
        record(fresh, submission, grader.grade(problem, submission.answers))
    return Remarking(fresh, attempts)


def _mark(submission: Submission) -> bool:
    """False if another process changed the rows first; they are then left as it wrote them."""
    variant = submission.variant
    attempts_before = variant.attempts
    try:
        record(variant, submission, grader.grade(variant.problem, submission.answers))
    except Exception:  # Our fault, whatever it is: it costs no attempt and holds up nothing.
        logger.exception("The grader broke on submission %s.", submission.pk)
        submission.state, submission.slot, submission.marks = State.FAILED, None, None
        submission.marked_at = timezone.now()
    row = Submission.objects.filter(pk=submission.pk, state=State.PENDING, final=submission.final)
    with transaction.atomic():
        saved = submission.state != State.MARKED or _save_summary(variant, attempts_before)
        saved = saved and row.update(**_columns(submission, Submission.RESULT)) == 1
        transaction.set_rollback(not saved)
    return saved


def _counted_score(variant: Variant, sheet: MarkedSheet) -> float:
    if not variant.first_try_only:
        return sheet.score
    for blank in variant.problem.blanks:
        mark = sheet.marks[blank.id]
        if blank.kind in GUESSABLE and mark.verdict not in ("empty", "unreadable"):
            variant.first_tries.setdefault(blank.id, mark.credit)
    credits = [variant.first_tries.get(id_, mark.credit) for id_, mark in sheet.marks.items()]
    return float(sum(credits) / len(credits))


def _save_summary(variant: Variant, attempts_before: int) -> bool:
    row = Variant.objects.filter(pk=variant.pk, attempts=attempts_before)
    return row.update(**_columns(variant, Variant.SUMMARY)) == 1


def _columns(row: models.Model, names: tuple[str, ...]) -> dict[str, object]:
    return {name: getattr(row, name) for name in names}
