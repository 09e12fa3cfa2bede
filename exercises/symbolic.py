"""SymPy, and what is made from its expressions: NumPy functions and TeX."""

from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from typing import Any, TypeAlias

import numpy as np

from exercises.rounding import Value

Expr: TypeAlias = Any  # SymPy has no type annotations


class _OnFirstUse:
    """SymPy takes longer to import than all the rest, and most commands never need it."""

    def __getattr__(self, name: str) -> Any:
        return getattr(import_module("sympy"), name)


sympy = _OnFirstUse()


def compiled(variables: str, expression: Expr, **functions: object) -> Callable[..., Value]:
    """A function of these variables, which calls `functions` in place of NumPy's."""
    functions["select"] = lambda tests, values, default: np.where(tests[0], *values)
    printer = import_module("sympy.printing.numpy").NumPyPrinter({"fully_qualified_modules": False})
    arguments = sympy.symbols(variables, seq=True)
    function: Callable[..., Value] = sympy.lambdify(arguments, expression, [functions], printer)
    return function


@lru_cache(maxsize=512)
def tex(expression: Expr, product: str | None = None, **names: str) -> str:
    symbols = {sympy.Symbol(name): shown for name, shown in names.items()}
    text: str = sympy.latex(expression, symbol_names=symbols, mul_symbol=product)
    text = text.replace(r" \log", r"\,\log")
    return text.replace(r"\left(", "(").replace(r" \right)", ")").replace(r"\right)", ")")
