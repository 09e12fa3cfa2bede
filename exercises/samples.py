"""Made-up numbers for a network: for hints' worked examples, and for comparing formulas."""

from collections.abc import Collection
from functools import lru_cache
from random import Random

import numpy as np

from exercises.chain import Chain, chain_for
from exercises.functions import ACTIVATIONS, softmax
from exercises.network import Network, Shape, step_name
from exercises.rounding import Array
from exercises.swaps import swaps_for
from exercises.working import Working

_RATES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.25, 0.05, 0.15)


def friendly_givens(chain: Chain, rng: Random, avoid: Collection[float]) -> dict[str, Array]:
    """Other givens of the same shapes, easy to work by hand, with none of the avoided sizes."""
    pool = [n / 10 for n in range(2, 16) if n != 10 and n / 10 not in avoid]
    pool = pool if len(pool) > 2 else [n / 100 for n in range(25, 150, 10)]
    rates = [rate for rate in _RATES if rate not in avoid] or [0.35]

    def numbers(shape: Shape) -> Array:
        return np.reshape(
            [rng.choice(pool) * rng.choice((1, -1)) for _ in np.ndindex(shape)], shape
        )

    def given(step_id: str, shape: Shape) -> Array:
        name = step_name(step_id)
        activation = chain.network.activations[name.layer - 1]
        if name.kind in ("eta", "decay", "epsilon", "loss", "penalty"):
            return np.array([[rng.choice(rates)]])
        if name.kind == "y":
            scores = numbers(shape) + np.arange(shape[0])[:, None] / 100
            true = scores == scores.max(axis=0) if activation == "softmax" else scores > 0
            return np.array(true, dtype=float)
        if name.kind not in ("a", "gate"):
            return numbers(shape)
        if activation == "softmax":
            return np.array(softmax(numbers(shape)).round(4))
        f = ACTIVATIONS[activation]
        return np.array((f.apply if name.kind == "a" else f.slope)(numbers(shape)).round(2))

    givens = {step_id: given(step_id, shape) for step_id, shape in chain.given.items()}
    for step_id in ("plus", "minus"):  # a finite difference's two sides must lie ε apart
        for nudged in (name for name in givens if step_name(name).case == step_id):
            base = nudged.removesuffix(f"_{step_id}")
            if base in givens and "epsilon" in givens:
                givens[nudged] = givens[base].copy()
                givens[nudged][0, 0] += givens["epsilon"][0, 0] * (1 if step_id == "plus" else -1)
    return givens


@lru_cache(maxsize=128)
def sample_networks(
    network: Network, units: tuple[int, ...], count: int
) -> tuple[Chain, tuple[dict[str, Array], ...]]:
    """Fixed whole networks of these sizes, with values spread over their domains."""
    rng = np.random.default_rng(0)

    def sample() -> dict[str, Array]:
        givens = {
            "x": rng.uniform(-2, 2, (units[0], 1)),
            "y": rng.uniform(0.05, 0.95, (units[-1], 1)),
            "eta": rng.uniform(0.1, 0.9, (1, 1)),
        }
        for layer in range(1, len(units)):
            givens[f"W{layer}"] = rng.uniform(-1.5, 1.5, (units[layer], units[layer - 1]))
            givens[f"b{layer}"] = rng.uniform(-2, 2, (units[layer], 1))
        return givens

    samples = tuple(sample() for _ in range(count))
    return chain_for(network, samples[0]), samples


def square_units(network: Network, matrix: bool) -> tuple[int, ...]:
    """Sizes at which every wrong product is legal, so that its value can be recognised."""
    return (3 if matrix else 1,) * (network.depth + 1)


@lru_cache(maxsize=256)
def formula_mistakes(
    network: Network, matrix: bool, step_id: str, known: frozenset[str]
) -> frozenset[str]:
    """The mistakes that give this step a formula of their own."""
    chain, samples = sample_networks(network, square_units(network, matrix), 4)
    workings = [Working(chain, givens) for givens in samples]
    seen = [np.array([working[step_id] for working in workings])]
    mistakes = set()
    for swap in swaps_for(chain, step_id, known):
        values = np.array([working.replayed(swap.path) for working in workings])
        if not any(np.allclose(values, other) for other in seen):
            mistakes.add(swap.mistake)
            seen.append(values)
    return frozenset(mistakes)
