"""Mistakes on the way forward."""

from exercises.functions import ACTIVATIONS
from exercises.mistakes.definition import Mistake, Wrong

MISTAKES = (
    Mistake(
        "bias-dropped",
        "z",
        "The bias was left out",
        "The weighted sum is only part of z. Each unit adds its own bias before the activation.",
        r"z = W a + b",
        r"z = W a",
        (Wrong("z", lambda W, a_prev: W @ a_prev, lambda place: place.biased),),
    ),
    Mistake(
        "forward-transposed",
        "z",
        "W was read by columns",
        "Going forward, each row of W belongs to one unit: run along the row, against the "
        "inputs. Columns are for the way back.",
        r"z = W a + b",
        r"z = W^{\top} a + b",
        (Wrong("z", lambda W, a_prev, b=0: W.T @ a_prev + b),),
    ),
    Mistake(
        "activation-skipped",
        "z",
        "z was passed on without its activation",
        "A layer hands on a, not z. Without the activation between them, two layers would "
        "collapse into one linear map.",
        r"z^{l+1} = W a^{l} + b",
        r"z^{l+1} = W z^{l} + b",
        (
            Wrong("z", lambda W, z_prev, b=0: W @ z_prev + b),
            Wrong("a", lambda z: z, lambda place: not place.output),
        ),
    ),
    Mistake(
        "sigmoid-sign",
        "a",
        "The sigmoid lost its minus sign",
        "σ(−z) was used. Check the exponent: the sigmoid rises with z, so a positive z must give "
        "more than ½, and a negative z less.",
        r"a = \frac{1}{1 + e^{-z}}",
        r"a = \frac{1}{1 + e^{z}}",
        (Wrong("a", lambda z, f: f.apply(-z), lambda place: place.activation == "sigmoid"),),
    ),
    Mistake(
        "softmax-without-exp",
        "a",
        "The scores were not exponentiated",
        "The raw scores were divided by their sum. Exponentiate each one first, which keeps "
        "every probability positive, and then divide.",
        r"a_i = \frac{e^{z_i}}{\sum_j e^{z_j}}",
        r"a_i = \frac{z_i}{\sum_j z_j}",
        (Wrong("softmax", lambda z: z / z.sum(axis=0, keepdims=True)),),
    ),
    Mistake(
        "softmax-as-sigmoid",
        "a",
        "Each score went through its own sigmoid",
        "Separate sigmoids do not add up to 1. Softmax makes the classes compete: every entry is "
        "divided by the same sum.",
        r"a_i = \frac{e^{z_i}}{\sum_j e^{z_j}}",
        r"a_i = \sigma(z_i)",
        (Wrong("softmax", lambda z: ACTIVATIONS["sigmoid"].apply(z)),),
    ),
)
