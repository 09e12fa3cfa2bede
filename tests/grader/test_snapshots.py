"""Problems stored by earlier releases must still open and mark. Never regenerate these files."""

import json
from pathlib import Path

import pytest

from exercises import Problem, hints, worked_solution
from grader import grade

SNAPSHOTS = Path(__file__).parents[1] / "cases" / "snapshots"

# For each blank typed: the text, its verdict, and the mistake named.
SHEETS = {
    "version-1-numeric": {
        "z1": ("[0.35, -1.2]", "correct", None),
        "delta2": ("[-0.1431, 0.1448]", "correct", None),
        "da1": ("[0.3014, 0.3174]", "incorrect", "transpose-dropped"),
        "gate1": ("[0.2425, 0.1779]", "correct", None),
        "delta1": ("[0.0731, 0.0565]", "follows", None),
        "dW1": ("", "empty", None),
    },
    "version-1-choice": {
        "bug_line": ("b", "correct", None),
        "bug_name": ("c", "incorrect", None),
        "repaired": ("[0.0628 0.2513; 0.0277 0.1106]", "correct", None),
    },
    "version-1-formula": {
        "dW2": ("a1 δ2^T", "incorrect", "gradient-transposed"),
        "delta1": ("f'(z1) .* (W2' δ2)", "correct", None),
        "dW1": ("δ1 x^", "unreadable", None),
    },
}


@pytest.fixture(params=SHEETS)
def stored(request):
    snapshot = json.loads((SNAPSHOTS / f"{request.param}.json").read_bytes())
    return Problem.from_dict(snapshot), SHEETS[request.param]


def test_it_marks_as_it_did_even_after_a_regrade(stored):
    problem, sheet = stored
    typed = {blank: text for blank, (text, *_) in sheet.items()}
    for version in (problem, problem.rekeyed()):
        marks = grade(version, typed).marks
        assert {b: (typed[b], marks[b].verdict, marks[b].mistake) for b in sheet} == sheet
        assert grade(version, {blank.id: blank.answer for blank in problem.blanks}).solved


def test_it_still_has_hints_and_a_solution(stored):
    problem, _ = stored
    assert all(hints(problem, blank.id) for blank in problem.blanks)
    assert len(worked_solution(problem).steps) >= len(problem.blanks)
