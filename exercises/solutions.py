"""Worked solutions: each step's equation, its numbers put in, and why it is needed."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from exercises import notation
from exercises.chain import Chain, Step
from exercises.formulas import formula_key
from exercises.problem import Blank, Problem
from exercises.rounding import Array, Precision
from exercises.samples import sample_networks
from exercises.working import KeyWorking
from exercises.written import array_as_shown, array_tex, grid_tex, number_tex, terms

# Past this many numbers a row of written-out sums is harder to read than the matrices.
_LONGEST_ROW = 14
_MOST_EXTRA_DIGITS = 4


@dataclass(frozen=True)
class SolutionStep:
    """`equation` and `working` are TeX, and either may be empty. `title` and `why` are Markdown."""

    id: str
    title: str
    equation: str
    working: str
    why: str


@dataclass(frozen=True)
class Solution:
    steps: tuple[SolutionStep, ...]
    closing: str


def worked_solution(problem: Problem) -> Solution:
    chain = problem.chain
    rounded = KeyWorking(chain, problem.arrays, problem.precision)
    steps: dict[str, SolutionStep] = {}
    for blank in problem.blanks:
        if blank.step is None or blank.kind == "formula":
            steps[f"blank {blank.id}"] = _answered(problem, blank)
            continue
        for step in chain.leading_to(blank.step, frozenset(steps)):
            with np.errstate(all="ignore"):
                values = {read: rounded[read].value for read in (*step.routes[0].inputs, step.id)}
            steps.setdefault(step.id, solved_step(chain, step, values, problem.precision))
        if blank.entry:
            steps[f"blank {blank.id}"] = _answered(problem, blank)
        elif blank.explanation:
            solved = steps[blank.step]
            steps[blank.step] = replace(solved, why=f"{solved.why}\n\n{blank.explanation}")
    return Solution(tuple(steps.values()), problem.closing)


def solved_step(
    chain: Chain, step: Step, values: Mapping[str, Array], precision: Precision
) -> SolutionStep:
    """One step, with these values put in. Givens are shown in full, the rest rounded."""
    route = step.routes[0]
    sides = [notation.symbol(chain, step.id)]
    if all(np.isfinite(values[read]).all() for read in route.inputs):
        shown = _adding_up(chain, step, values, precision)
        written = route({read: terms(values[read], shown[read]) for read in route.inputs})
        longest = max(" ".join(map(str, row)).count(".") for row in written)
        if longest <= _LONGEST_ROW or written.size == 1:
            sides.append(grid_tex(written))
        else:
            arrays = {read: array_tex(values[read], shown[read]) for read in route.inputs}
            sides.append(notation.right_side(chain, step, arrays))
    sides.append(array_tex(values[step.id], precision))
    return SolutionStep(
        step.id,
        notation.title(chain, step.id),
        notation.equation(chain, step),
        " = ".join(dict.fromkeys(sides)),
        step.rules[0].why,
    )


def _adding_up(
    chain: Chain, step: Step, values: Mapping[str, Array], precision: Precision
) -> dict[str, Precision | None]:
    """The fewest digits of each input from which a reader gets the result as it is shown."""
    route, result = step.routes[0], array_as_shown(values[step.id], precision)
    for extra in range(_MOST_EXTRA_DIGITS + 1):
        finer = replace(precision, digits=precision.digits + extra)
        shown = {read: None if read in chain.given else finer for read in route.inputs}
        with np.errstate(all="ignore"):
            reworked = route({read: array_as_shown(values[read], shown[read]) for read in shown})
        if np.array_equal(array_as_shown(reworked, precision), result):
            break
    return shown


def _answered(problem: Problem, blank: Blank) -> SolutionStep:
    why = blank.explanation
    if blank.kind == "choice":
        (right,) = (option.text for option in blank.options if option.id == blank.answer)
        return SolutionStep(blank.id, blank.prompt, "", "", f"Answer: {right}\n\n{why}".strip())
    if blank.kind == "formula" and blank.step:
        answer = formula_key(problem.network, blank.step, blank.names, blank.matrix_formula).tex
        chain, _ = sample_networks(problem.network, problem.sizes, 1)
        why = why or chain.steps[blank.step].rules[0].why
    elif blank.kind == "shape":
        answer = rf"{number_tex(blank.key[0])} \times {number_tex(blank.key[1])}"
        return SolutionStep(blank.id, blank.prompt, "", answer, why)
    else:
        answer = array_tex(np.reshape(blank.key, blank.shape or (1, 1)), problem.precision)
    working = f"{blank.label} = {answer}" if blank.label else answer
    return SolutionStep(blank.id, blank.prompt, "", working, why)
