"""Mistakes in δ, and in passing it back through the weights."""

import numpy as np

from exercises.mistakes.definition import Mistake, Wrong
from exercises.network import MAX_UNITS

_U = r"\tfrac{\partial L}{\partial a}"
_DELTA = rf"\delta = {_U} \odot f'(z)"
_BACK = rf"{_U} = W^{{\top}} \delta"


def _only_path(unit: int) -> Wrong:
    return Wrong("hidden_u", lambda W_next, delta_next: W_next[[unit]].T @ delta_next[[unit]])


MISTAKES = (
    Mistake(
        "gate-dropped",
        "delta",
        "The gate was left out",
        "∂L/∂a was taken for δ. To reach z it still has to go back through the activation, and "
        "be scaled by the activation's slope.",
        _DELTA,
        rf"\delta = {_U}",
        (Wrong("delta shortcut softmax_delta", lambda u: u),),
    ),
    Mistake(
        "error-dropped",
        "delta",
        "Only the gate was kept",
        "The gate says how much gets through, but not what. It has to multiply the error that "
        "arrives from the loss, which also gives δ its sign.",
        _DELTA,
        r"\delta = f'(z)",
        (Wrong("delta shortcut", lambda gate: gate),),
    ),
    Mistake(
        "gate-added",
        "delta",
        "The gate was added",
        "Along one path the chain rule multiplies slopes. Adding is for separate paths that meet "
        "at the same unit.",
        _DELTA,
        rf"\delta = {_U} + f'(z)",
        (Wrong("delta shortcut", lambda u, gate: u + gate),),
    ),
    Mistake(
        "extra-gate",
        "delta",
        "The gate was counted twice",
        "Under cross-entropy the slope of the loss has already cancelled the gate. Multiplying "
        "by it again brings back the slow learning that cross-entropy avoids.",
        r"\delta = a - y",
        r"\delta = (a - y)\,a(1 - a)",
        (Wrong("shortcut", lambda a, y: (a - y) * (a * (1 - a))),),
    ),
    Mistake(
        "softmax-diagonal",
        "delta",
        "Softmax was treated one unit at a time",
        "Raising one score lowers all the other probabilities, so every score affects the loss, "
        "not only that of the true class. The cross terms are missing.",
        r"\delta = a - y",
        rf"\delta = {_U} \odot a(1 - a)",
        (
            Wrong(
                "shortcut softmax_delta",
                lambda u, a: u * (a * (1 - a)),
                lambda place: place.activation == "softmax",
            ),
        ),
    ),
    Mistake(
        "transpose-dropped",
        "back",
        "W was not transposed",
        "A row of W holds the weights into a unit. Going back needs the weights out of a unit, "
        "and those are a column.",
        _BACK,
        rf"{_U} = W \delta",
        (Wrong("hidden_u", lambda W_next, delta_next: W_next @ delta_next),),
    ),
    Mistake(
        "weights-dropped",
        "back",
        "The errors came back unweighted",
        "A hidden unit is to blame only as far as it is connected. Weigh each δ above by the "
        "connection that leads to it, then add.",
        _BACK,
        rf"{_U} = \textstyle\sum_k \delta_k",
        (Wrong("hidden_u", lambda W_next, delta_next: np.ones(W_next.shape).T @ delta_next),),
    ),
    Mistake(
        "one-path-only",
        "back",
        "Only one path was followed back",
        "A hidden unit feeds every unit above it, and so reaches the loss by several paths. Add "
        "up what comes back along all of them.",
        r"\tfrac{\partial L}{\partial a_j} = \textstyle\sum_k W_{kj}\,\delta_k",
        r"\tfrac{\partial L}{\partial a_j} = W_{1j}\,\delta_1",
        (
            *(_only_path(unit) for unit in range(MAX_UNITS)),
            Wrong(
                "hidden_u", lambda W_next, delta_next: (W_next * np.eye(*W_next.shape)) @ delta_next
            ),
        ),
    ),
    Mistake(
        "updated-weights",
        "back",
        "The weights were updated too soon",
        "The error went back through weights that had already taken their step. Find every "
        "gradient with the weights of the forward pass, and only then update.",
        _BACK,
        rf"{_U} = W_{{\text{{new}}}}^{{\top}} \delta",
        (
            Wrong(
                "hidden_u",
                lambda W_next, eta, dW_next, delta_next: (W_next - eta * dW_next).T @ delta_next,
            ),
        ),
    ),
    Mistake(
        "raw-error-back",
        "back",
        "The error skipped the gate above",
        "What went back through the weights is ∂L/∂a of the layer above. It has to pass that "
        "layer's gate first: it is δ that travels back.",
        _BACK,
        rf"{_U} = W^{{\top}} (a - y)",
        (Wrong("hidden_u", lambda W_next, u_next: W_next.T @ u_next),),
    ),
    Mistake(
        "divided-by-weight",
        "back",
        "The error was divided by the weights",
        "Going back does not undo the forward pass. A larger weight gives a unit more influence "
        "and so more blame: multiply by it.",
        _BACK,
        r"\tfrac{\partial L}{\partial a_j} = \textstyle\sum_k \delta_k / W_{kj}",
        (Wrong("hidden_u", lambda W_next, delta_next: (1 / W_next).T @ delta_next),),
    ),
)
