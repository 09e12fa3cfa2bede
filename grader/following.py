"""Following the student's own numbers down the chain, with the right rules and the wrong ones."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from exercises import Problem
from exercises.keys import CLEAR_OF_ZERO, Key, before_update, key_for, picked
from exercises.rounding import RELATIVE_BAND, Array, Rounded
from exercises.swaps import Swap, swaps_for
from exercises.working import Working
from grader.comparing import (
    Answer,
    is_rounding_of,
    mark_against_key,
    partly_right,
    slips,
    unshown_digits,
    within,
)
from grader.diagnosis import FOLLOWS, Finding
from grader.marks import Mark

_TOO_EARLY = "rounded-too-early"


class OwnWorking:
    """The chain with a student's entries as givens."""

    def __init__(self, problem: Problem, answers: Sequence[Answer]) -> None:
        self.problem, self.answers = problem, answers
        self.chain, self.precision = problem.chain, problem.precision
        self.carried = {
            answer.blank.step: answer
            for answer in answers
            if answer.blank.step and answer.blank.entry is None and answer.array is not None
        }
        self.known = frozenset(self.carried)
        self.accepted = {step for step, answer in self.carried.items() if answer.right}
        self.rounded_entries = {
            **{name: Rounded.given(v, self.precision) for name, v in problem.arrays.items()},
            **{step: self._as_meant(answer) for step, answer in self.carried.items()},
        }
        self.rounded = Working(self.chain, self.rounded_entries)

    @cached_property
    def plain(self) -> Working:
        return Working(self.chain, {name: v.value for name, v in self.rounded_entries.items()})

    def findings(self) -> dict[str, Finding]:
        """For each answer outside its band. Earlier steps first, since later ones read them."""
        order = {step_id: at for at, step_id in enumerate(self.chain.steps)}
        wrong = (answer for answer in self.answers if not answer.right)
        found = {}
        for answer in sorted(wrong, key=lambda answer: order.get(answer.blank.step or "", 0)):
            if step_id := answer.blank.step:
                found[answer.blank.id] = finding = self._finding(answer, step_id)
                if finding.fits == (_TOO_EARLY,) and self._sound_inputs(step_id):
                    self.accepted.add(step_id)
            else:
                found[answer.blank.id] = mark_against_key(answer, self.precision)
        return found

    def _finding(self, answer: Answer, step_id: str) -> Finding:
        if answer.array is None:
            fits = self._fitting_rules(answer.typed, answer, step_id)
            return Finding(Mark("incorrect"), (*fits, "wrong-shape"))
        accepted, blank = answer.in_band, answer.blank
        ways = list(self._followed(answer, step_id))
        for followed in ways if any(answer.entries) else ():
            close = within(answer.entries, followed.entries, followed.margin.ravel().tolist())
            if (np.abs(followed.value) <= CLEAR_OF_ZERO * followed.margin).all():
                if all(close):  # zeros are no evidence of a method, right or wrong
                    return Finding(partly_right(answer, accepted, self._advice(step_id)))
                close = [False] * len(close)
            right = [a or b for a, b in zip(answer.in_band, close, strict=True)]
            if all(right):
                return Finding(FOLLOWS, (_TOO_EARLY,) * self._sound_inputs(step_id))
            short = self._rounded_short(answer, step_id, followed)
            right = [a or b for a, b in zip(right, short, strict=True)]
            if all(right):
                return Finding(FOLLOWS, (_TOO_EARLY,))
            accepted = max(accepted, right, key=sum)
        mark = partly_right(answer, accepted, self._advice(step_id))
        if not any(answer.entries) and not self._sound_inputs(step_id):
            return Finding(mark)
        taught = ways[0].entries if ways else blank.key
        drifts = self._drifts(ways[0], step_id, answer) if ways else blank.band
        rows = zip(answer.entries, taught, drifts, accepted, strict=True)
        wrong = [(entry, value, drift) for entry, value, drift, right in rows if not right]
        # Where too few digits were typed to tell the right rule from a wrong one, blame neither.
        vague = all(abs(e - v) <= d + unshown_digits(e, self.precision) for e, v, d in wrong)
        rules = () if vague else self._fitting_rules(answer.array, answer, step_id)
        return Finding(mark, (*rules, *slips(wrong, self.precision)))

    def _followed(self, answer: Answer, step_id: str) -> Iterator[Key]:
        """What the right rule gives on the student's entries, by each route there is."""
        workings = [self.rounded]
        if any(len(step.routes) > 1 for step in self.chain.leading_to(step_id, self.known)):
            workings.append(Working(self.chain, self.rounded_entries, "other"))
        for working in workings:
            value, margin = key_for(working, step_id, answer.blank.entry)
            if np.isfinite(value).all():
                yield Key(value, np.fmin(margin, self.precision.ruinous_drift(value)))

    def _drifts(self, followed: Key, step_id: str, answer: Answer) -> list[float]:
        change = followed.value - np.reshape(self._origin(answer, step_id), followed.value.shape)
        drifts: list[float] = (followed.margin - RELATIVE_BAND * np.abs(change)).ravel().tolist()
        return drifts

    def _origin(self, answer: Answer, step_id: str) -> list[float]:
        """The weights before an update, and zeros for any other step."""
        old = before_update(self.rounded, step_id)
        if old is None:
            return [0.0] * len(answer.entries)
        origin: list[float] = picked(old.value, answer.blank.entry).ravel().tolist()
        return origin

    def _rounded_short(self, answer: Answer, step_id: str, followed: Key) -> list[bool]:
        origin = self._origin(answer, step_id)
        if answer.entries == origin:  # a weight left as it was is not a rounded update
            return [False] * len(origin)
        rows = zip(answer.entries, answer.blank.key, followed.entries, strict=True)
        return [
            is_rounding_of(entry, key) or is_rounding_of(entry, own) for entry, key, own in rows
        ]

    def _fitting_rules(self, typed: Array, answer: Answer, step_id: str) -> Iterator[str]:
        entries = typed.ravel().tolist()
        unshown = [unshown_digits(entry, self.precision) for entry in entries]
        for swap in swaps_for(self.chain, step_id, self.known):
            wrong = picked(self.plain.replayed(swap.path), answer.blank.entry)
            if wrong.shape != typed.shape:
                continue
            # Most swaps are far off, and are dismissed before their drift is worked out.
            rows = zip(entries, wrong.ravel().tolist(), strict=True)
            if all(
                math.isfinite(value)
                and abs(entry - value) <= 2 * self.precision.ruinous_drift(value)
                for entry, value in rows
            ) and self._fits(swap, typed, unshown, answer):
                yield swap.mistake

    def _fits(self, swap: Swap, typed: Array, unshown: list[float], answer: Answer) -> bool:
        """Only rounding may part the two: the 0.5% that marking allows would let chance in."""
        wrong: Rounded = picked(self.rounded.replayed(swap.path), answer.blank.entry)
        drift = np.fmin(wrong.drift, self.precision.ruinous_drift(wrong.value))
        return bool((np.abs(typed - wrong.value) <= drift + np.reshape(unshown, typed.shape)).all())

    def _sound_inputs(self, step_id: str) -> bool:
        """Whether every entry upstream of this step has the right method behind it."""
        steps = self.chain.leading_to(step_id)
        reads = {read for step in steps for route in step.routes for read in route.inputs}
        return reads & self.known <= self.accepted

    def _advice(self, step_id: str) -> str:
        return f"Not right yet. {self.chain.steps[step_id].rules[0].why}"

    def _as_meant(self, answer: Answer) -> Rounded:
        """An entry, and how far from it the number in the student's calculator may be."""
        assert answer.array is not None
        blank, drifts = answer.blank, []
        for entry, key, band in zip(answer.entries, blank.key, blank.band, strict=True):
            to_key = abs(entry - key) + max(0.0, band - RELATIVE_BAND * abs(key))
            drifts.append(min(unshown_digits(entry, self.precision), to_key))
        return Rounded(answer.array, np.reshape(drifts, answer.array.shape), self.precision)
