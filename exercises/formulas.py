"""Keys of formula blanks, which SymPy derives by differentiating the network."""

from functools import lru_cache
from typing import NamedTuple

from exercises.functions import ACTIVATIONS, LOSSES
from exercises.network import Network, StepName, TemplateError, step_name
from exercises.symbolic import Expr, sympy, tex

_UNIT_NAMES = ("x", "w", "b", "z", "a", "y", "delta", "eta")


class FormulaKey(NamedTuple):
    text: str
    tex: str  # for the worked solution


def step_named(name: str, matrix: bool) -> str:
    """The step that a name in a formula stands for. One unit's names carry no layer."""
    if matrix:
        return str(step_name(name))
    if name not in _UNIT_NAMES:
        raise TemplateError(f"a one-unit formula can use {', '.join(_UNIT_NAMES)}, not '{name}'.")
    return name if name in ("x", "y", "eta") else f"{name.replace('w', 'W')}1"


@lru_cache(maxsize=256)
def formula_key(network: Network, step_id: str, names: tuple[str, ...], matrix: bool) -> FormulaKey:
    derive = _matrix_key if matrix else _unit_key
    key, used = derive(network, step_name(step_id), names)
    if missing := sorted(used - set(names)):
        raise TemplateError(f"the formula for {step_id} needs {', '.join(missing)} in `names`.")
    return key


def _unit_key(
    network: Network, step: StepName, names: tuple[str, ...]
) -> tuple[FormulaKey, set[str]]:
    if network.activations not in (("sigmoid",), ("tanh",), ("linear",)):
        raise TemplateError("a one-unit formula needs one sigmoid, tanh or linear layer.")
    f = ACTIVATIONS[network.activations[0]]
    x, w, b, z, a, y = sympy.symbols("x w b z a y")
    gate = f.derivative_in_a if f.curved and "a" in names else f.derivative
    keys: dict[str, Expr] = {"gate": gate}
    if network.loss:
        u = sympy.diff(LOSSES[network.loss].expression, a)
        delta = sympy.cancel(u * gate) if LOSSES[network.loss].logarithmic else u * gate
        slopes = {"dW": sympy.diff(w * x + b, w), "db": sympy.diff(w * x + b, b)}
        keys |= {"da": u, "delta": delta} | {kind: delta * dz for kind, dz in slopes.items()}
    if step.kind not in keys:
        raise TemplateError(f"a one-unit formula can ask for {', '.join(keys)}, not {step}.")
    key = sympy.factor_terms(keys[step.kind])
    # The chain rule's two factors, before they are multiplied out.
    factors = {"delta": (keys.get("da"), gate), "dW": (keys.get("delta"), x)}.get(step.kind, ())
    working = r" \times ".join(_bracketed(sympy.factor_terms(factor)) for factor in factors)
    used = {str(symbol) for symbol in key.free_symbols & {x, y, z, a}}
    return FormulaKey(
        str(key).replace("**", "^"), " = ".join(filter(None, (working, tex(key))))
    ), used


def _bracketed(factor: Expr) -> str:
    return tex(factor) if factor.is_Atom else rf"\left[{tex(factor)}\right]"


def _matrix_key(
    network: Network, step: StepName, _: tuple[str, ...]
) -> tuple[FormulaKey, set[str]]:
    backward = step.kind in ("da", "delta")
    if step.kind not in ("da", "delta", "dW", "db") or (backward and step.layer == network.depth):
        raise TemplateError("a matrix formula can ask for dW, db, or a hidden da or delta.")
    if backward and network.activations[step.layer - 1] != "sigmoid":
        raise TemplateError("a matrix formula for a hidden layer needs that layer to be sigmoid.")
    layer = step.layer + backward
    units, inputs = sympy.symbols("m n")
    W = sympy.MatrixSymbol(f"W{layer}", units, inputs)
    a_prev = sympy.MatrixSymbol(f"a{layer - 1}" if layer > 1 else "x", inputs, 1)
    b, delta = (sympy.MatrixSymbol(f"{kind}{layer}", units, 1) for kind in ("b", "delta"))
    # To first order, the loss changes with z as δᵀz does.
    change = sympy.Trace(delta.T * (W * a_prev + b))
    key = change.diff({"dW": W, "db": b}.get(step.kind, a_prev))
    shown = {W: f"W^{{({layer})}}", delta: rf"\delta^{{({layer})}}"}
    shown[a_prev] = f"a^{{({layer - 1})}}" if layer > 1 else "x"
    typeset = sympy.latex(key, symbol_names=shown).replace("^{T}", r"^{\top}")
    text = str(key).replace(".T", "^T").replace("*", " ")
    used = {str(symbol) for symbol in key.atoms(sympy.MatrixSymbol)}
    if step.kind == "delta":
        text = f"({text}) ⊙ f'(z{step.layer})"
        typeset = rf"\left({typeset}\right) \odot f'(z^{{({step.layer})}})"
        used.add(f"z{step.layer}")
    return FormulaKey(text, typeset), used
