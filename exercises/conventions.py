"""The conventions that a problem states, chosen by what it asks."""

from collections.abc import Iterator, Sequence

from exercises.chain import Chain
from exercises.functions import ACTIVATIONS, LOSSES
from exercises.network import Network, step_name
from exercises.notation import joined
from exercises.problem import Blank
from exercises.rounding import Precision
from exercises.symbolic import tex

_KINKS = {"relu": "0", "leaky_relu": "0.1"}


def conventions(
    chain: Chain, units: tuple[int, ...], blanks: Sequence[Blank], precision: Precision
) -> Iterator[str]:
    network = chain.network
    asked = [blank.step for blank in blanks if blank.step]
    # Where no step is asked for, the questions may be about any of them.
    worked = {s.id for step in asked for s in chain.leading_to(step)} if asked else {*chain.steps}
    kinds = {step_name(step).kind for step in (*asked, *worked)}
    if max(units) > 1:
        weighted = not chain.given or any(step_name(given).kind == "W" for given in chain.given)
        yield f"Vectors are columns{', and $W$ is outputs × inputs' if weighted else ''}."
    if kinds & {"a", "gate", "delta"}:
        yield from _activations(network)
    if network.loss:
        yield f"The loss is {loss_definition(network.loss, units[-1])}."
    for case, loss in network.cases:
        if loss:
            yield f"In the case “{case}” the loss is {loss_definition(loss, units[-1])}."
    if chain.sizes.examples > 1:
        yield (
            "Each column is one example. The batch's loss is the mean of the examples' losses, "
            r"and a column of $\delta$ is the slope of that example's own loss."
        )
    if "decay" in chain:
        yield r"The loss also has the penalty $P = \frac{\lambda}{2} \sum w^2$, over weights only."
    layers = range(1, network.depth + 1)
    bare = [str(at) for at in layers if f"z{at}" in worked and f"b{at}" not in chain]
    if bare:
        biased = any(f"b{at}" in chain for at in layers)
        yield f"There is no bias in {_layers(bare)}." if biased else "There are no biases."
    if "delta" in kinds or not kinds or any(step.startswith("delta") for step in chain.given):
        yield r"The error signal is $\delta = \partial L/\partial z$."
    if "gate" in kinds:
        yield "The gate is the activation's slope, $f'(z)$."
    if any(step_name(step).case == "new" for step in asked):
        held = " The bias is held fixed." if network.hold_bias else ""
        yield rf"An update is one step of gradient descent at the learning rate $\eta$.{held}"
    if any(blank.step and blank.key for blank in blanks):
        yield f"Keep at least {precision} at every step."


def _layers(numbers: Sequence[str]) -> str:
    return f"layer{'s' * (len(numbers) > 1)} {joined(numbers)}"


def _activations(network: Network) -> Iterator[str]:
    for name in dict.fromkeys(network.activations):
        numbers = [str(at) for at, each in enumerate(network.activations, 1) if each == name]
        everywhere = len(numbers) == network.depth
        where = "The activation" if everywhere else f"The activation of {_layers(numbers)}"
        yield f"{where} is {activation_definition(name)}."


def activation_definition(name: str) -> str:
    if name == "softmax":
        return r"softmax, $a_i = e^{z_i} / \sum_j e^{z_j}$"
    f = ACTIVATIONS[name]
    if name in _KINKS:
        below = "0" if name == "relu" else f"{_KINKS[name]}z"
        return rf"{f.title}, $f(z) = \max(z, {below})$, with $f'(0) = {_KINKS[name]}$"
    named = f"{f.symbol}(z) = " if f.curved else ""
    return f"{f.title}, $f(z) = {named}{tex(f.expression.rewrite('exp'))}$"


def loss_definition(name: str, outputs: int) -> str:
    loss = LOSSES[name]
    natural = ", with the natural logarithm" if loss.logarithmic else ""
    return f"{loss.title}, $L = {loss.definition(outputs)}${natural}"
