"""Marking a problem's formulas, by their values on sample networks."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from exercises import Blank, Problem
from exercises.formulas import step_named
from exercises.network import Network
from exercises.rounding import Array
from exercises.samples import sample_networks, square_units
from exercises.swaps import swaps_for
from exercises.working import Working, exact_values
from grader.checking import agree
from grader.diagnosis import FOLLOWS, Finding
from grader.marks import Mark
from grader.reading import (
    Formula,
    MatrixFormula,
    ShapeClash,
    Unreadable,
    read_formula,
    read_matrix_formula,
)

# A scalar formula could agree with its key on part of the domain, so it needs more points.
_UNIT_SAMPLES, _MATRIX_SAMPLES, _DIAGNOSIS_SAMPLES = 48, 4, 8


class FormulaAnswer(NamedTuple):
    blank: Blank
    formula: Formula | MatrixFormula
    right: bool
    misfit: str = ""  # how its shapes fail, if they do


def read_formula_answer(problem: Problem, blank: Blank, text: str) -> FormulaAnswer:
    formula = _read(text, blank.names, blank.forbidden, blank.matrix_formula)
    network, units = problem.network, problem.sizes
    key = _key_values(blank.answer, blank.names, blank.matrix_formula, network, units)
    try:
        values = _values(formula, blank.names, network, units)
    except ShapeClash as clash:
        return FormulaAnswer(blank, formula, False, str(clash))
    if values.shape != key.shape:
        misfit = (
            f"This comes out {values.shape[1]}×{values.shape[2]}, which is not the right shape."
        )
        return FormulaAnswer(blank, formula, False, misfit)
    right = agree(values, key)
    if not right and isinstance(formula, Formula):
        right = agree(values, key, formula.rounding(_points(blank.names, network)))
    return FormulaAnswer(blank, formula, right)


class FormulaWorking:
    """Sample networks with the student's earlier formulas in place of the right ones."""

    def __init__(self, problem: Problem, answers: Sequence[FormulaAnswer]) -> None:
        self.network, self.answers = problem.network, answers

    def findings(self) -> dict[str, Finding]:
        return {a.blank.id: self._finding(a) for a in self.answers if not a.right}

    def _finding(self, answer: FormulaAnswer) -> Finding:
        blank, step_id = answer.blank, answer.blank.step or ""
        mark = Mark("incorrect", message="This is not equal to the right formula.")
        by_shape = ("wrong-shape",) * bool(answer.misfit)
        typed = self._on_squares(answer)
        if typed is None or not typed.any():
            return Finding(mark, by_shape, answer.misfit)
        names = {step_named(name, blank.matrix_formula) for name in blank.names}
        own = {
            other.blank.step: values
            for other in self.answers
            if other.blank.step and other.blank.step not in names and not other.misfit
            if other.blank.matrix_formula == blank.matrix_formula
            if (values := self._on_squares(other)) is not None
        }
        units = square_units(self.network, blank.matrix_formula)
        chain, samples = sample_networks(self.network, units, len(typed))
        entries = [
            {**givens, **{step: values[at] for step, values in own.items()}}
            for at, givens in enumerate(samples)
        ]
        workings = [Working(chain, known) for known in entries]
        exact = [steps[step_id] for steps in _exact(self.network, units)]
        if not answer.misfit and not _same(typed, exact):
            for way in (workings, [Working(chain, known, "other") for known in entries]):
                if _same(typed, [working.worked(step_id) for working in way]):
                    return Finding(FOLLOWS)
        fits = [
            swap.mistake
            for swap in swaps_for(chain, step_id, frozenset(own))
            if _same(typed[:1], [workings[0].replayed(swap.path)])
            and _same(typed, [working.replayed(swap.path) for working in workings])
        ]
        if _same(-typed, [working.worked(step_id) for working in workings]):
            fits.append("sign-slip")
        return Finding(mark, (*fits, *by_shape), answer.misfit)

    def _on_squares(self, answer: FormulaAnswer) -> Array | None:
        """Its first values where every layer has one size, as a stack of matrices."""
        blank = answer.blank
        units = square_units(self.network, blank.matrix_formula)
        try:
            values = _values(answer.formula, blank.names, self.network, units)[:_DIAGNOSIS_SAMPLES]
        except ShapeClash:
            return None
        return values if blank.matrix_formula else values.reshape(-1, 1, 1)


def _same(typed: Array, values: Sequence[Array]) -> bool:
    stacked = np.array(values[: len(typed)])
    return stacked.shape == typed.shape and bool(np.allclose(typed, stacked, 1e-7, 1e-12))


def _read(
    text: str, names: tuple[str, ...], forbidden: tuple[str, ...], matrix: bool
) -> Formula | MatrixFormula:
    return read_matrix_formula(text, names) if matrix else read_formula(text, names, forbidden)


def _values(
    formula: Formula | MatrixFormula,
    names: tuple[str, ...],
    network: Network,
    units: tuple[int, ...],
) -> Array:
    if isinstance(formula, Formula):
        return formula.evaluate(_points(names, network))
    samples = ({name: steps[name] for name in names} for steps in _exact(network, units))
    return np.array([formula.evaluate(sample) for sample in samples])


@lru_cache(maxsize=256)
def _key_values(
    key: str, names: tuple[str, ...], matrix: bool, network: Network, units: tuple[int, ...]
) -> Array:
    try:
        return _values(_read(key, names, (), matrix), names, network, units)
    except (Unreadable, ShapeClash) as fault:  # ours, so it must not reach the student as theirs
        raise ValueError(f"The key {key!r} cannot be used: {fault}") from fault


@lru_cache(maxsize=256)
def _points(names: tuple[str, ...], network: Network) -> dict[str, Array]:
    samples = _exact(network, (1, 1))
    return {
        name: np.array([steps[step_named(name, False)].item() for steps in samples])
        for name in names
    }


@lru_cache(maxsize=128)
def _exact(network: Network, units: tuple[int, ...]) -> list[dict[str, Array]]:
    count = _UNIT_SAMPLES if max(units) == 1 else _MATRIX_SAMPLES
    chain, samples = sample_networks(network, units, count)
    return [exact_values(chain, givens) for givens in samples]
