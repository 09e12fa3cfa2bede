"""The ways in which one mistake can reach a step: the chain with one rule swapped."""

from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from exercises.chain import Chain, Route, Step
from exercises.mistakes import MISTAKES
from exercises.mistakes.definition import Wrong
from exercises.network import Shape
from exercises.working import Working


class Swap(NamedTuple):
    mistake: str
    way: tuple[int, tuple[str, ...]]  # which of its wrong rules, and at which steps
    path: tuple[tuple[str, Route], ...]  # what to work out again, in order


@lru_cache(maxsize=4096)
def swaps_for(chain: Chain, target: str, known: frozenset[str]) -> tuple[Swap, ...]:
    """Each mistake between the known steps and the target, made once or at every chance."""
    steps = chain.leading_to(target, known)
    found = []
    for mistake in MISTAKES.values():
        for index, wrong in enumerate(mistake.rules):
            routes = dict(_wrong_routes(chain, steps, wrong))
            choices: list[tuple[str, ...]] = [(site,) for site in routes]
            if len(routes) > 1:
                choices.append(tuple(routes))
            for sites in choices:
                path = _path(steps, {site: routes[site] for site in sites})
                if _shape_after(chain, path) in _typeable(chain.shape(target), len(path)):
                    found.append(Swap(mistake.id, (index, sites), path))
    return tuple(found)


def _typeable(shape: Shape, length: int) -> Collection[Shape]:
    """A true matrix can be handed in transposed, but cannot be carried on that way."""
    return (shape, (shape[1], shape[0])) if min(shape) > 1 and length == 1 else (shape,)


def _wrong_routes(chain: Chain, steps: list[Step], wrong: Wrong) -> Iterator[tuple[str, Route]]:
    for step in steps:
        if step.rules[0].name in wrong.replaces.split() and wrong.when(step.place):
            route = chain.bind(wrong.compute, step.place)
            shapes = _typeable(chain.shape(step.id), 1 if step is steps[-1] else 2)
            possible = route and _shape_after(chain, ((step.id, route),)) in shapes
            if route and possible and _ever_differs(chain, route, step.routes[0]):
                yield step.id, route


def _ever_differs(chain: Chain, wrong: Route, right: Route) -> bool:
    """False where the shapes make the two rules one, as Wᵀ is W for a single weight."""
    rng = np.random.default_rng(0)
    for _ in range(20):
        values = {read: rng.normal(size=chain.shape(read)) for read in wrong.inputs + right.inputs}
        with np.errstate(all="ignore"):
            if not np.array_equal(wrong(values), right(values)):
                return True
    return False


def _path(steps: list[Step], swapped: Mapping[str, Route]) -> tuple[tuple[str, Route], ...]:
    path: dict[str, Route] = {}
    for step in steps:
        if step.id in swapped or any(read in path for read in step.routes[0].inputs):
            path[step.id] = swapped.get(step.id, step.routes[0])
    return tuple(path.items())


def _shape_after(chain: Chain, path: tuple[tuple[str, Route], ...]) -> Shape | None:
    """None where the shapes rule the mistake out, as for Wδ when W is not square."""
    stand_ins = {read: np.ones(chain.shape(read)) for _, route in path for read in route.inputs}
    try:
        with np.errstate(all="ignore"):
            rows, columns = Working(chain, stand_ins).replayed(path).shape
    except (ValueError, IndexError):
        return None
    return rows, columns
