"""The one function that gives a student's grade. Nothing is cached, so nothing can go stale."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

from django.db.models import Q, TextChoices
from django.utils import timezone

from chainmark.assignments.credit import Credit
from chainmark.assignments.deadlines import Deadline
from chainmark.assignments.earnings import Part, credits_by_work
from chainmark.assignments.models import Assignment, Handout, Item, Work
from chainmark.assignments.timing import Pair, Timetable
from chainmark.courses.models import Change, Course, Enrolment
from chainmark.sheets.models import Variant


class State(TextChoices):
    NOT_ASSIGNED = "not_assigned", "Not assigned"
    NOT_DUE = "not_due", "Not yet due"
    IN_PROGRESS = "in_progress", "In progress"
    WITHHELD = "withheld", "Held until the quiz closes"
    GRADED = "graded", "Graded"
    MISSING = "missing", "Missing"
    EXCUSED = "excused", "Excused"


class Grade(NamedTuple):
    state: State
    # What a student or an LMS may be told. None unless the state is IN_PROGRESS or GRADED.
    points: float | None
    # What the work itself has earned, before any override and even while withheld. For staff.
    earned: float
    possible: float
    overridden: bool
    late: bool
    deadline: Deadline
    parts: Mapping[Part, Credit]
    reason: str  # for the override or excusal
    sitting: bool  # a quiz has been started and not handed in

    @property
    def share(self) -> float | None:
        return self.points / self.possible if self.points is not None and self.possible else None


class _Record(NamedTuple):
    """A Work row without the cost of a model instance."""

    id: int = 0
    started_at: datetime | None = None
    handed_in_at: datetime | None = None
    withheld: bool = False
    override: float | None = None
    excused: bool = False
    reason: str = ""


_NO_RECORD = _Record()


def grade_for(assignment: Assignment, student: Enrolment, now: datetime | None = None) -> Grade:
    return grades_for([assignment], [student], now)[student.pk, assignment.pk]


def grades_for(
    assignments: Iterable[Assignment], students: Iterable[Enrolment], now: datetime | None = None
) -> dict[Pair, Grade]:
    """Every student's grade on every assignment of one course, by (student id, assignment id)."""
    now = now or timezone.now()
    by_id = {assignment.pk: assignment for assignment in assignments}
    seats = {student.pk: student for student in students}
    items = {item.pk: item for item in Item.objects.filter(assignment__in=list(by_id))}
    possible = dict.fromkeys(by_id, 0.0)
    for item in items.values():
        item.assignment = by_id[item.assignment_id]
        possible[item.assignment_id] += item.possible
    weights = {item.pk: item.possible / item.parts for item in items.values()}

    works = Work.objects.filter(assignment__in=list(by_id), student__in=list(seats))
    rows = works.values_list("student", "assignment", *_Record._fields)
    records = {row[:2]: _Record(*row[2:]) for row in rows}
    timetable = Timetable(list(by_id.values()), seats.values())
    deadlines = {
        pair: timetable.deadline(assignment, student, records.get(pair, _NO_RECORD).started_at)
        for student_id, student in seats.items()
        for assignment_id, assignment in by_id.items()
        for pair in [(student_id, assignment_id)]
    }
    dues = {record.id: deadlines[pair].due for pair, record in records.items()}
    credits = credits_by_work(dues, items)

    grades = {}
    for pair, deadline in deadlines.items():
        assignment, record = by_id[pair[1]], records.get(pair, _NO_RECORD)
        parts = credits.get(record.id, {})
        rate, earned, late = assignment.late_credit / 100, 0.0, False
        for (item_id, _), credit in parts.items():
            if weight := weights.get(item_id):
                earned += weight * credit.share(rate)
                late = late or credit.late
        earned = round(earned, 6)  # or three thirds of a point would not be a whole one
        state = _state(assignment, record, bool(parts), deadline.is_late(now))
        overridden = record.override is not None
        points = record.override if overridden else earned
        shown = points if state in (State.IN_PROGRESS, State.GRADED) else None
        grades[pair] = Grade(
            state,
            shown,
            earned,
            possible[pair[1]],
            overridden,
            late,
            deadline,
            parts,
            record.reason,
            bool(record.started_at and not record.handed_in_at),
        )
    return grades


def _state(assignment: Assignment, record: _Record, attempted: bool, past_due: bool) -> State:
    if not assignment.published_at or not (assignment.for_everyone or record.id):
        return State.NOT_ASSIGNED
    if record.excused:
        return State.EXCUSED
    if record.withheld:
        return State.WITHHELD
    # A sitting that is no longer withheld is over, even if it was left blank.
    if record.override is not None or record.started_at:
        return State.GRADED
    if attempted:
        return State.GRADED if past_due else State.IN_PROGRESS
    return State.MISSING if past_due else State.NOT_DUE


def is_lower(before: Grade, after: Grade) -> bool:
    """Whether a change to an assignment costs this student. Problems added in time do not."""
    if after.state == State.MISSING:
        return before.state == State.NOT_DUE
    if after.state == State.EXCUSED or not before.possible:
        return False
    has_time = after.state in (State.NOT_DUE, State.IN_PROGRESS)
    if has_time and after.possible > before.possible:
        return False
    return _standing(after) < _standing(before) - 1e-5


def _standing(grade: Grade) -> float:
    points = grade.earned if grade.points is None else grade.points
    return points / grade.possible if grade.possible else 1.0


def changed_since(course: Course, moment: datetime) -> set[Pair]:
    """The (student id, assignment id) pairs whose points may have changed since `moment`.

    A row is stamped a little before it is committed, so ask from a minute before the last look.
    """
    graded = Assignment.objects.graded().filter(course=course)
    wholly = Q(changed_at__gte=moment)
    if course.changes.filter(kind=Change.Kind.PEOPLE, at__gte=moment).exists():
        # Someone may have joined a section that has an extension.
        wholly |= Q(extensions__section__isnull=False)
    marked = Variant.objects.filter(marked_at__gte=moment)
    # Each source is read by its own index, whatever the course, and the few rows sifted here.
    sources = [
        Work.objects.filter(assignment__in=graded.filter(wholly)),
        Work.objects.filter(changed_at__gte=moment),
        Work.objects.filter(pk__in=Handout.objects.filter(variant__in=marked).values("work")),
    ]
    wanted = set(graded.values_list("pk", flat=True))
    pairs = (pair for works in sources for pair in works.values_list("student_id", "assignment_id"))
    return {pair for pair in pairs if pair[1] in wanted}
