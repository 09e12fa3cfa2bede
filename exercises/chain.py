"""The chain of steps that a network and its givens define."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial

from exercises.functions import ACTIVATIONS, LOSSES
from exercises.network import Network, Shape, StepName, TemplateError, sizes_from, step_name
from exercises.rounding import Array, Value
from exercises.rules import RULES, Place, Rule


@dataclass(frozen=True, slots=True, eq=False)
class Route:
    """A rule, right or wrong, tied to the steps that it reads."""

    compute: Callable[..., Value]
    inputs: tuple[str, ...]
    parameters: tuple[str, ...]

    def __call__(self, values: Mapping[str, Value]) -> Value:
        return self.compute(*[values[step_id] for step_id in self.inputs])


@dataclass(frozen=True, slots=True, eq=False)
class Step:
    """A step that the chain works out. Its first rule is the one taught."""

    id: str
    place: Place
    rules: tuple[Rule, ...]
    routes: tuple[Route, ...]
    nearest: int  # the route closest to the givens, which sets the key


class Chain:
    """Every step that can be worked out from the givens, in the order of working."""

    def __init__(self, network: Network, shapes: Mapping[str, Shape]) -> None:
        self.network = network
        self.given = dict(shapes)
        self.sizes = sizes_from(network.depth, shapes)
        self.steps: dict[str, Step] = {}
        self._distance = dict.fromkeys(shapes, 0)
        self._forward("", network.loss)
        self._backward("", network.loss)
        self._update()
        self._forward("new", network.loss)
        for case, loss in network.cases:
            self._forward(case, loss or network.loss)
            self._backward(case, loss or network.loss)
        self._add(StepName("slope"), "slope", self._place(network.depth, "", network.loss))

    def __contains__(self, step_id: str) -> bool:
        return step_id in self._distance

    def shape(self, step_id: str) -> Shape:
        return self.sizes.of(step_name(step_id))

    def bind(self, compute: Callable[..., Value], place: Place) -> Route | None:
        """Tie a rule to the steps that it names, if the chain has them all."""
        constants = {
            "f": ACTIVATIONS.get(place.activation),
            "L": LOSSES.get(place.loss or ""),
            "m": place.examples,
        }
        inputs: list[tuple[str, str]] = []
        fixed = {}
        for name, optional in _parameters(compute):
            if name in constants:
                fixed[name] = constants[name]
            elif name == "weights":
                inputs += [(name, f"W{layer + 1}") for layer in range(self.network.depth)]
            elif not optional or place.step_for(name) in self:
                inputs.append((name, place.step_for(name)))
        step_ids = tuple(self._in_case(step_id, place.case) for _, step_id in inputs)
        if None in fixed.values() or not all(step_id in self for step_id in step_ids):
            return None
        return Route(partial(compute, **fixed), step_ids, tuple(name for name, _ in inputs))

    def leading_to(
        self,
        step_id: str,
        known: frozenset[str] = frozenset(),
        swapped: Mapping[str, Route] | None = None,
    ) -> list[Step]:
        """The steps to work out, in order, to get from what is known to this one."""
        needed, found = {step_id}, []
        for step in reversed(self.steps.values()):
            if step.id in needed:
                route = (swapped or {}).get(step.id, step.routes[0])
                needed.update(read for read in route.inputs if read not in known)
                found.append(step)
        return found[::-1]

    def require(self, step_id: str, key: str) -> None:
        """Refuse a step that cannot be worked out, and say what is missing."""
        if step_id in self.steps:
            return
        if step_id in self.given:
            raise TemplateError(f"{key}: '{step_id}' is given, so there is nothing to work out.")
        name = step_name(step_id, key)
        if name.layer > self.network.depth:
            raise TemplateError(f"{key}: there is no layer {name.layer}, so no '{step_id}'.")
        if name.kind == "gate" and self.network.activations[name.layer - 1] == "softmax":
            raise TemplateError(f"{key}: a softmax layer has no gate, so no '{step_id}'.")
        wanted = ["x", *(f"W{layer + 1}" for layer in range(self.network.depth)), "y"]
        wanted += ["eta"] * (name.case == "new")
        missing = [given for given in wanted if given not in self]
        missing += ["`loss`"] * (self.network.loss is None)
        advice = f" The template has no {', '.join(missing)}." if missing else ""
        raise TemplateError(f"{key}: '{step_id}' cannot be worked out from the givens.{advice}")

    def _in_case(self, step_id: str, case: str) -> str:
        return f"{step_id}_{case}" if f"{step_id}_{case}" in self else step_id

    def _place(self, layer: int, case: str, loss: str | None) -> Place:
        return Place(
            layer=layer,
            output=layer == self.network.depth,
            activation=self.network.activations[layer - 1],
            loss=loss,
            units=self.sizes.units[layer],
            examples=self.sizes.examples,
            biased=f"b{layer}" in self,
            penalised="decay" in self,
            case=case,
        )

    def _forward(self, case: str, loss: str | None) -> None:
        for layer in range(1, self.network.depth + 1):
            place = self._place(layer, case, loss)
            for kind in ("z", "a"):
                self._add(StepName(kind, layer, case=case), kind, place)
        self._add(StepName("penalty", case=case), "penalty", place)
        self._add_total(StepName("loss", case=case), place)

    def _backward(self, case: str, loss: str | None) -> None:
        for layer in range(self.network.depth, 0, -1):
            place = self._place(layer, case, loss)
            for kind in ("da", "gate", "delta"):
                self._add(StepName(kind, layer, case=case), kind, place)
            for kind in ("dW", "db"):
                self._add_total(StepName(kind, layer, case=case), place)

    def _update(self) -> None:
        for layer in range(self.network.depth, 0, -1):
            for kind in ("W",) if self.network.hold_bias else ("W", "b"):
                place = self._place(layer, "", self.network.loss)
                self._add(StepName(kind, layer, case="new"), kind, place)

    def _add_total(self, name: StepName, place: Place) -> None:
        """A loss or a gradient: summed over the batch, then averaged, then penalised."""
        stages = [(name.kind, "sum" if place.examples > 1 else "data")]
        if place.examples > 1:
            stages.append(("mean", "data"))
        if place.penalised and name.kind != "db":
            stages.append((f"penalised_{name.kind}", ""))
        for rules, part in stages[:-1]:
            self._add(name._replace(part=part), rules, place)
            place = replace(place, previous=str(name._replace(part=part, case="")))
        self._add(name, stages[-1][0], place)

    def _add(self, name: StepName, kind: str, place: Place) -> None:
        step_id = str(name)
        usable = [] if step_id in self else list(self._usable(kind, place))
        if not usable:
            return
        reads_loss = place.output and kind in ("loss", "da", "delta")
        differs = (reads_loss and place.loss != self.network.loss) or any(
            step_name(read).case == place.case for _, route in usable for read in route.inputs
        )
        if place.case and not differs:
            return
        distances = [max(self._distance[read] for read in route.inputs) for _, route in usable]
        # Where the taught rule reads only givens, such as a cached a, no other route is open.
        rules, routes = zip(*(usable if distances[0] else usable[:1]), strict=True)
        self.steps[step_id] = Step(step_id, place, rules, routes, distances.index(min(distances)))
        self._distance[step_id] = min(distances) + 1

    def _usable(self, kind: str, place: Place) -> Iterator[tuple[Rule, Route]]:
        for rule in RULES[kind]:
            if rule.when(place) and (route := self.bind(rule.compute, place)):
                yield rule, route


@cache
def _parameters(compute: Callable[..., Value]) -> tuple[tuple[str, bool], ...]:
    """Each parameter's name, and whether the rule can do without it."""
    parameters = inspect.signature(compute).parameters.values()
    return tuple((each.name, each.default is not each.empty) for each in parameters)


def chain_for(network: Network, givens: Mapping[str, Array]) -> Chain:
    return _chain(network, tuple(sorted((name, given.shape) for name, given in givens.items())))


@lru_cache(maxsize=512)
def _chain(network: Network, shapes: tuple[tuple[str, Shape], ...]) -> Chain:
    return Chain(network, dict(shapes))
