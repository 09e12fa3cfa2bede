"""Mistakes in the gate, f′(z)."""

from exercises.functions import ACTIVATIONS
from exercises.mistakes.definition import Mistake, Wrong
from exercises.rules import Place


def _curved(place: Place) -> bool:
    return place.curved


def _ramp(place: Place) -> bool:
    return place.activation in ("relu", "leaky_relu")


def _confused(own: str, other: str) -> tuple[Wrong, ...]:
    """The other activation's derivative: taken at z or, if it has that form, written in a."""
    borrowed = ACTIVATIONS[other]

    def here(place: Place) -> bool:
        return place.activation == own

    at_z = Wrong("gate", lambda z: borrowed.slope(z), here)
    in_a = Wrong("gate", lambda a: borrowed.slope_from_a(a), here)
    return (in_a, at_z) if own in ("sigmoid", "tanh") else (at_z,)


MISTAKES = (
    Mistake(
        "relu-always-open",
        "gate",
        "Every gate was left open",
        "A ReLU has slope 1 only where its z is positive. Look at the sign of each unit's z: "
        "below zero the slope is that of the other piece.",
        r"f'(z) = [z > 0]",
        r"f'(z) = 1",
        (Wrong("gate", lambda z: z**0, _ramp),),
    ),
    Mistake(
        "relu-gate-on-error",
        "gate",
        "The gate was opened by the error's sign",
        "The forward pass decides which gates are open, by the sign of z. An open gate passes "
        "the error whether it is positive or negative.",
        r"f'(z) = [z > 0]",
        r"f'(z) = [\partial L/\partial a > 0]",
        (Wrong("gate", lambda u, f: f.slope(u), _ramp),),
    ),
    Mistake(
        "gate-is-activation",
        "gate",
        "The activation was used as its own slope",
        "f(z) is the height of the curve. The gate is f′(z), how steep the curve is there.",
        r"f'(z)",
        r"f(z)",
        (Wrong("gate", lambda a: a),),
    ),
    Mistake(
        "gate-on-z",
        "gate",
        "z was put where a belongs",
        "The short form of this derivative is written in the unit's output a. Put z through the "
        "activation first, and use the result.",
        r"\sigma'(z) = a(1 - a)",
        r"\sigma'(z) = z(1 - z)",
        (Wrong("gate", lambda z, f: f.slope_from_a(z), _curved),),
    ),
    Mistake(
        "gate-twice",
        "gate",
        "The activation was applied twice",
        "The slope was taken at a, and it belongs at z. The output a has already been through the "
        "activation, so it must not go through again.",
        r"f'(z)",
        r"f'(a)",
        (Wrong("gate", lambda a, f: f.slope(a), _curved),),
    ),
    Mistake(
        "gate-one-minus-a",
        "gate",
        "Only 1 − a was kept",
        "1 − a is one factor of the derivative, and there is another. Test it far to the left, "
        "where the curve is flat and the slope must be near zero.",
        r"\sigma'(z) = a(1 - a)",
        r"\sigma'(z) = 1 - a",
        (Wrong("gate", lambda a: 1 - a, _curved),),
    ),
    Mistake(
        "gate-wrong-function",
        "gate",
        "The gate is another activation's",
        "Each activation has a slope of its own. Check which one this layer uses, and "
        "differentiate that.",
        r"\tanh'(z) = 1 - a^2",
        r"\tanh'(z) = a(1 - a)",
        (
            *_confused("sigmoid", "tanh"),
            *_confused("tanh", "sigmoid"),
            *_confused("relu", "sigmoid"),
            *_confused("relu", "leaky_relu"),
            *_confused("leaky_relu", "relu"),
        ),
    ),
    Mistake(
        "gate-wrong-layer",
        "gate",
        "The gate came from another layer",
        "Each layer's error goes through that layer's own gate, at its own z. Match the layer "
        "numbers.",
        r"f'(z^{l})",
        r"f'(z^{l+1})",
        (
            Wrong("gate", lambda gate_next: gate_next),
            Wrong("gate", lambda gate_prev: gate_prev),
            Wrong("gate", lambda z_next, f: f.slope(z_next)),
            Wrong("gate", lambda z_prev, f: f.slope(z_prev)),
            Wrong("gate", lambda a_next, f: f.slope_from_a(a_next), _curved),
            Wrong(
                "gate", lambda a_prev, f: f.slope_from_a(a_prev), lambda p: p.curved and p.layer > 1
            ),
        ),
    ),
)
