"""Activations and losses, each written once in SymPy.

Derivatives, NumPy functions and display forms come from those definitions, once a process.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from exercises.rounding import Array, Rounded, Value
from exercises.symbolic import Expr, compiled, sympy, tex
from exercises.written import Term, applied

# Beyond this the curves are flat to 65 digits, and their exponentials would overflow.
_FLAT = 150.0


@dataclass(frozen=True)
class Elementwise:
    """A function of each entry, for every kind of value that a rule can run on."""

    compute: Callable[[Array], Array]
    pattern: str
    roundings: int = 1

    def __call__(self, x: Value) -> Value:
        if isinstance(x, Rounded):
            return x.through(self.compute, self.roundings)
        return applied(self.pattern, x) if x.dtype == object else self.compute(x)


exp = Elementwise(np.exp, "e^{#}")
log = Elementwise(np.log, r"\log(#)")
softplus = Elementwise(lambda x: np.logaddexp(0, x), r"\log(1 + e^{#})")


@dataclass(frozen=True)
class Activation:
    name: str
    title: str
    symbol: str
    of_z: Callable[[Expr], Expr]
    keyed_in: str = ""  # how it is worked out on a calculator that has no key for it

    @cached_property
    def expression(self) -> Expr:
        return self.of_z(sympy.Symbol("z"))

    @cached_property
    def curved(self) -> bool:
        return bool(self.expression.has(sympy.exp, sympy.tanh))

    @cached_property
    def derivative(self) -> Expr:
        return self.expression.diff("z")

    @cached_property
    def derivative_in_a(self) -> Expr:
        """The derivative of a curved activation, in terms of its own output."""
        (curve,) = self.expression.atoms(sympy.Function)
        stand_in, a = sympy.Dummy(), sympy.Symbol("a")
        equation = sympy.numer(sympy.together(self.expression.subs(curve, stand_in) - a))
        (solved,) = sympy.roots(equation, stand_in)
        return sympy.factor_terms(sympy.cancel(self.derivative.subs(curve, solved)))

    @cached_property
    def apply(self) -> Elementwise:
        return self._elementwise(self.expression, self.keyed_in or f"{self.symbol}(#)")

    @cached_property
    def slope(self) -> Elementwise:
        # As one fraction it keeps its digits at saturation, where 1 − tanh² has none left.
        stable = sympy.cancel(self.derivative.rewrite(sympy.exp)) if self.curved else None
        return self._elementwise(stable or self.derivative, f"{self.symbol}'(#)")

    @cached_property
    def slope_from_a(self) -> Callable[..., Value]:
        return compiled("a", self.derivative_in_a)

    def _elementwise(self, expression: Expr, pattern: str) -> Elementwise:
        function = compiled("z", expression)
        if self.curved:  # by hand: an exponential, then a quotient
            return Elementwise(
                lambda x: function(np.minimum(np.maximum(x, -_FLAT), _FLAT)), pattern, 2
            )
        # Float noise must not open a ReLU whose z is exactly zero.
        return Elementwise(lambda x: function(x * (np.abs(x) > 1e-14)) + 0.0 * x, pattern, 0)


def softmax(scores: Value) -> Value:
    powers = exp(scores if _written(scores) else scores - _safe_shift(scores))
    return powers / powers.sum(axis=0, keepdims=True)


def log_softmax(scores: Value) -> Value:
    shifted = scores - _safe_shift(scores)
    return shifted - log(exp(shifted).sum(axis=0, keepdims=True))


def _written(value: Value) -> bool:
    return isinstance(value, np.ndarray) and value.dtype == object


def _plain(value: Value) -> Array:
    plain: Array = value.value if isinstance(value, Rounded) else value
    return plain


def _safe_shift(scores: Value) -> Value:
    """Prevents overflow, and leaves small scores as a person would so that their drift counts."""
    top = _plain(scores).max(axis=0, keepdims=True)
    return top - np.minimum(np.maximum(top, -3), 0)


@dataclass(frozen=True)
class Loss:
    """A sum, or a mean, of one term for each output."""

    name: str
    title: str
    of_a_and_y: Callable[[Expr, Expr], Expr]
    mean: bool = False

    @cached_property
    def expression(self) -> Expr:
        return self.of_a_and_y(*sympy.symbols("a y"))

    @cached_property
    def logarithmic(self) -> bool:
        return bool(self.expression.has(sympy.log))

    @cached_property
    def derivative(self) -> Expr:
        return sympy.factor_terms(self.expression.diff("a"))

    @cached_property
    def _term(self) -> Callable[..., Value]:
        return compiled("a y", self.expression, log=log)

    @cached_property
    def _term_by_class(self) -> list[Callable[..., Value]]:
        return [compiled("a", self.expression.subs("y", target), log=log) for target in (0, 1)]

    @cached_property
    def _slope(self) -> Callable[..., Value]:
        return compiled("a y", self.derivative)

    def total(self, outputs: Value, targets: Value) -> Value:
        if self.logarithmic and not _written(outputs):
            outputs = self._harmless(outputs, targets)
        terms = self._term(outputs, targets)
        if self.logarithmic and _written(terms):  # leave out what a target of 0 or 1 switches off
            for target, term in enumerate(self._term_by_class):
                terms = np.where(targets == Term.of(target), term(outputs), terms)
        summed = terms.sum(keepdims=True)
        return summed / outputs.shape[0] if self.mean else summed

    def _harmless(self, outputs: Value, targets: Value) -> Value:
        """A term that its target switches off is 0, even where its logarithm has no value."""
        a, y = _plain(outputs), _plain(targets)
        if a.min() > 0 and a.max() < 1:
            return outputs
        inside = np.where((y == 0) & (a <= 0), 1e-15, np.where((y == 1) & (a == 1), 1 - 1e-15, a))
        if isinstance(outputs, Rounded):
            return Rounded(inside, outputs.drift * (inside == a), outputs.precision)
        return inside

    def slope(self, outputs: Value, targets: Value) -> Value:
        slopes = self._slope(outputs, targets)
        if self.name == "binary_cross_entropy" and isinstance(outputs, Rounded):
            # Worked as (a − y) / (a(1 − a)), it has a small denominator that is rounded too.
            nearest = np.minimum(outputs.value, 1 - outputs.value)
            below = np.abs(nearest * (1 - nearest)) + 1e-300
            share = np.minimum(outputs.precision.unit(below) / 2, nearest**2) / below
            drift = slopes.drift + np.abs(slopes.value) * share
            slopes = Rounded(slopes.value, drift, slopes.precision)
        return slopes / outputs.shape[0] if self.mean else slopes

    def definition(self, outputs: int, **names: str) -> str:
        """The loss in TeX, for this many outputs; 0 if that is unknown."""
        names = {"a": "a", "y": "y", **names}
        if outputs == 1:
            return tex(self.expression, **names)
        # Braces keep the index clear of a name's own scripts, and would lower it on a bare letter.
        indexed = {k: f"{n}_i" if len(n) == 1 else f"{{{n}}}_i" for k, n in names.items()}
        term = tex(self.expression, **indexed)
        scale = rf"\frac{{1}}{{{outputs or 'n'}}}" if self.mean else ""
        return rf"{scale}\sum_i " + (rf"\left[{term}\right]" if term[0] == "-" else term)


def _ramp(z: Expr, slope_below: float) -> Expr:
    return sympy.Piecewise((z, z > 0), (slope_below * z, True))


ACTIVATIONS = {
    activation.name: activation
    for activation in (
        Activation(
            "sigmoid",
            "the sigmoid",
            r"\sigma",
            lambda z: 1 / (1 + sympy.exp(-z)),
            r"\frac{1}{1 + e^{-#}}",
        ),
        Activation("tanh", "the hyperbolic tangent", r"\tanh", lambda z: sympy.tanh(z)),
        Activation("relu", "ReLU", r"\mathrm{ReLU}", lambda z: _ramp(z, 0), r"\max(#, 0)"),
        Activation(
            "leaky_relu", "leaky ReLU", "f", lambda z: _ramp(z, 0.1), r"\max(#, \frac{#}{10})"
        ),
        Activation("linear", "the identity", "f", lambda z: z),
    )
}
# Softmax mixes a layer's units, so it has rules of its own and no gate.
ACTIVATION_NAMES = (*ACTIVATIONS, "softmax")

LOSSES = {
    loss.name: loss
    for loss in (
        Loss("half_squared_error", "half the squared error", lambda a, y: (a - y) ** 2 / 2),
        Loss("squared_error", "the squared error", lambda a, y: (a - y) ** 2),
        Loss("mean_squared_error", "the mean squared error", lambda a, y: (a - y) ** 2, mean=True),
        Loss(
            "binary_cross_entropy",
            "binary cross-entropy",
            lambda a, y: -y * sympy.log(a) - (1 - y) * sympy.log(1 - a),
        ),
        Loss("cross_entropy", "cross-entropy", lambda a, y: -y * sympy.log(a)),
    )
}
