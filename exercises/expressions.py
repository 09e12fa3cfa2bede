"""The small language of templates' conditions and computed values.

Python's parser gives the tree. Only the nodes listed here are accepted, and they act on small
arrays, so nothing in a template is ever executed.
"""

import ast
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from typing import Protocol, TypeAlias

import numpy as np

from exercises.functions import ACTIVATIONS
from exercises.network import MAX_UNITS, TemplateError
from exercises.rounding import Array, Precision, Value
from exercises.written import array_tex

MAX_EXPRESSION = 300
_PLACEHOLDER = re.compile(r"\{\{([^{}]+)\}\}")


class Scope(Protocol):
    def value(self, name: str) -> Array: ...

    def nudged_loss(self, step_id: str, row: int, column: int, change: float) -> Array: ...


Compiled: TypeAlias = Callable[[Scope], Value]


def _one(value: Value) -> Array:
    return np.array(value, dtype=float, ndmin=2)


def whole(value: Value) -> int:
    number = float(value.item())
    if not number.is_integer():
        raise ValueError(f"{number:g} is not a whole number")
    return int(number)


def _close(left: Array, right: Array) -> Value:
    return np.abs(left - right) <= 1e-12 * (1 + np.abs(right))


def _entry(array: Array, row: Array, column: Array | None = None) -> Array:
    """Counted from 1, as students count."""
    grid = array.reshape(-1, 1) if column is None else array
    place = (whole(row) - 1, 0 if column is None else whole(column) - 1)
    if not all(0 <= index < size for index, size in zip(place, grid.shape, strict=True)):
        raise ValueError(f"a {array.shape[0]}×{array.shape[1]} value has no such entry")
    return _one(grid[place])


def _nudged(array: Array, row: Array, column: Array, change: Array) -> Array:
    moved = array.copy()
    moved[whole(row) - 1, whole(column) - 1] = (_entry(array, row, column) + change).item()
    return moved


_OPERATORS: dict[type[ast.AST], Callable[..., Value]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.MatMult: operator.matmul,
    ast.USub: operator.neg,
    ast.Not: lambda value: not np.all(value),
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: _close,
    ast.NotEq: lambda left, right: ~_close(left, right),
}

FUNCTIONS: dict[str, Callable[..., Value]] = {
    "abs": lambda v: np.abs(v),
    "sign": lambda v: np.sign(v),
    "exp": lambda v: np.exp(v),
    "log": lambda v: np.log(v),
    "sqrt": lambda v: np.sqrt(v),
    "tanh": lambda v: np.tanh(v),
    "sigmoid": lambda v: ACTIVATIONS["sigmoid"].apply(v),
    "round": lambda v, decimals: np.round(v, min(max(whole(decimals), -15), 15)),
    "any": lambda v: v.any(),
    "all": lambda v: v.all(),
    "sum": lambda v: v.sum(),
    "min": lambda v: v.min(),
    "max": lambda v: v.max(),
    "argmin": lambda v: v.argmin() + 1,
    "argmax": lambda v: v.argmax() + 1,
    "norm": lambda v: np.linalg.norm(v),
    "rows": lambda v: v.shape[0],
    "columns": lambda v: v.shape[1],
    "shape": lambda v: v.shape,
    "nudged": _nudged,
}


@dataclass(frozen=True)
class Expression:
    source: str
    key: str  # where it stands in the template
    compiled: Compiled

    @classmethod
    def parse(cls, source: str, key: str) -> "Expression":
        source = source.strip()
        if len(source) > MAX_EXPRESSION:
            raise TemplateError(f"{key}: an expression can have {MAX_EXPRESSION} characters.")
        try:
            return cls(source, key, _compile(ast.parse(source, mode="eval").body))
        except (SyntaxError, ValueError, OverflowError, RecursionError) as error:
            reason = error.msg if isinstance(error, SyntaxError) else error
            raise TemplateError(f"{key}: cannot read '{source}': {reason}.") from None

    def __call__(self, scope: Scope) -> Value:
        try:
            return self.compiled(scope)
        except (ValueError, TypeError, AttributeError, OverflowError) as error:
            reason = str(error).strip().rstrip(".")
            raise TemplateError(f"{self.key}: in '{self.source}': {reason}.") from None

    def array(self, scope: Scope) -> Array:
        value: Array | str = self(scope)
        if isinstance(value, str):
            raise TemplateError(f"{self.key}: '{self.source}' gives text, not a number.")
        return value

    def shown(self, scope: Scope, precision: Precision) -> str:
        value: Array | str = self(scope)
        if isinstance(value, str):
            return value
        if not np.isfinite(value).all():
            raise TemplateError(f"{self.key}: '{self.source}' is not a finite number.")
        return array_tex(value, precision)

    def holds(self, scope: Scope) -> bool:
        """A comparison of arrays holds when it does for every entry."""
        return bool(self.array(scope).all())


