"""How a simulated student behaves: which habits they have, and how they retry."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from random import Random

from chainmark.insights.simulation.sheets import Faults
from exercises import Problem

# The share of a class that starts with each habit. They are invented, not observed.
HABITS = {
    "gate-dropped": 0.44,
    "transpose-dropped": 0.36,
    "error-reversed": 0.30,
    "extra-gate": 0.26,
    "gate-on-z": 0.20,
    "ascent": 0.16,
    "wrong-shape": 0.14,
    "bias-dropped": 0.11,
    "relu-always-open": 0.10,
    "input-dropped": 0.07,
    "sum-for-mean": 0.15,
}
# A rule that the catalogue lacks, so that the undiagnosed answers hold something to find.
UNCATALOGUED = ("dW1", 0.25)
_GUESSES = (0.14, 0.37, 0.44, 0.62, 0.77, 0.86, 1.2, 1.4, 1.7, 2.3, 3.3, 4.6)
_SLIPS = (-1, -1, -1, -1, 10, 10, *_GUESSES)
_MOST_ATTEMPTS = 7


@dataclass(frozen=True)
class Learner:
    """By default: keeps their habits, never slips, does all the work and corrects it at once."""

    # Each habit, and the week of the course in which it is gone.
    habits: Mapping[str, float]
    slips: float = 0  # the chance of one on a first attempt
    uncatalogued: bool = False
    learns: float = 1  # the chance that feedback mends a fault
    diligence: float = 1  # the chance of doing an assignment
    practises: int = 0  # problems a week

    def attempts(self, problem: Problem, week: float, rng: Random) -> Iterator[Faults]:
        """The faults of each sheet, until one has none or the student gives up."""
        habits = [h for h, until in self.habits.items() if week < until and h in problem.detects]
        steps = [blank.id for blank in problem.blanks if blank.step and any(blank.key)]
        slips = []
        if self.uncatalogued and UNCATALOGUED[0] in steps:
            slips = [UNCATALOGUED]
        elif steps and rng.random() < self.slips:
            slips = [(rng.choice(steps), rng.choice(_SLIPS))]
        for _ in range(_MOST_ATTEMPTS):
            yield Faults(frozenset(habits), tuple(slips))
            if not (habits or slips):
                return
            habits = [habit for habit in habits if rng.random() > self.learns]
            # Someone who cannot see what is wrong tries other numbers.
            slips = [(steps[-1], rng.choice(_GUESSES))] if habits and steps else []


def random_learner(rng: Random) -> Learner:
    struggles = rng.random() < 0.12
    return Learner(
        habits={
            habit: 1 + rng.expovariate(1 / (12 if struggles else 5))
            for habit, share in HABITS.items()
            if rng.random() < share
        },
        slips=rng.choice((0, 0, 0.05, 0.15)),
        uncatalogued=rng.random() < 0.14,
        learns=0.2 if struggles else 0.95,
        diligence=rng.choice((1, 1, 1, 0.9, 0.7)),
        practises=rng.choice((0, 0, 1, 2)),
    )
