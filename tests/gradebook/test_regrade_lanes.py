"""A regrade's lanes may take their steps in any order, twice, or side by side."""

from functools import partial
from itertools import cycle

import pytest
from django.core.management import call_command
from django.db import connection, transaction
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from chainmark.courses.models import Change
from chainmark.gradebook import regrades
from chainmark.gradebook.models import Outcome, Regrade, StagedMarks
from chainmark.gradebook.tasks import advance_regrade
from chainmark.sheets.models import Submission, Variant
from tests.assignments.classroom import Classroom
from tests.assignments.test_races import at_once
from tests.gradebook.test_regrade_races import interrupt
from tests.gradebook.test_regrades import apply, outcomes, preview

LANES = range(regrades.PREVIEW_LANES)


class Wronged:
    """Nine students with one to five answers right, whom a faulty grader gave nothing."""

    def __init__(self, room):
        self.room, self.week = room, room.homework()
        students = [room.ada, room.bob, *(room.enrol(f"Student {n}") for n in range(7))]
        self.right = dict(zip(students, cycle(range(1, 6))))
        for student, right in self.right.items():
            room.send(student, room.variants(self.week, student)[0], right)
        Submission.objects.update(score=0)
        Variant.objects.update(best_score=0, first_score=0)
        self.owed = sorted((student.name, 0, right) for student, right in self.right.items())

    def points(self):
        return {student: self.room.points(self.week, student) for student in self.right}


@pytest.fixture(autouse=True)
def short_steps(monkeypatch):
    monkeypatch.setattr(regrades, "STEP_WORKS", 2)


@pytest.fixture
def committed(transactional_db):
    return Wronged(Classroom())


def run_lane(regrade, lane):
    while regrades.step(regrade.pk, lane):
        pass


class RegradeLife(RuleBasedStateMachine):
    def __init__(self, wronged):
        super().__init__()
        self.wronged, self.savepoint = wronged, transaction.savepoint()
        self.regrade = regrades.begin_preview(wronged.week)

    def teardown(self):
        try:
            advance_regrade(self.regrade.pk)
            apply(self.wronged.room, self.regrade)
            assert self.wronged.points() == self.wronged.right
            assert outcomes(self.regrade) == self.wronged.owed
            assert Change.objects.filter(summary__contains="→").count() == len(self.wronged.right)
        finally:
            transaction.savepoint_rollback(self.savepoint)

    @rule(lane=st.sampled_from(LANES))
    def take_a_step(self, lane):
        regrades.step(self.regrade.pk, lane)

    @rule(lane=st.sampled_from(LANES))
    def finish_a_lane(self, lane):
        run_lane(self.regrade, lane)

    @rule()
    def press_apply(self):
        regrades.begin_applying(self.regrade, self.wronged.room.instructor, "Fixed", False)

    @invariant()
    def each_student_who_is_done_is_listed_once(self):
        self.regrade.refresh_from_db()
        listed = outcomes(self.regrade)
        assert listed == [each for each in self.wronged.owed if each in listed]
        assert regrades.progress(self.regrade) == {"done": len(listed), "total": 9}
        assert self.regrade.is_running or listed == self.wronged.owed


def test_steps_in_any_order_regrade_everyone_once(room):
    run_state_machine_as_test(
        partial(RegradeLife, Wronged(room)),
        settings=settings(
            max_examples=8,
            stateful_step_count=25,
            derandomize=True,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )


def test_every_lane_twice_and_all_at_once(committed):
    regrade = regrades.begin_preview(committed.week)
    at_once([partial(run_lane, regrade, lane) for lane in (*LANES, *LANES)])
    regrade.refresh_from_db()
    assert (regrade.state, outcomes(regrade)) == ("ready", committed.owed)


def test_a_lane_does_not_set_back_another_that_moved_meanwhile(committed, monkeypatch):
    regrade = regrades.begin_preview(committed.week)
    interrupt(monkeypatch, regrades, "variants_of", partial(run_lane, regrade, 1))
    for lane in (0, 2, 3):
        run_lane(regrade, lane)
    regrade.refresh_from_db()
    assert (regrade.state, outcomes(regrade)) == ("ready", committed.owed)


def test_cancelling_while_lanes_run_leaves_nothing(committed):
    regrade = regrades.begin_preview(committed.week)
    regrades.step(regrade.pk, 0)
    lanes = [partial(run_lane, regrade, lane) for lane in LANES]
    at_once([*lanes, partial(regrades.discard_preview, regrade)])
    assert not any(model.objects.exists() for model in (Regrade, StagedMarks, Outcome))
    assert set(committed.points().values()) == {0}


def test_a_regrade_that_an_upgrade_interrupts_goes_on_where_it_was(committed):
    regrade = preview(committed.room, committed.week)
    regrades.begin_applying(regrade, committed.room.instructor, "Fixed", False)
    regrades.step(regrade.pk, 0)
    regrade.refresh_from_db()
    try:
        call_command("migrate", "gradebook", "0003", verbosity=0)
        with connection.cursor() as cursor:
            cursor.execute("UPDATE gradebook_regrade SET reached = %s", regrade.lanes)
    finally:
        call_command("migrate", verbosity=0)
    assert regrades.progress(Regrade.objects.get()) == {"done": 2, "total": 9}
    advance_regrade(regrade.pk)
    assert (committed.points(), outcomes(regrade)) == (committed.right, committed.owed)
