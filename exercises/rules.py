"""The right rule for each kind of step.

A rule's parameters name what it reads at its own layer (see `Place.step_for`); `f`, `L` and `m`
are the activation, the loss and the batch size. In an equation `<W>` is that input's symbol.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from exercises.functions import ACTIVATIONS, LOSSES, log_softmax, softmax, softplus
from exercises.network import StepName
from exercises.rounding import Value
from exercises.symbolic import tex


@dataclass(frozen=True, slots=True)
class Place:
    """Where in the network a rule is applied."""

    layer: int
    output: bool
    activation: str
    loss: str | None
    units: int
    examples: int
    biased: bool
    penalised: bool
    case: str = ""
    previous: str = ""  # the step that a mean or a penalty is applied to

    @property
    def curved(self) -> bool:
        return self.activation != "softmax" and ACTIVATIONS[self.activation].curved

    @property
    def squared(self) -> bool:
        return self.loss is not None and not LOSSES[self.loss].logarithmic

    @property
    def logarithmic(self) -> bool:
        return self.loss is not None and LOSSES[self.loss].logarithmic

    @property
    def cancels(self) -> bool:
        """Whether the loss cancels the gate, leaving δ = a − y."""
        pairs = (("sigmoid", "binary_cross_entropy"), ("softmax", "cross_entropy"))
        return self.output and (self.activation, self.loss) in pairs

    def step_for(self, parameter: str) -> str:
        """`W_next` at layer 1 is `W2`, and `a_prev` is `x`."""
        if parameter == "previous":
            return self.previous
        if parameter in ("y", "eta", "decay", "epsilon", "penalty", "loss_plus", "loss_minus"):
            return parameter
        kind, _, neighbour = parameter.partition("_")
        layer = self.layer + {"": 0, "prev": -1, "next": 1}[neighbour]
        if (kind, layer) == ("a", 0):
            return "x"
        return str(StepName("da" if kind == "u" else kind, layer))


def anywhere(place: Place) -> bool:
    return True


@dataclass(frozen=True, slots=True)
class Rule:
    name: str  # what a mistake attaches to
    compute: Callable[..., Value]
    equation: str | Callable[[Place], str]
    why: str
    when: Callable[[Place], bool] = anywhere
    # A longer way round: it is followed through, but it does not set the key.
    detour: bool = False


def _loss_equation(place: Place) -> str:
    total = LOSSES[place.loss or ""].definition(place.units, a="<a>", y="<y>")
    return rf"\sum_{{\text{{examples}}}} \left[{total}\right]" if place.examples > 1 else total


def _loss_slope_equation(place: Place) -> str:
    loss = LOSSES[place.loss or ""]
    slope = tex(loss.derivative, a="<a>", y="<y>")
    return rf"\frac{{{slope}}}{{{place.units}}}" if loss.mean and place.units > 1 else slope


def _gate_equation(place: Place) -> str:
    return tex(ACTIVATIONS[place.activation].derivative_in_a, " ⊙ ", a="<a>")


def _gate_pieces(argument: str, place: Place) -> str:
    return tex(ACTIVATIONS[place.activation].derivative, z=argument)


def _through_gate(name: str, when: Callable[[Place], bool]) -> Rule:
    why = "The chain rule carries the error from a back to z, through each unit's own gate."
    return Rule("delta", lambda u, gate: u * gate, "<u> ⊙ <gate>", f"{name}. {why}", when, True)


_LOSS_WHY = (
    "The loss is the one number that training lowers. It is where the target first comes in."
)
_GATE_WHY = (
    "The gate is the activation's slope at z. It says how much of a small change in z gets "
    "through to a, and so how much of the error gets back."
)
_UPDATE_WHY = (
    "The gradient points uphill, so descent steps the other way. The learning rate sets the "
    "length of the step."
)

# For each kind of step, the rules that can apply. The first that does is the one taught.
RULES: dict[str, tuple[Rule, ...]] = {
    "z": (
        Rule(
            "z",
            lambda W, a_prev, b=0: W @ a_prev + b,
            lambda place: r"<W>\,<a_prev>" + (" + <b>" if place.biased else ""),
            "Each unit multiplies its inputs by their weights, sums them, and adds its bias if it "
            "has one.",
        ),
    ),
    "a": (
        Rule(
            "a",
            lambda z, f: f.apply(z),
            lambda place: f"{ACTIVATIONS[place.activation].symbol}(<z>)",
            "The activation turns each unit's z into what the unit passes on.",
            when=lambda place: place.activation != "softmax",
        ),
        Rule(
            "softmax",
            lambda z: softmax(z),
            r"\frac{\exp(<z>)}{\sum_j \exp(<z>_j)}",
            "Exponentials make every score positive, and dividing by their sum makes them "
            "probabilities.",
            when=lambda place: place.activation == "softmax",
        ),
    ),
    "loss": (
        Rule("loss", lambda a, y, L: L.total(a, y), _loss_equation, _LOSS_WHY),
        # From z the logarithms keep their digits when a is almost 0 or 1.
        Rule(
            "loss",
            lambda z, y: (y * softplus(-z) + (1 - y) * softplus(z)).sum(keepdims=True),
            _loss_equation,
            _LOSS_WHY,
            when=lambda place: place.cancels and place.activation == "sigmoid",
        ),
        Rule(
            "loss",
            lambda z, y: -(y * log_softmax(z)).sum(keepdims=True),
            _loss_equation,
            _LOSS_WHY,
            when=lambda place: place.cancels and place.activation == "softmax",
        ),
    ),
    "da": (
        Rule(
            "output_u",
            lambda a, y, L: L.slope(a, y),
            _loss_slope_equation,
            "The way back starts at the loss: how does it change when the output rises a little?",
            when=lambda place: place.output,
        ),
        Rule(
            "hidden_u",
            lambda W_next, delta_next: W_next.T @ delta_next,
            r"<W_next>^{\top} <delta_next>",
            "BP2, first half. Each δ above comes back along its connection, times that "
            "connection's weight. Where several reach one unit, they add up.",
        ),
    ),
    "gate": (
        Rule(
            "gate",
            lambda a, f: f.slope_from_a(a),
            _gate_equation,
            _GATE_WHY,
            when=lambda place: place.curved,
        ),
        Rule("gate", lambda z, f: f.slope(z), partial(_gate_pieces, "<z>"), _GATE_WHY),
        # A ramp's output has the sign of its z, so a cached a is enough.
        Rule(
            "gate",
            lambda a, f: f.slope(a),
            partial(_gate_pieces, "<a>"),
            _GATE_WHY,
            when=lambda place: not place.curved,
            detour=True,
        ),
        Rule("gate", lambda u: u**0, "1", _GATE_WHY, lambda p: p.activation == "linear", True),
    ),
    "delta": (
        Rule(
            "shortcut",
            lambda a, y: a - y,
            "<a> - <y>",
            "BP1. The slope of cross-entropy cancels the slope of this activation exactly, so "
            "no gate is left.",
            when=lambda place: place.cancels,
        ),
        _through_gate("BP1", lambda place: place.output),
        _through_gate("BP2, second half", lambda place: not place.output),
        Rule(
            "softmax_delta",
            lambda u, a: a * (u - (a * u).sum(axis=0, keepdims=True)),
            r"<a> ⊙ \left(<u> - <a>^{\top} <u>\right)",
            "Raising one score lowers every other probability, so each δ collects the slopes of "
            "all the outputs.",
            when=lambda place: place.activation == "softmax" and not place.cancels,
        ),
    ),
    "dW": (
        Rule(
            "dW",
            lambda delta, a_prev: delta @ a_prev.T,
            r"<delta>\,<a_prev>^{\top}",
            "BP3. A weight moves z in proportion to the value that it multiplies, so its gradient "
            "is its unit's δ times that value.",
        ),
    ),
    "db": (
        Rule(
            "db",
            lambda delta: delta.sum(axis=1, keepdims=True),
            lambda place: r"\sum_{\text{examples}} <delta>" if place.examples > 1 else "<delta>",
            "BP4. A bias is added straight to z, like a weight on an input that is always 1.",
        ),
    ),
    "W": (
        Rule("W_new", lambda W, eta, dW: W - eta * dW, r"<W> - <eta>\,<dW>", _UPDATE_WHY),
        # Many multiply η by δ first, and the input then magnifies that product's rounding.
        Rule(
            "W_new",
            lambda W, eta, delta, a_prev: W - (eta * delta) @ a_prev.T,
            r"<W> - <eta>\,<delta>\,<a_prev>^{\top}",
            _UPDATE_WHY,
            when=lambda place: place.examples == 1 and not place.penalised,
        ),
    ),
    "b": (Rule("b_new", lambda b, eta, db: b - eta * db, r"<b> - <eta>\,<db>", _UPDATE_WHY),),
    "mean": (
        Rule(
            "mean",
            lambda previous, m: previous / m,
            lambda place: rf"\frac{{1}}{{{place.examples}}}\,<previous>",
            "Divide by the number of examples. With a mean, a larger batch takes no larger a step.",
        ),
    ),
    "penalty": (
        Rule(
            "penalty",
            lambda decay, *weights: decay / 2 * sum((W**2).sum(keepdims=True) for W in weights),
            r"\frac{<decay>}{2} \sum w^2",
            "The penalty charges for every weight by its square. Biases go free.",
        ),
    ),
    "penalised_loss": (
        Rule(
            "penalised_loss",
            lambda previous, penalty: previous + penalty,
            "<previous> + <penalty>",
            "Training lowers the error and the penalty together.",
        ),
    ),
    "penalised_dW": (
        Rule(
            "penalised_dW",
            lambda previous, decay, W: previous + decay * W,
            r"<previous> + <decay>\,<W>",
            "The penalty is part of the loss, so its slope joins each weight's gradient and pulls "
            "the weight towards zero.",
        ),
    ),
    "slope": (
        Rule(
            "slope",
            lambda loss_plus, loss_minus, epsilon: (loss_plus - loss_minus) / (2 * epsilon),
            r"\frac{<loss_plus> - <loss_minus>}{2<epsilon>}",
            "Rise over run, measured on both sides of the weight. It uses no calculus, so it is "
            "an independent check of the gradient.",
        ),
    ),
}
