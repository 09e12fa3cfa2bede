"""Vetting: a variant must show every mistake that its recipe can show, each apart from the rest.

What a recipe can show is found once, from a fixed set of trial draws.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import NamedTuple

import numpy as np

from exercises.drawing import Draw, Unfit
from exercises.keys import Key, before_update, picked
from exercises.network import TemplateError
from exercises.rounding import RELATIVE_BAND, Precision
from exercises.swaps import Swap, swaps_for
from exercises.template import Recipe

TRIALS = 48
MAX_DRAWS = 3000
MAX_VETTED = 250
# What shows in fewer trials than this is luck, and is not demanded.
_USUAL = 0.15


class Sight(NamedTuple):
    """A mistake that a blank would name; with no mistake, that zero is not accepted there."""

    blank: str
    mistake: str = ""
    way: tuple[int, tuple[str, ...]] = (0, ())


class Vetted(NamedTuple):
    draw: Draw
    sights: frozenset[Sight]


@dataclass(frozen=True)
class Standard:
    sights: frozenset[Sight]
    passed: tuple[Vetted, ...]
    trials: tuple[Vetted, ...]
    draws: int  # how many it took to get the trials


def vetted_draw(recipe: Recipe, rng: Random) -> Vetted:
    standard = standard_for(recipe)
    if standard.passed[0].draw.possibilities > 1:
        for _, vetted in zip(range(MAX_VETTED), _fitting(recipe, rng, Counter()), strict=False):
            if vetted.sights >= standard.sights:
                return vetted
    return rng.choice(standard.passed)


@lru_cache(maxsize=256)
def standard_for(recipe: Recipe) -> Standard:
    outcomes: Counter[str] = Counter()
    trials: list[Vetted] = []
    for vetted in _fitting(recipe, Random(0), outcomes):
        trials.append(vetted)
        if len(trials) == TRIALS or vetted.draw.possibilities == 1:
            break
    if not trials:
        reason, _ = outcomes.most_common(1)[0]
        raise TemplateError(f"No numbers fit this template in {MAX_DRAWS} tries. Mostly, {reason}.")
    seen = Counter(sight for trial in trials for sight in trial.sights)
    passed, demanded = trials, set()
    for sight in sorted(seen, key=lambda sight: (bool(sight.mistake), -seen[sight], sight)):
        showing = [trial for trial in passed if sight in trial.sights]
        if showing and (not sight.mistake or seen[sight] >= _USUAL * len(trials)):
            passed = showing
            demanded.add(sight)
    return Standard(frozenset(demanded), tuple(passed), tuple(trials), outcomes.total())


def _fitting(recipe: Recipe, rng: Random, outcomes: Counter[str]) -> Iterator[Vetted]:
    for _ in range(MAX_DRAWS):
        try:
            draw = Draw(recipe, rng)
            vetted = Vetted(draw, frozenset(_sights(draw)))
        except Unfit as unfit:
            outcomes[str(unfit)] += 1
        else:
            outcomes["fitted"] += 1
            yield vetted


def _sights(draw: Draw) -> Iterator[Sight]:
    for question in draw.recipe.questions:
        if question.step and (key := draw.keys.get(question.id)):
            if ((key.value == 0) | (np.abs(key.value) > 1.5 * key.margin)).all():
                yield Sight(question.id)
            for swap in named_swaps(draw, question.step, key, draw.asked_steps, draw.entry(question)):
                yield Sight(question.id, swap.mistake, swap.way)
    lines = draw.recipe.bug_lines
    for line in lines:
        for swap in named_swaps(draw, line, draw.key(line, "plant_bug"), frozenset(lines)):
            yield Sight(f"bug_{line}", swap.mistake, swap.way)


def named_swaps(
    draw: Draw, step_id: str, key: Key, known: frozenset[str], entry: tuple[int, int] | None = None
) -> list[Swap]:
    """The mistakes that give a value apart from the key, and from every mistake tried earlier."""
    exact = key.value.ravel().tolist()
    old = before_update(draw.working, step_id)
    origin = [0.0] * len(exact) if old is None else picked(old, entry).ravel().tolist()
    precision = draw.recipe.precision
    # A student's own rounding moves a wrong value about as far as it moves the right one.
    drifts = [
        band - RELATIVE_BAND * abs(value - start)
        for band, value, start in zip(key.margin.ravel().tolist(), exact, origin, strict=True)
    ]
    taken = [("", exact, _gaps(exact, origin, drifts, precision))]
    for digits in (2, 3):
        coarse = [float(f"{value:.{digits}g}") for value in exact]
        if coarse != origin:
            taken.append(("", coarse, [2 * drift for drift in drifts]))
    named = []
    for swap in swaps_for(draw.chain, step_id, known):
        wrong = draw.working.replayed(swap.path)
        if wrong.shape != draw.chain.shape(step_id):
            named += [swap] * (entry is None)
            continue
        values = picked(wrong, entry).ravel().tolist()
        rivals = (rival for mistake, *rival in taken if mistake != swap.mistake)
        if math.isfinite(sum(values)) and all(_apart(values, *rival) for rival in rivals):
            named.append(swap)
        taken.append((swap.mistake, values, _gaps(values, [0.0] * len(values), drifts, precision)))
    return named


def _gaps(
    values: list[float], origin: list[float], drifts: list[float], precision: Precision
) -> list[float]:
    """How far another value must lie from each of these to be told apart."""
    unit = 0 if precision.significant else precision.unit(0)
    return [
        2 * drift + 2 * unit + 1.2 * RELATIVE_BAND * abs(value - start)
        for value, start, drift in zip(values, origin, drifts, strict=True)
    ]


def _apart(values: list[float], others: list[float], gaps: list[float]) -> bool:
    for value, other, gap in zip(values, others, gaps, strict=True):
        if not abs(value - other) <= gap:
            return True
    return False
