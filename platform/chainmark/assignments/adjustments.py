"""Staff's changes to grades. Each is logged in the transaction that makes it."""

from django.db import transaction
from django.utils import timezone

from chainmark.assignments.models import Assignment, Item, Work
from chainmark.assignments.safeguards import safeguarded
from chainmark.courses.log import record
from chainmark.courses.models import Change, Enrolment


@transaction.atomic
def override(
    staff: Enrolment, assignment: Assignment, student: Enrolment, points: float | None, reason: str
) -> None:
    """Set a student's points outright, or with None go back to what their work earns."""
    _amend(assignment, student, override=points)
    summary = (
        f"Removed the override on {assignment}"
        if points is None
        else f"Set the grade on {assignment} to {points:g}"
    )
    record(staff, Change.Kind.GRADE, summary, reason, student, assignment.pk)


@transaction.atomic
def excuse(
    staff: Enrolment, assignment: Assignment, student: Enrolment, excused: bool, reason: str
) -> None:
    _amend(assignment, student, excused=excused)
    summary = f"Excused from {assignment}" if excused else f"No longer excused from {assignment}"
    record(staff, Change.Kind.GRADE, summary, reason, student, assignment.pk)


@transaction.atomic
def set_credit(
    staff: Enrolment,
    work: Work,
    item: Item,
    number: int,
    share: float | None,
    reason: str,
    at_least: bool = False,
) -> None:
    """Set one problem's credit, from 0 to 1, or with None go back to what its marks earn."""
    subject = f"“{item}”{f' ({number})' if item.parts > 1 else ''} in {work.assignment}"
    if share is None:
        work.credit_overrides.filter(item=item, number=number).delete()
        summary = f"Removed the credit set for {subject}"
    else:
        work.credit_overrides.update_or_create(
            item=item, number=number, defaults={"share": share, "at_least": at_least}
        )
        summary = f"Set the credit for {subject} to {100 * share:g}%"
    _amend(work.assignment, work.student)
    record(staff, Change.Kind.GRADE, summary, reason, work.student, work.assignment_id)


@transaction.atomic
def void(staff: Enrolment, item: Item, reason: str) -> None:
    """Take an item out of everyone's points and of the points possible."""
    _set_voided(item, True, reason)
    summary = f"Voided “{item}” in {item.assignment}"
    record(staff, Change.Kind.GRADE, summary, reason, assignment_id=item.assignment_id)


@transaction.atomic
def restore(staff: Enrolment, item: Item, reason: str, may_lower: bool = False) -> None:
    """Count a voided item again. Some may have finished without it, so see `LowersGrades`."""
    assignment = Assignment.objects.filter(pk=item.assignment_id)
    with safeguarded(assignment, Enrolment.objects.students(staff.course), may_lower) as effect:
        _set_voided(item, False, "")
        item.assignment.works.update(drawn=False)  # A voided item is drawn for nobody.
    summary = effect.logged(f"Restored “{item}” in {item.assignment}")
    record(staff, Change.Kind.GRADE, summary, reason, assignment_id=item.assignment_id)


def _set_voided(item: Item, voided: bool, reason: str) -> None:
    Item.objects.filter(pk=item.pk).update(voided=voided, void_reason=reason)
    item.assignment.save(update_fields=["changed_at"])


def _amend(assignment: Assignment, student: Enrolment, **values: object) -> None:
    values["changed_at"] = timezone.now()
    Work.objects.update_or_create(assignment=assignment, student=student, defaults=values)
