"""Mistakes in the loss and in its slope at the output."""

from math import log

from exercises.mistakes.definition import Mistake, Wrong
from exercises.rules import Place


def _squared(place: Place) -> bool:
    return place.squared


def _logarithmic(place: Place) -> bool:
    return place.logarithmic


def _halved(place: Place) -> bool:
    return place.loss == "half_squared_error"


def _binary(place: Place) -> bool:
    return place.loss == "binary_cross_entropy"


MISTAKES = (
    Mistake(
        "wrong-log-base",
        "loss",
        "The logarithm has the wrong base",
        "Here log means the natural logarithm: the ln key. On most calculators the log key is "
        "base 10, and base 2 would measure the loss in bits.",
        r"L = -\ln p",
        r"L = -\log_{10} p",
        (
            Wrong("loss", lambda a, y, L: L.total(a, y) / log(10), _logarithmic),
            Wrong("loss", lambda a, y, L: L.total(a, y) / log(2), _logarithmic),
        ),
    ),
    Mistake(
        "loss-sign",
        "loss",
        "Cross-entropy lost its minus sign",
        "The logarithm of a probability is negative. The minus in front makes the loss "
        "positive, and smaller as the right class grows likelier.",
        r"L = -\log p",
        r"L = \log p",
        (
            Wrong("loss", lambda a, y, L: -L.total(a, y), _logarithmic),
            Wrong("output_u", lambda a, y, L: -L.slope(a, y), _logarithmic),
        ),
    ),
    Mistake(
        "wrong-target-term",
        "loss",
        "The wrong half of the cross-entropy was used",
        "The target switches one term on and the other off. Keep the one with the probability "
        "given to what really happened: a when y is 1, and 1 − a when y is 0.",
        r"y = 1:\ L = -\log a",
        r"y = 1:\ L = -\log(1 - a)",
        (
            Wrong("loss", lambda a, y, L: L.total(a, 1 - y), _binary),
            Wrong("output_u", lambda a, y, L: L.slope(a, 1 - y), _binary),
        ),
    ),
    Mistake(
        "factor-two",
        "u",
        "A factor of two is off",
        "Check whether this problem's loss has a ½ in front. If it has, the ½ stays in the "
        "loss itself, and in the slope it cancels the 2 that comes down from the square. If it "
        "has not, that 2 stays in the slope.",
        r"\tfrac{\partial}{\partial a}\,\tfrac{1}{2}(a - y)^2 = a - y",
        r"\tfrac{\partial}{\partial a}\,\tfrac{1}{2}(a - y)^2 = 2(a - y)",
        (
            Wrong("loss", lambda a, y, L: 2 * L.total(a, y), _halved),
            Wrong(
                "loss", lambda a, y, L: L.total(a, y) / 2, lambda p: p.squared and not _halved(p)
            ),
            Wrong("output_u", lambda a, y, L: 2 * L.slope(a, y), _halved),
            Wrong("output_u", lambda a, y, L: L.slope(a, y) / 2, _squared),
        ),
    ),
    Mistake(
        "error-reversed",
        "u",
        "The error is the wrong way round",
        "Output and target have changed places. When the output is too high, raising it raises "
        "the loss, so the slope must be positive. The minus sign of descent comes later, in the "
        "update.",
        r"a - y",
        r"y - a",
        (
            Wrong("output_u", lambda a, y, L: -L.slope(a, y), _squared),
            Wrong("shortcut", lambda a, y: y - a),
        ),
    ),
    Mistake(
        "error-absolute",
        "u",
        "The error lost its sign",
        "Only the size of the error was kept. Its sign tells the network which way to move, so "
        "an output below its target must give a negative slope.",
        r"a - y",
        r"|a - y|",
        (Wrong("output_u", lambda a, y, L: abs(L.slope(a, y)), _squared),),
    ),
)
