"""What an author wants to know of a template: how many variants it has, and what they hide."""

from dataclasses import dataclass, replace

import numpy as np

from exercises.hinting import hints
from exercises.mistakes import MISTAKES
from exercises.solutions import worked_solution
from exercises.swaps import swaps_for
from exercises.template import Template
from exercises.variants import generate
from exercises.vetting import standard_for

_SAMPLES = 4


@dataclass(frozen=True)
class Survey:
    variants: int  # an estimate: all possible draws, times the share of trials that passed
    detected: tuple[str, ...]  # in every variant tried
    sometimes: tuple[str, ...]
    hidden: tuple[str, ...]  # a student could make these here, and no variant would name them


def survey(template: Template) -> Survey:
    """Also makes variants, hints and solutions, so that any error in the template is raised."""
    variants, detections = 0, []
    possible: set[str] = set()
    for recipe in template.recipes:
        with np.errstate(all="ignore"):
            standard = standard_for(recipe)
        passing = sum(trial.draw.possibilities for trial in standard.passed)
        variants += max(1, passing // standard.draws)
        for seed in range(_SAMPLES):
            problem = generate(replace(template, recipes=(recipe,)), seed)
            detections.append(set(problem.detects))
        worked_solution(problem)
        for blank in problem.blanks:
            hints(problem, blank.id)
            if blank.step and blank.key:
                swaps = swaps_for(problem.chain, blank.step, problem.asked_steps)
                possible.update(swap.mistake for swap in swaps)
    always, ever = set.intersection(*detections), set.union(*detections)
    groups = (always, ever - always, possible - ever)
    return Survey(variants, *(tuple(m for m in MISTAKES if m in group) for group in groups))
