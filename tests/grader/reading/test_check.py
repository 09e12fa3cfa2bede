import json
from pathlib import Path

import numpy as np
import pytest

from grader.checking import AuthorError, agree, check

LINES = (Path(__file__).parents[2] / "cases/typed-answers.jsonl").read_text("utf-8").splitlines()
CASES = [json.loads(line) for line in LINES]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_typed_answers(case):
    arguments = {name: value for name, value in case.items() if name not in ("id", "expect")}
    assert check(**arguments).verdict == case["expect"]


@pytest.mark.parametrize(
    ("typed", "verdict"),
    [("1.005", "correct"), ("0.995", "correct"), ("1.0051", "incorrect"), (" \n\xa0", "empty")],
)
def test_an_entry_may_be_half_a_percent_off(typed, verdict):
    assert check(typed, 1).verdict == verdict


def test_an_array_earns_its_share_and_points_at_wrong_entries():
    mark = check("[1 2; 9 4]", [[1, 2], [3, 4]], kind="matrix")
    assert (mark.verdict, mark.credit, mark.wrong_entries) == ("incorrect", 0.75, ((1, 0),))


@pytest.mark.parametrize(
    ("typed", "key", "domain", "verdict"),
    [
        ("0.3333z", "z/3", (-4, 4), "incorrect"),
        ("z + 1e-7", "z", (-4, 4), "incorrect"),
        ("1/(1+2.718^-z)", "sigmoid(z)", (-4, 4), "incorrect"),
        ("z - z^3/3 + 2z^5/15", "tanh(z)", (-0.2, 0.2), "incorrect"),
        ("|z|", "z", (-0.01, 4), "incorrect"),
        ("min(z, 3.99)", "z", (-4, 4), "incorrect"),
        ("exp(ln z)", "z", (-4, 4), "incorrect"),
        ("exp(ln z)", "z", (0, 4), "correct"),
        ("z + 0*sqrt(z - 3.9)", "z", (-4, 4), "incorrect"),
        ("log(-1-z^2)", "z", (-4, 4), "incorrect"),
        ("z^2/z", "z", (-4, 4), "correct"),
        ("2ln(z)", "log(z**2)", (-4, 4), "incorrect"),
        ("ln(z^2)/2", "log(z)", (-4, 4), "correct"),
        ("0", "1e-20*z", (-4, 4), "incorrect"),
        ("z - z", "1e-20*z", (-4, 4), "incorrect"),
        ("2e-20 z", "1e-20*z", (-4, 4), "incorrect"),
        ("z/10^20", "1e-20*z", (-4, 4), "correct"),
        ("1e-20 z", "0", (-4, 4), "incorrect"),
        ("z(1-z) - z + z^2", "0", (-4, 4), "correct"),
        ("0", "z*(1-z) - z + z**2", (-4, 4), "correct"),
        ("(z + 1e20) - 1e20", "z", (-4, 4), "incorrect"),
        ("e^z + 1", "exp(z)", (-40, 40), "incorrect"),
        ("σ(z)(1-σ(z))", "exp(-z)/(1+exp(-z))**2", (-40, 40), "correct"),
        ("σ(z)(1-σ(z))", "exp(-z)/(1+exp(-z))**2", (20, 30), "correct"),
        ("0", "exp(-z)/(1+exp(-z))**2", (20, 30), "incorrect"),
        ("sech^2 z", "1-tanh(z)**2", (-30, 30), "correct"),
        ("(z-1)^6", "z**6-6*z**5+15*z**4-20*z**3+15*z**2-6*z+1", (0, 2), "correct"),
    ],
)
def test_formulas_are_compared_soundly(typed, key, domain, verdict):
    assert check(typed, key, kind="formula", variables={"z": domain}).verdict == verdict


def test_variables_with_one_range_are_sampled_apart():
    variables = {"a": (0, 1), "y": (0, 1)}
    for typed in ["y", "max(a, y)", "1 - y"]:
        assert check(typed, "a", kind="formula", variables=variables).verdict == "incorrect"


def test_nothing_agrees_with_a_key_that_has_no_value():
    nowhere = np.full(8, np.nan)
    assert not agree(nowhere, nowhere)


def test_the_question_does_not_answer_itself():
    question = {"kind": "formula", "variables": {"z": (-4, 4)}, "forbidden": ["sigmoid'"]}
    assert check("σ′(z)", "sigmoid(z)*(1-sigmoid(z))", **question).verdict == "unreadable"
    assert check("σ(z)σ(-z)", "sigmoid(z)*(1-sigmoid(z))", **question).verdict == "correct"


@pytest.mark.parametrize(
    ("typed", "verdict", "message"),
    [
        ("(δᵀW)ᵀ", "correct", ""),
        ("-Wᵀδ", "incorrect", ""),
        ("|W|ᵀδ", "incorrect", ""),
        ("δᵀW", "incorrect", ""),
        ("Wδ", "incorrect", "W is 2×3 and δ is 2×1"),
        ("Wᵀq", "unreadable", "Use W, delta"),
    ],
)
def test_matrix_formulas(typed, verdict, message):
    mark = check(typed, "W^T delta", kind="formula", shapes={"W": (2, 3), "delta": (2,)})
    assert mark.verdict == verdict
    assert message in mark.message


@pytest.mark.parametrize(
    ("typed", "options", "verdict"),
    [
        ("B", None, "correct"),
        ("a", None, "incorrect"),
        ("a or b", None, "unreadable"),
        ("(b)", "ab", "correct"),
        ("a", "ab", "incorrect"),
        ("c", "ab", "unreadable"),
    ],
)
def test_choices(typed, options, verdict):
    assert check(typed, "b", kind="choice", options=options).verdict == verdict


@pytest.mark.parametrize(
    ("key", "arguments"),
    [
        (1, {"kind": "essay"}),
        (float("nan"), {}),
        (None, {}),
        ("one", {}),
        ([1, 2], {}),
        ([], {"kind": "vector"}),
        ([[1, 2], [3, 4]], {"kind": "vector"}),
        ([[1, 2], [3]], {"kind": "matrix"}),
        ([3, 0], {"kind": "shape"}),
        ([3.5, 1], {"kind": "shape"}),
        ("c", {"kind": "choice", "options": ["a", "b"]}),
        ("a", {"kind": "formula"}),
        ("a*(", {"kind": "formula", "variables": {"a": (0, 1)}}),
        ("a", {"kind": "formula", "variables": {"a": (1, 0)}}),
        ("a", {"kind": "formula", "variables": {"a": 1}}),
        ("a", {"kind": "formula", "variables": ["a"]}),
        ("a", {"kind": "formula", "variables": {"a": (0, 1), "(": (0, 1)}}),
        ("a", {"kind": "formula", "variables": {"a": (0, 1)}, "forbidden": ["+"]}),
        ("a", {"kind": "formula", "variables": {"a": (0, 1)}, "forbidden": ["a"]}),
        ("log(a - 0.9)", {"kind": "formula", "variables": {"a": (0, 1)}}),
        ("W W", {"kind": "formula", "shapes": {"W": (2, 3)}}),
    ],
)
@pytest.mark.parametrize("typed", ["1", ""])
def test_a_bad_question_is_the_authors_error(typed, key, arguments):
    with pytest.raises(AuthorError):
        check(typed, key, **arguments)
