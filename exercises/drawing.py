"""Drawing a recipe's numbers until its own conditions hold."""

import math
from functools import cached_property
from random import Random

import numpy as np

from exercises.chain import Chain, chain_for
from exercises.keys import Key, key_for
from exercises.network import MAX_UNITS, TemplateError, is_step
from exercises.questions import Question
from exercises.rounding import Array
from exercises.sources import MAX_MAGNITUDE, count_of
from exercises.template import Recipe
from exercises.working import KeyWorking, Working


class Unfit(Exception):
    """These numbers do not make the recipe's case. Others may."""


class Draw:
    """One set of numbers for a recipe, and the scope in which its expressions are read."""

    def __init__(self, recipe: Recipe, rng: Random) -> None:
        self.recipe = recipe
        self.values: dict[str, Array] = {}
        self.givens: dict[str, Array] = {}
        self._working: Working | None = None
        for name, source in recipe.values.items():
            self.values[name] = source.draw(rng, self)
        for step_id, source in recipe.givens.items():
            given = source.draw(rng, self)
            if not np.abs(given).max() <= MAX_MAGNITUDE:
                raise Unfit(f"givens.{step_id} is too large or not a number")
            self.givens[step_id] = given
            self._working = None
        for condition in recipe.conditions:
            if not condition.holds(self):
                raise Unfit(f"require: '{condition.source}' does not hold")
        self._check_targets()
        for question in (*recipe.questions, recipe.forecast):
            if question and question.offers:
                self.right_offer(question)

    @property
    def working(self) -> Working:
        if self._working is None:
            chain = chain_for(self.recipe.network, self.givens)
            self._working = Working(chain, self.givens, "nearest")
        return self._working

    @property
    def chain(self) -> Chain:
        return self.working.chain

    def value(self, name: str) -> Array:
        known = self.values.get(name, self.givens.get(name))
        if known is not None:
            return known
        if not is_step(name) or name not in self.chain:
            raise ValueError(f"'{name}' is not a value or a step that is known at this point")
        worked: Array = self.working[name]
        return worked

    def nudged_loss(self, step_id: str, row: int, column: int, change: float) -> Array:
        moved = self.value(step_id).copy()
        if not (1 <= row <= moved.shape[0] and 1 <= column <= moved.shape[1]):
            raise ValueError(f"{step_id} has no entry [{row}, {column}]")
        moved[row - 1, column - 1] += change
        self.value("loss")
        loss: Array = Working(self.chain, {**self.givens, step_id: moved}, "nearest")["loss"]
        return loss

    def right_offer(self, question: Question) -> int:
        offers = enumerate(question.offers)
        right = [at for at, offer in offers if offer.right_when and offer.right_when.holds(self)]
        if len(right) != 1:
            raise Unfit(f"{question.key}: {len(right)} options are right, and exactly one must be")
        return right[0]

    def entry(self, question: Question) -> tuple[int, int] | None:
        if not question.entry or not question.step:
            return None
        rows, columns = self.chain.shape(question.step)
        row, column = question.entry
        return count_of(row, self, rows) - 1, count_of(column, self, columns) - 1

    @cached_property
    def units(self) -> tuple[int, ...]:
        stated = tuple(count_of(size, self, MAX_UNITS) for size in self.recipe.sizes)
        found = self.chain.sizes.units
        if any(units not in (0, size) for units, size in zip(found, stated, strict=False)):
            raise TemplateError("sizes disagrees with the shapes of the givens.")
        return stated or found

    @cached_property
    def asked_steps(self) -> frozenset[str]:
        """Steps that the student sees whole, and so can carry forward."""
        questions = self.recipe.questions
        return frozenset(q.step for q in questions if q.kind == "step" and q.step and not q.entry)

    @cached_property
    def rounded(self) -> KeyWorking:
        return KeyWorking(self.chain, self.givens, self.recipe.precision, self.asked_steps)

    def key(self, step_id: str, where: str, entry: tuple[int, int] | None = None) -> Key:
        self.chain.require(step_id, where)
        key = key_for(self.rounded, step_id, entry)
        if not np.isfinite(key.value + key.margin).all():
            raise Unfit(f"{where}: {step_id} is not a finite number")
        precision, worked = self.recipe.precision, self.rounded[step_id]
        if self.recipe.drawn and worked.drift.max() > precision.ruinous_drift(
            abs(worked.value).max()
        ):
            raise Unfit(f"{where}: {step_id} needs more than {precision} to be marked fairly")
        return key

    @property
    def possibilities(self) -> int:
        """How many draws of these shapes there are, before any condition."""
        sources = {**self.recipe.values, **self.recipe.givens}
        drawn = {**self.values, **self.givens}
        return math.prod(
            source.choices ** (drawn[name].size if source.per_entry else 1)
            * (drawn[name].size if source.one_hot else 1)
            for name, source in sources.items()
        )

    def _check_targets(self) -> None:
        network = self.recipe.network
        targets = self.givens.get("y")
        softmax = (network.activations[-1], network.loss) == ("softmax", "cross_entropy")
        if softmax and targets is not None and np.abs(targets.sum(axis=0) - 1).max() > 1e-9:
            raise Unfit("givens.y must sum to 1 for softmax under cross-entropy")
