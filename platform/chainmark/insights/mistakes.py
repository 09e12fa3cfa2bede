"""Which mistakes a class makes. Everything here counts students, never sheets."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

import exercises
from chainmark.insights.trials import MISTAKES, Column, Mask, Trials, grouped, share

# A share of fewer students than this is ranked last, unless they are half of those at work.
FEW = 10
_Z = 1.96


@dataclass(frozen=True)
class Tally:
    """How many students made a mistake, of those whose variants could detect it."""

    made: int
    exposed: int

    @property
    def share(self) -> float | None:
        return share(self.made, self.exposed)

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the share."""
        made, n = self.made, self.exposed
        if not n:
            return 0.0, 1.0
        centre, spread = made + _Z**2 / 2, _Z * math.sqrt(made * (n - made) / n + _Z**2 / 4)
        return max(0.0, (centre - spread) / (n + _Z**2)), min(1.0, (centre + spread) / (n + _Z**2))


@dataclass(frozen=True)
class Ranked(Tally):
    mistake: exercises.Mistake
    few: bool


def is_few(students: int, at_work: int) -> bool:
    return students < min(FEW, at_work / 2)


def ranking(trials: Trials) -> list[Ranked]:
    """The mistakes that anyone made, by the least share that the evidence supports."""
    _, made, exposed = _by_key(trials, trials["student"])
    at_work = len(made)
    counts = zip(MISTAKES.ids, made.sum(axis=0).tolist(), exposed.sum(axis=0).tolist(), strict=True)
    ranked = [
        Ranked(k, n, exercises.MISTAKES[id_], few=is_few(n, at_work)) for id_, k, n in counts if k
    ]
    return sorted(ranked, key=lambda row: (row.few, -row.interval[0]))


def tally(trials: Trials, mistake: str) -> Tally:
    exposed = trials.students_with(MISTAKES.has(trials["detects"], mistake))
    return Tally(int(makers(trials, mistake).sum()), int(exposed.sum()))


def makers(trials: Trials, mistake: str) -> Mask:
    return trials.students_with(MISTAKES.has(trials["made"], mistake))


def overcome(trials: Trials, mistake: str) -> Mask:
    """For each student: since last making it, they have solved a variant that would show it."""
    made, student = MISTAKES.has(trials["made"], mistake), trials["student"]
    last_made = np.zeros(trials.students)
    np.maximum.at(last_made, student[made], trials["erred"][made])
    clean = trials["solved"] & ~made & MISTAKES.has(trials["detects"], mistake)
    return trials.students_with(clean & (trials["ended"] > last_made[student])) & (last_made > 0)


def trends(trials: Trials, weeks: range) -> dict[str, list[Tally]]:
    """Each mistake's tally in each of these weeks."""
    size = max(trials.students, 1)
    keys, made, exposed = _by_key(trials, trials["week"] * size + trials["student"])
    edges = np.searchsorted(keys, np.arange(weeks.start, weeks.stop + 1) * size).tolist()
    sums = [
        (made[start:stop].sum(axis=0).tolist(), exposed[start:stop].sum(axis=0).tolist())
        for start, stop in pairwise(edges)
    ]
    return {id_: [Tally(k[at], n[at]) for k, n in sums] for id_, at in MISTAKES.index.items()}


def _by_key(trials: Trials, keys: Column) -> tuple[Column, Column, Column]:
    """For each distinct key, which mistakes its trials made and which they could detect."""
    distinct, order, starts = grouped(keys)
    made, exposed = (
        MISTAKES.unpack(np.bitwise_or.reduceat(trials[name].take(order, axis=0), starts))
        for name in ("made", "detects")
    )
    return distinct, made, exposed
