"""Who has not started, and who is stuck."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
from django.db.models import Q

from chainmark.assignments.models import Assignment, Work
from chainmark.insights import problems
from chainmark.insights.scope import Scope, Student

# With no week or assignment chosen, someone who gave up before this is no longer news.
LATELY = timedelta(days=14)


@dataclass(frozen=True)
class Unstarted:
    assignment: Assignment
    students: list[Student]
    expected: int


def unstarted(scope: Scope, now: datetime) -> list[Unstarted]:
    """For each assignment in view, those who have handed in no sheet and are not excused."""
    assignments = _in_view(scope, now)
    # Nearly every Work row says nothing that matters here.
    telling = Q(excused=True) | Q(started_at__isnull=False) | Q(override__isnull=False)
    works = Work.objects.filter(telling | Q(assignment__for_everyone=False))
    rows = works.filter(assignment__in=assignments).values_list(
        "assignment", "student", "excused", "started_at", "override"
    )
    notes: dict[tuple[object, ...], tuple[bool, bool]] = {
        (row[0], row[1]): (row[2], row[3] is None and row[4] is None) for row in rows
    }
    found = []
    for assignment in assignments:
        its = np.array([source.assignment == assignment for source in scope.sources])
        begun = scope.everything.students_with(its[scope.everything["problem"]]).tolist()
        expected, waiting = 0, []
        for student, has_sheet in zip(scope.students, begun, strict=True):
            left_out, untouched = notes.get(
                (assignment.pk, student.id), (not assignment.for_everyone, True)
            )
            expected += not left_out
            if untouched and not (left_out or has_sheet):
                waiting.append(student)
        if expected:
            found.append(Unstarted(assignment, waiting, expected))
    return found


def stuck(scope: Scope, now: datetime) -> list[problems.Stuck]:
    trials = scope.trials
    if scope.week is None and scope.assignment is None:
        trials = trials.where(trials["ended"] >= (now - LATELY).timestamp())
    return problems.stuck(trials, scope.everything)


def _in_view(scope: Scope, now: datetime) -> list[Assignment]:
    """The chosen one; or those running in the chosen week; or now; or else the last one due."""
    opened = [a for a in scope.assignments.values() if a.opens_at <= now and scope.includes(a)]
    if scope.assignment:
        return opened
    if scope.week is not None:
        start, end = scope.start_of(scope.week), scope.start_of(scope.week + 1)
        return [each for each in opened if each.opens_at < end and each.due_at >= start]
    return [each for each in opened if each.due_at >= now] or opened[-1:]
