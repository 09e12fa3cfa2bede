"""Whatever is typed, reading ends in a finite value or a plain refusal."""

import contextlib
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.checking import check
from grader.reading import (
    MAX_DEPTH,
    MAX_LENGTH,
    Unreadable,
    join_cells,
    read_array,
    read_formula,
    split_cells,
)
from grader.reading.arrays import read_by_grammar
from tests.grader.reading.fuzz import PIECES, exercise

seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)
jumbles = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
shapes = st.none() | st.tuples(st.integers(1, 3), st.integers(1, 3))
plain_numbers = st.from_regex(
    r"-?([0-9]{1,4}(\.[0-9]{0,3})?|\.[0-9])(e-?[0-9]{1,3})?", fullmatch=True
)


def listed(entries):
    return st.builds(
        lambda entries, comma: f"[{comma.join(entries)}]",
        st.lists(entries, min_size=1, max_size=3),
        st.sampled_from([",", ", "]),
    )


def outcome(read, *arguments):
    try:
        return read(*arguments).tolist()
    except Unreadable:
        return None


@seeded
@given(jumbles | st.text(max_size=20))
def test_any_text_is_read_or_refused(text):
    exercise(text)


plain = plain_numbers | st.sampled_from(["0", "-0", "5", "05", "250", "0,5", "-1,250"])


@seeded
@given(plain | listed(plain) | listed(listed(plain)), shapes)
def test_the_short_cut_agrees_with_the_grammar(text, shape):
    assert outcome(read_array, text, shape) == outcome(read_by_grammar, text, shape)


@seeded
@given(st.lists(jumbles | plain, min_size=4, max_size=4).filter(lambda c: all(map(str.strip, c))))
def test_no_cell_changes_its_neighbours(cells):
    cells = [" ".join(cell.split()) for cell in cells]
    text = join_cells([cells[:2], cells[2:]])
    alone = [outcome(read_array, cell, (1, 1)) for cell in cells]
    if all(np.size(entry) == 1 and entry is not None for entry in alone):
        assert read_array(text, (2, 2)).ravel().tolist() == np.ravel(alone).tolist()
    else:
        assert outcome(read_array, text, (2, 2)) is None
    assert split_cells(text, (2, 2)) == [cells[:2], cells[2:]]


@seeded
@given(st.floats(allow_nan=False, allow_infinity=False), st.sampled_from([repr, np.float64]))
def test_every_float_reads_back_exactly(value, show):
    text = repr(value) if show is repr else repr(show(value))
    assert read_array(text, (1, 1)).item() == value


python_arithmetic = st.recursive(
    st.sampled_from(["a", "2.0", "0.5", "3.0"]),
    lambda inner: (
        st.builds("{}{}{}".format, inner, st.sampled_from(["+", "-", "*", "/", "**", " - "]), inner)
        | st.builds("({})".format, inner)
        | st.builds("(-{})".format, inner)
        | st.builds("tanh({})".format, inner)
    ),
    max_leaves=7,
)


@seeded
@given(python_arithmetic)
def test_precedence_is_pythons(text):
    with contextlib.suppress(ArithmeticError, TypeError):
        expected = eval(text, {"a": 0.7, "tanh": math.tanh})
        if isinstance(expected, float) and math.isfinite(expected):
            value = read_formula(text, ["a"]).evaluate({"a": np.array([0.7])})
            assert value == pytest.approx([expected], rel=1e-6)


@pytest.mark.parametrize("kind", ["number", "shape", "formula", "choice"])
def test_text_past_the_length_limit_is_refused(kind):
    mark = check("1" + "+0" * MAX_LENGTH, 1, kind=kind)
    assert mark.verdict == "unreadable"
    assert f"{MAX_LENGTH:,}" in mark.message


@pytest.mark.parametrize(
    ("before", "after"),
    [("(", ")"), ("[", "]"), ("abs(", ")"), ("1^", ""), (r"\frac{", "}{1}"), ("", "'")],
)
def test_nesting_is_read_up_to_the_limit(before, after):
    assert check(before * 10 + "1" + after * 10, 1).verdict == "correct"
    too_deep = check(before * (MAX_DEPTH + 1) + "1" + after * (MAX_DEPTH + 1), 1)
    assert too_deep.verdict == "unreadable"
    assert str(MAX_DEPTH) in too_deep.message


@pytest.mark.parametrize("step", ["+0", "*1", "/1", "(1)"])
def test_a_long_flat_text_is_not_deep(step):
    text = "1" + step * (MAX_LENGTH // len(step) - 1)
    assert check(text, 1).verdict == "correct"
    exercise(text)
