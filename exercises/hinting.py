"""Hints: the step's equation, then the same step worked on other numbers."""

from random import Random

import numpy as np

from exercises import notation
from exercises.keys import picked
from exercises.problem import Blank, Problem
from exercises.rounding import Array
from exercises.samples import friendly_givens
from exercises.solutions import solved_step
from exercises.working import exact_values
from exercises.written import array_tex

_TRIES = 50


def hints(problem: Problem, blank_id: str) -> tuple[str, ...]:
    """Markdown, in the order to give them. None holds the variant's own numbers."""
    blank = problem.blank(blank_id)
    own = (blank.hint,) if blank.hint else ()
    if blank.step is None:
        return own
    if blank.kind == "formula":  # the equation is the question
        return own or ("Write down what this quantity depends on, and use the chain rule.",)
    chain = problem.chain
    seen = frozenset(b.step for b in problem.blanks if b.step and b.key and not b.entry)
    steps = chain.leading_to(blank.step, seen)
    equations = "\n\n".join(f"$${notation.equation(chain, step)}$$" for step in steps)
    rule = f"{steps[-1].rules[0].why}\n\n{equations}"
    values = _other_numbers(problem, blank, blank.step)
    if values is None:
        return (*own, rule)
    inputs = r",\quad ".join(
        f"{notation.symbol(chain, read)} = {array_tex(values[read], problem.precision)}"
        for read in steps[-1].routes[0].inputs
    )
    working = solved_step(chain, steps[-1], values, problem.precision).working
    return (*own, rule, f"The same step on other numbers. With\n\n$${inputs}$$\n\n$${working}$$")


def _other_numbers(problem: Problem, blank: Blank, step_id: str) -> dict[str, Array] | None:
    rng = Random(repr(problem.givens))
    own = {abs(entry) for given in problem.arrays.values() for entry in given.ravel().tolist()}
    shown = (*problem.chain.steps[step_id].routes[0].inputs, step_id)
    keys = np.abs([entry for each in problem.blanks if each.step for entry in each.key])
    secret = keys[(keys != 0) & (keys != 1)]
    for attempt in range(_TRIES):
        values = exact_values(problem.chain, friendly_givens(problem.chain, rng, own))
        numbers = np.abs(np.concatenate([values[read].ravel() for read in shown]))
        result = picked(values[step_id], blank.entry).ravel()
        differs = (np.abs(result - blank.key) > 2 * np.array(blank.band)).any()
        leaks = np.isclose(numbers[:, None], secret, rtol=0.002, atol=0).any()
        legible = attempt > _TRIES / 2 or (numbers[numbers > 0] >= 0.01).all()
        if np.isfinite(numbers).all() and result.any() and differs and legible and not leaks:
            return values
    return None
