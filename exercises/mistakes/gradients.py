"""Mistakes in gradients, updates, batches and penalties."""

import numpy as np

from exercises.mistakes.definition import Mistake, Wrong
from exercises.rounding import Value
from exercises.rules import Place

_DW = r"\tfrac{\partial L}{\partial W}"
_BP3 = rf"{_DW} = \delta\,a_{{\text{{in}}}}^{{\top}}"
_DESCENT = rf"W - \eta\,{_DW}"


def _for_every_input(column: Value, a_prev: Value) -> Value:
    return column @ np.ones(a_prev.shape).T


def _mean_loss(place: Place) -> bool:
    return place.loss == "mean_squared_error"


MISTAKES = (
    Mistake(
        "input-dropped",
        "gradient",
        "The input was left out",
        "δ alone is the gradient of a bias. A weight acts through the value that it multiplies, "
        "so that value scales its gradient.",
        _BP3,
        rf"{_DW} = \delta",
        (Wrong("dW", lambda delta, a_prev: _for_every_input(delta, a_prev)),),
    ),
    Mistake(
        "weight-for-input",
        "gradient",
        "The weight was used in place of its input",
        "z is weight times input, so its slope with respect to the weight is the input. "
        "Multiplying by the weight is for sending δ further back.",
        _BP3,
        rf"{_DW} = \delta\,W",
        (Wrong("dW", lambda delta, W: delta.sum(axis=1, keepdims=True) * W),),
    ),
    Mistake(
        "own-activation-for-input",
        "gradient",
        "The layer's output was used in place of its input",
        "A weight multiplies what comes into the layer. Use the activations of the layer before, "
        "or x in the first layer.",
        _BP3,
        rf"{_DW} = \delta\,a_{{\text{{out}}}}^{{\top}}",
        (
            Wrong("dW", lambda delta, a: delta @ a.T),
            Wrong("dW", lambda delta, a, a_prev: _for_every_input(delta * a, a_prev)),
        ),
    ),
    Mistake(
        "z-for-input",
        "gradient",
        "z was used in place of the input",
        "A weight never multiplies a z. It multiplies what reaches the layer: the activations "
        "before it, or x in the first layer.",
        _BP3,
        rf"{_DW} = \delta\,z^{{\top}}",
        (
            Wrong("dW", lambda delta, z_prev: delta @ z_prev.T),
            Wrong("dW", lambda delta, z: delta @ z.T, lambda place: place.layer == 1),
            Wrong(
                "dW",
                lambda delta, z, a_prev: _for_every_input(delta * z, a_prev),
                lambda place: place.layer == 1,
            ),
        ),
    ),
    Mistake(
        "gradient-transposed",
        "gradient",
        "The gradient is transposed",
        "The products are right, but rows and columns have changed places. A gradient is laid "
        "out like W: a row for each unit, a column for each input.",
        _BP3,
        rf"{_DW} = a_{{\text{{in}}}}\,\delta^{{\top}}",
        (Wrong("dW", lambda delta, a_prev: a_prev @ delta.T),),
    ),
    Mistake(
        "bias-gradient-scaled",
        "gradient",
        "The bias gradient was scaled",
        "A bias multiplies nothing. It is simply added, so z moves one for one with it, whatever "
        "the bias or the input happens to be.",
        r"\tfrac{\partial L}{\partial b} = \delta",
        r"\tfrac{\partial L}{\partial b} = \delta\,b",
        (
            Wrong("db", lambda delta, b: (delta * b).sum(axis=1, keepdims=True)),
            Wrong("db", lambda delta, a_prev: (delta * a_prev).sum(axis=1, keepdims=True)),
        ),
    ),
    Mistake(
        "ascent",
        "update",
        "The step went uphill",
        "The gradient points to where the loss grows. To lower the loss, subtract it; a negative "
        "gradient then raises the weight.",
        _DESCENT,
        rf"W + \eta\,{_DW}",
        (
            Wrong("W_new", lambda W, eta, dW: W + eta * dW),
            Wrong("b_new", lambda b, eta, db: b + eta * db),
        ),
    ),
    Mistake(
        "rate-dropped",
        "update",
        "The learning rate was left out",
        "The whole gradient was subtracted. Scale it by η first: the gradient describes the loss "
        "only close to where the weights are now.",
        _DESCENT,
        rf"W - {_DW}",
        (Wrong("W_new", lambda W, dW: W - dW), Wrong("b_new", lambda b, db: b - db)),
    ),
    Mistake(
        "bias-frozen",
        "update",
        "The bias was not updated",
        "A bias is learned like any weight. It has a gradient of its own and takes the same kind "
        "of step.",
        r"b - \eta\,\tfrac{\partial L}{\partial b}",
        r"b",
        (Wrong("b_new", lambda b: b),),
    ),
    Mistake(
        "sum-for-mean",
        "gradient",
        "A sum was left where a mean belongs",
        "This loss is an average. Divide by the number of terms, in the loss and in every "
        "gradient that comes from it.",
        r"\tfrac{1}{m} \textstyle\sum_i g_i",
        r"\textstyle\sum_i g_i",
        (
            Wrong("mean", lambda previous: previous),
            Wrong("loss", lambda a, y, L: L.total(a, y) * a.shape[0], _mean_loss),
            Wrong("output_u", lambda a, y, L: L.slope(a, y) * a.shape[0], _mean_loss),
        ),
    ),
    Mistake(
        "penalty-dropped",
        "gradient",
        "The penalty was left out",
        "Only the data's part was counted. The penalty belongs to the loss, so it adds to the "
        "loss and to the gradient of every weight.",
        r"\delta\,a^{\top} + \lambda W",
        r"\delta\,a^{\top}",
        (Wrong("penalised_loss penalised_dW", lambda previous: previous),),
    ),
    Mistake(
        "penalty-factor-two",
        "gradient",
        "The penalty is off by a factor of two",
        "The penalty here has a ½ in front. The ½ stays in the loss, and cancels the 2 that "
        "comes down when the square is differentiated.",
        r"\delta\,a^{\top} + \lambda W",
        r"\delta\,a^{\top} + 2\lambda W",
        (
            Wrong(
                "penalty",
                lambda decay, *weights: decay * sum((W**2).sum(keepdims=True) for W in weights),
            ),
            Wrong("penalised_dW", lambda previous, decay, W: previous + 2 * decay * W),
            Wrong("penalised_dW", lambda previous, decay, W: previous + decay / 2 * W),
        ),
    ),
)
