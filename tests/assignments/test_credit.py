from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chainmark.assignments.credit import Attempt, best_credit, streak, streak_credit

DUE = datetime(2027, 3, 1, tzinfo=UTC)
EARLY, LATE = DUE - timedelta(hours=1), DUE + timedelta(seconds=1)


def test_the_best_score_counts_not_the_last():
    assert best_credit([Attempt(EARLY, 0.8), Attempt(DUE, 0.2)], DUE).share(0.5) == 0.8


def test_late_credit_discounts_only_the_improvement():
    credit = best_credit([Attempt(DUE, 0.6), Attempt(LATE, 1.0)], DUE)
    assert credit.late
    assert credit.share(0.5) == pytest.approx(0.8)


def test_late_work_that_improves_nothing_is_not_called_late():
    assert not best_credit([Attempt(EARLY, 0.6), Attempt(LATE, 0.6)], DUE).late


def test_a_hint_costs_only_the_sheets_sent_after_it():
    attempts = [Attempt(EARLY, 0.9), Attempt(DUE, 1.0, hints=2)]
    assert best_credit(attempts, DUE, hint_cost=0.25).best == 0.9
    assert best_credit(attempts[1:], DUE, hint_cost=0.25).best == 0.5
    assert best_credit(attempts[1:], DUE, hint_cost=0.75).best == 0


def test_a_streak_earns_its_best_run_and_late_credit_for_the_rest():
    tries = [Attempt(EARLY, score) for score in (1, 1, 0.9, 1)] + [Attempt(LATE, 1)] * 5
    assert streak_credit(tries[:4], 4, DUE) == (0.5, 0.5)
    assert streak_credit(tries, 4, DUE).share(0.5) == 0.75


attempts = st.builds(
    Attempt, st.sampled_from([EARLY, DUE, LATE]), st.floats(0, 1), st.integers(0, 4)
)


@settings(derandomize=True, deadline=None)
@given(st.lists(attempts), attempts, st.floats(0, 1), st.floats(0, 1))
def test_another_attempt_or_a_later_deadline_never_lowers_a_grade(some, more, rate, cost):
    share = best_credit(some, DUE, cost).share(rate)
    assert 0 <= share <= 1
    assert best_credit([*some, more], DUE, cost).share(rate) >= share - 1e-12
    assert best_credit(some, LATE, cost).share(rate) >= share - 1e-12


@settings(derandomize=True, deadline=None)
@given(st.text("ry", max_size=20))
def test_a_streak_is_a_run_of_right_first_tries(history):
    runs = [len(run) for run in history.split("y")]
    tries = [Attempt(EARLY, 1.0 if letter == "r" else 0.5) for letter in history]
    assert streak(tries) == (runs[-1], max(runs))
