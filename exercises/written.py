"""Numbers as TeX, and terms that write their arithmetic out instead of doing it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from exercises.rounding import Array, Precision, Value, to_significant

_SUM, _PRODUCT, _ATOM = range(3)


def as_shown(value: float, precision: Precision | None) -> float:
    """A number rounded for reading, or in full without a precision."""
    if precision is None or value == 0 or not math.isfinite(value):
        return to_significant(value, 12) + 0.0
    digits = precision.digits
    if not precision.significant:  # a tiny value keeps two digits, so that it never reads as zero
        digits = max(2, digits + 1 + math.floor(math.log10(abs(value))))
    return to_significant(value * (1 + 1e-13), digits)  # a half rounds up, as it does by hand


def array_as_shown(array: Array, precision: Precision | None) -> Array:
    return np.array([[as_shown(entry, precision) for entry in row] for row in array.tolist()])


def number_tex(value: float, precision: Precision | None = None) -> str:
    rounded = as_shown(value, precision)
    if rounded and not 1e-5 <= abs(rounded) < 1e9:
        mantissa, exponent = np.format_float_scientific(rounded, trim="-").split("e")
        return rf"{mantissa} \times 10^{{{int(exponent)}}}"
    return np.format_float_positional(rounded, trim="-")


def grid_tex(rows: Iterable[Iterable[object]]) -> str:
    cells = [[str(cell) for cell in row] for row in rows]
    if len(cells) == len(cells[0]) == 1:
        return cells[0][0]
    # Braces make a leading minus a sign, not a subtraction.
    body = r" \\ ".join(" & ".join(f"{{{cell}}}" for cell in row) for row in cells)
    return rf"\begin{{bmatrix}} {body} \end{{bmatrix}}"


def array_tex(array: Array, precision: Precision | None = None) -> str:
    return grid_tex([number_tex(entry, precision) for entry in row] for row in array.tolist())


@dataclass(frozen=True, slots=True)
class Term:
    """A piece of written arithmetic. `binding` says when it needs brackets."""

    tex: str
    binding: int = _ATOM

    @classmethod
    def of(cls, value: "Term | float", precision: Precision | None = None) -> "Term":
        if isinstance(value, Term):
            return value
        tex = number_tex(value, precision)
        return cls(tex, _SUM if value < 0 else _PRODUCT if "times" in tex else _ATOM)

    def __str__(self) -> str:
        return self.tex

    def _held(self, binding: int) -> str:
        loose = self.binding < binding or self.tex.startswith("-")
        return f"({self.tex})" if loose else self.tex

    def __neg__(self) -> "Term":
        return Term(f"-{self._held(_PRODUCT)}", _PRODUCT)

    def __add__(self, other: "Term | float") -> "Term":
        if other == 0:
            return self
        right = Term.of(other).tex
        return Term(f"{self} - {right[1:]}" if right[0] == "-" else f"{self} + {right}", _SUM)

    def __sub__(self, other: "Term | float") -> "Term":
        return Term(f"{self} - {Term.of(other)._held(_PRODUCT)}", _SUM)

    def __mul__(self, other: "Term | float") -> "Term":
        left = self.tex if self.binding >= _PRODUCT else f"({self})"
        return Term(rf"{left} \times {Term.of(other)._held(_PRODUCT)}", _PRODUCT)

    def __truediv__(self, other: "Term | float") -> "Term":
        if other == 1:
            return self
        return Term(rf"\frac{{{self}}}{{{Term.of(other)}}}", _PRODUCT)

    def __pow__(self, power: int) -> "Term":
        if power == 0:
            return Term("1")
        return Term(f"{self._held(_ATOM)}^{{{power}}}", _PRODUCT)

    def __radd__(self, other: float) -> "Term":
        return Term.of(other) + self if other else self

    def __rsub__(self, other: float) -> "Term":
        return Term.of(other) - self

    def __rmul__(self, other: float) -> "Term":
        return Term.of(other) * self


def terms(array: Array, precision: Precision | None) -> Value:
    return np.frompyfunc(lambda entry: Term.of(entry, precision), 1, 1)(array)


def applied(pattern: str, arguments: Value) -> Value:
    """Write a function of each term; `#` in the pattern is the argument."""

    def write(term: Term) -> Term:
        return Term(pattern.replace("-#", (-term).tex).replace("#", term.tex))

    return np.frompyfunc(write, 1, 1)(arguments)
