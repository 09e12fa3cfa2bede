from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chainmark.gradebook.totals import Score, course_total

scores = st.builds(
    lambda share, possible: Score(share * possible / 20, possible),
    st.integers(0, 20),
    st.sampled_from([1, 5, 10, 100]),
)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(scores, min_size=1, max_size=7), st.integers(0, 8))
def test_the_total_is_the_best_that_any_choice_of_drops_gives(scores, drop):
    choices = combinations(scores, max(1, len(scores) - drop))
    best = max(sum(s.points for s in kept) / sum(s.possible for s in kept) for kept in choices)
    assert course_total(dict(enumerate(scores)), drop).share == pytest.approx(best)


def test_among_equal_assignments_the_lowest_go():
    total = course_total({1: Score(9, 10), 2: Score(0, 10), 3: Score(7, 10), 4: Score(4, 10)}, 2)
    assert total == (16, 20, {2, 4})


def test_an_assignment_without_points_uses_up_no_drop():
    assert course_total({1: Score(0, 0), 2: Score(2, 10), 3: Score(8, 10)}, 1).dropped == {2}


def test_there_is_no_total_before_anything_counts():
    assert course_total({}, 1).share is None
