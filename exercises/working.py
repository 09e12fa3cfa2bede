"""Evaluating the chain: from the givens for the key, or from a student's own entries."""

from collections.abc import Collection, Iterable, Mapping
from typing import Literal

import numpy as np

from exercises.chain import Chain, Route, Step
from exercises.rounding import Array, Precision, Rounded, Value

Way = Literal["taught", "other", "nearest"]


class Working(dict[str, Value]):
    """The value of every step, worked out when first read from those that are known."""

    def __init__(self, chain: Chain, known: Mapping[str, Value], way: Way = "taught") -> None:
        super().__init__(known)
        self.chain, self.way = chain, way

    def __missing__(self, step_id: str) -> Value:
        value = self[step_id] = self.worked(step_id)
        return value

    def worked(self, step_id: str) -> Value:
        """The step's rule on its inputs, even where its own value is known."""
        step = self.chain.steps[step_id]
        index = step.nearest if self.way == "nearest" else 0 if self.way == "taught" else -1
        return step.routes[index](self)

    def replayed(self, path: Iterable[tuple[str, Route]]) -> Value:
        """Where these routes end up, leaving this working as it was."""
        changed: dict[str, Value] = {}
        for step_id, route in path:
            inputs = [changed[read] if read in changed else self[read] for read in route.inputs]
            changed[step_id] = route.compute(*inputs)
        return changed[step_id]


class KeyWorking(Working):
    """Exact values, each with the drift of whichever honest route drifts most."""

    def __init__(
        self,
        chain: Chain,
        givens: Mapping[str, Array],
        precision: Precision,
        asked: Collection[str] = (),
    ) -> None:
        known = {name: Rounded.given(value, precision) for name, value in givens.items()}
        super().__init__(chain, known)
        self.precision, self.asked = precision, asked

    def worked(self, step_id: str) -> Rounded:
        known: Rounded = self[step_id]
        return known

    def __missing__(self, step_id: str) -> Rounded:
        step = self.chain.steps[step_id]
        key: Rounded = step.routes[step.nearest](self)
        for index in range(len(step.routes)):
            if index != step.nearest:
                key = Rounded(key.value, self._widened(key, step, index), self.precision)
        self[step_id] = key
        return key

    def _widened(self, key: Rounded, step: Step, index: int) -> Value:
        route = step.routes[index]
        if not step.rules[index].detour:
            drift = route(self).drift
        elif all(read in self.asked for read in route.inputs):
            # The drift that its inputs share cancels; only their own rounding is new.
            fresh = {read: Rounded.given(self[read].value, self.precision) for read in route.inputs}
            drift = key.drift + route(fresh).drift
        else:
            return key.drift
        # Nobody takes a route that rounding ruins, such as log(1 − a) when a reads 1.0000.
        workable = drift <= self.precision.ruinous_drift(key.value)
        return np.where(workable, np.maximum(key.drift, drift), key.drift)


def exact_values(chain: Chain, givens: Mapping[str, Array]) -> dict[str, Array]:
    """Every step of the chain, computed in full."""
    working = Working(chain, givens, "nearest")
    with np.errstate(all="ignore"):
        return {step_id: working[step_id] for step_id in (*givens, *chain.steps)}
