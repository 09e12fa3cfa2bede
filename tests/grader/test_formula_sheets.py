"""Formula blanks: any equal form is right, and the catalogue diagnoses the rest."""

from functools import cache

import pytest

from exercises import generate
from grader import grade


@cache
def variant(scenario, activation="sigmoid", loss=None):
    problems = (generate(scenario, seed) for seed in range(100))
    return next(p for p in problems if (p.activations[0], p.loss) == (activation, loss))


def outcome(problem, blank, text, **others):
    mark = grade(problem, {blank: text, **others}).marks[blank]
    return mark.mistake or mark.verdict


@pytest.mark.parametrize(
    ("activation", "blank", "text", "expected"),
    [
        ("sigmoid", "gate_in_z", "σ(z)(1-σ(z))", "correct"),
        ("sigmoid", "gate_in_z", "1/(2+e^z+e^-z)", "correct"),
        ("sigmoid", "gate_in_z", "σ'(z)", "unreadable"),
        ("sigmoid", "gate_in_z", "z(1-z)", "gate-on-z"),
        ("sigmoid", "gate_in_z", "-e^-z/(1+e^-z)^2", "sign-slip"),
        ("sigmoid", "gate_in_a", "a - a²", "correct"),
        ("sigmoid", "gate_in_a", "1-a", "gate-one-minus-a"),
        ("sigmoid", "gate_in_a", "1-a^2", "gate-wrong-function"),
        ("sigmoid", "gate_in_a", "a(1+a)", "incorrect"),
        ("sigmoid", "gate_in_a", "σ(z)(1-σ(z))", "unreadable"),
        ("tanh", "gate_in_z", "sech(z)^2", "correct"),
        ("tanh", "gate_in_a", "(1-a)(1+a)", "correct"),
        ("tanh", "gate_in_a", "a(1-a)", "gate-wrong-function"),
    ],
)
def test_gates(activation, blank, text, expected):
    assert outcome(variant("derive-gate", activation), blank, text) == expected


@pytest.mark.parametrize(
    ("loss", "blank", "text", "expected"),
    [
        ("half_squared_error", "dW1", "(σ(wx+b) - y) σ'(z) x", "correct"),
        ("half_squared_error", "dW1", "(a-y)a(1-a)w", "weight-for-input"),
        ("half_squared_error", "delta1", "2(a-y)a(1-a)", "factor-two"),
        ("half_squared_error", "delta1", "a-y", "gate-dropped"),
        ("half_squared_error", "da1", "abs(a-y)", "error-absolute"),
        ("binary_cross_entropy", "da1", "(a-y)/(a(1-a))", "correct"),
        ("binary_cross_entropy", "delta1", "(a-y)a(1-a)", "extra-gate"),
        ("binary_cross_entropy", "delta1", "y-a", "error-reversed"),
    ],
)
def test_gradients(loss, blank, text, expected):
    assert outcome(variant("derive-gradient", loss=loss), blank, text) == expected


def test_a_formula_follows_from_the_students_own():
    problem = variant("derive-gradient", loss="half_squared_error")
    assert outcome(problem, "dW1", "(y-a)x", delta1="y-a") == "follows"
    assert outcome(problem, "dW1", "0", delta1="0") == "incorrect"


@pytest.mark.parametrize(
    ("blank", "text", "expected"),
    [
        ("delta1", "σ'(z1) .* (W2' * δ2)", "correct"),
        ("delta1", "(W2^T δ2) ⊙ a1 ⊙ (1 - a1)", "correct"),
        ("delta1", "diag(f'(z1)) (δ2^T W2)^T", "correct"),
        ("delta1", "W2^T δ2", "gate-dropped"),
        ("delta1", "(W2 δ2) ⊙ f'(z1)", "transpose-dropped"),
        ("delta1", "(W2^T δ2) ⊙ f'(z2)", "gate-wrong-layer"),
        ("dW2", "a1 δ2^T", "gradient-transposed"),
        ("dW2", "δ2 z1^T", "z-for-input"),
        ("dW2", "-δ2 a1^T", "sign-slip"),
        ("dW2", "δ2 a1", "wrong-shape"),
        ("dW1", "((W2^T δ2) ⊙ f'(z1)) x^T", "correct"),
    ],
)
def test_matrix_formulas(blank, text, expected):
    assert outcome(variant("matrix-formula", loss="half_squared_error"), blank, text) == expected


def test_a_matrix_formula_follows_from_a_step_that_it_writes_out():
    problem = variant("matrix-formula", loss="half_squared_error")
    assert outcome(problem, "dW1", "W2^T δ2 x^T", delta1="W2^T δ2") == "follows"


def test_an_illegal_product_gives_the_dimensions_that_clash():
    problem = variant("matrix-formula", loss="half_squared_error")
    _, hidden, outputs = problem.sizes
    message = grade(problem, {"delta1": "(W2 δ2) ⊙ f'(z1)"}).marks["delta1"].message
    assert f"{outputs}×{hidden}" in message
    assert f"{outputs}×1" in message
