"""What work earns: the best score, with late credit, the cost of hints, and streaks."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

# Scores are means of thirds and sevenths, so full marks can fall a hair short of 1.
FULL_MARKS = 1 - 1e-9


class Attempt(NamedTuple):
    received_at: datetime
    score: float
    hints: int = 0

    def worth(self, hint_cost: float) -> float:
        return self.score * max(0.0, 1 - hint_cost * self.hints)


class Credit(NamedTuple):
    """Shares of the points, from 0 to 1: the best reached by the due time, and the best ever."""

    on_time: float = 0.0
    best: float = 0.0

    @property
    def late(self) -> bool:
        return self.best > self.on_time

    def share(self, late_rate: float) -> float:
        """Only the improvement is discounted, so working late can never lower a grade."""
        return self.on_time + late_rate * (self.best - self.on_time)


def best_credit(attempts: Iterable[Attempt], due: datetime, hint_cost: float = 0.0) -> Credit:
    on_time = best = 0.0
    for attempt in attempts:
        worth = attempt.worth(hint_cost)
        best = max(best, worth)
        if attempt.received_at <= due:
            on_time = max(on_time, worth)
    return Credit(on_time, best)


class Streak(NamedTuple):
    current: int = 0
    best: int = 0


def streak(first_tries: Iterable[Attempt], hint_cost: float = 0.0) -> Streak:
    """Runs of fresh variants that earned full marks on the first try."""
    current = best = 0
    for attempt in first_tries:
        current = current + 1 if attempt.worth(hint_cost) >= FULL_MARKS else 0
        best = max(best, current)
    return Streak(current, best)


def streak_credit(
    first_tries: Sequence[Attempt], goal: int, due: datetime, hint_cost: float = 0.0
) -> Credit:
    on_time = streak((a for a in first_tries if a.received_at <= due), hint_cost).best
    best = streak(first_tries, hint_cost).best
    return Credit(min(on_time, goal) / goal, min(best, goal) / goal)