@dataclass(frozen=True)
class Text:
    """Markdown with `{{ expressions }}` in it."""

    pieces: tuple[str | Expression, ...]

    @classmethod
    def parse(cls, source: str, key: str) -> "Text":
        parts = enumerate(_PLACEHOLDER.split(source.strip()))
        return cls(tuple(Expression.parse(part, key) if at % 2 else part for at, part in parts))

    def filled(self, scope: Scope, precision: Precision) -> str:
        return "".join(p if isinstance(p, str) else p.shown(scope, precision) for p in self.pieces)


def _compile(node: ast.expr) -> Compiled:
    match node:
        case ast.Constant(value=str(text)):
            if not text.isprintable():
                raise ValueError("write each backslash in its text twice")
            return lambda scope: text
        case ast.Constant(value=int(number) | float(number)):
            constant = _one(number)
            return lambda scope: constant
        case ast.Name(id=name):
            return lambda scope: scope.value(name)
        case ast.Attribute(value=value, attr="T"):
            return _calling(lambda array: array.T, value)
        case ast.List(elts=entries):
            if not 1 <= len(entries) <= MAX_UNITS:
                raise ValueError(f"a list has from 1 to {MAX_UNITS} entries")
            return _calling(lambda *values: [[value.item()] for value in values], *entries)
        case ast.Subscript(value=value, slice=index):
            return _calling(
                _entry, value, *(index.elts if isinstance(index, ast.Tuple) else [index])
            )
        case ast.UnaryOp(op=sign, operand=operand) if type(sign) in _OPERATORS:
            return _calling(_OPERATORS[type(sign)], operand)
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
            return _calling(_OPERATORS[type(sign)], left, right)
        case ast.Compare(left=left, ops=signs, comparators=others) if all(
            type(sign) in _OPERATORS for sign in signs
        ):
            tests = [_OPERATORS[type(sign)] for sign in signs]

            def chained(*sides: Array) -> Value:
                pairs = zip(tests, pairwise(sides), strict=True)
                return reduce(operator.and_, (test(*pair) for test, pair in pairs))

            return _calling(chained, left, *others)
        case ast.BoolOp(op=joiner, values=values):
            join = all if isinstance(joiner, ast.And) else any
            return _calling(lambda *parts: join(part.all() for part in parts), *values)
        case ast.IfExp(test=test, body=body, orelse=orelse):
            asked, then, otherwise = _calling(np.all, test), _compile(body), _compile(orelse)
            return lambda scope: (then if asked(scope).all() else otherwise)(scope)
        case ast.Call(func=ast.Name(id="nudged_loss"), args=arguments, keywords=[]):
            if len(arguments) != 4 or not isinstance(arguments[0], ast.Name):
                raise ValueError("write nudged_loss(given, row, column, change)")
            nudged = arguments[0].id
            row, column, change = (_calling(_one, argument) for argument in arguments[1:])
            return lambda scope: scope.nudged_loss(
                nudged, whole(row(scope)), whole(column(scope)), change(scope).item()
            )
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
            if name not in FUNCTIONS:
                raise ValueError(f"'{name}' is not one of {', '.join(FUNCTIONS)}, nudged_loss")
            return _calling(FUNCTIONS[name], *arguments)
    advice = " Write a power as **" if "^" in ast.unparse(node) else ""
    raise ValueError(f"'{ast.unparse(node)}' is not allowed.{advice}".rstrip("."))


def _calling(function: Callable[..., Value], *nodes: ast.expr) -> Compiled:
    parts = [_compile(node) for node in nodes]

    def call(scope: Scope) -> Array:
        arguments = [part(scope) for part in parts]
        if any(isinstance(argument, str) for argument in arguments):
            raise ValueError("text cannot be calculated with")
        return _one(function(*arguments))

    return call
