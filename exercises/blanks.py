"""Turning a template's questions into a variant's blanks."""

from dataclasses import replace
from random import Random
from string import ascii_lowercase

import numpy as np

from exercises import notation
from exercises.chain import Chain
from exercises.drawing import Draw
from exercises.expressions import Text
from exercises.formulas import formula_key, step_named
from exercises.keys import Key
from exercises.network import Shape, TemplateError
from exercises.problem import Blank, Forecast, Kind, Option
from exercises.questions import Question
from exercises.rounding import RELATIVE_BAND
from exercises.samples import sample_networks


def blank_for(question: Question, draw: Draw, rng: Random) -> Blank:
    blank = Blank(
        id=question.id,
        kind="choice",
        answer="",
        label=filled(question.label, draw),
        prompt=filled(question.prompt, draw),
        spoken=question.id.replace("_", " "),
        stage=question.stage,
        skill=question.skill,
        hint=filled(question.hint, draw),
        explanation=filled(question.explanation, draw),
    )
    if question.step:
        build = _step_blank if question.kind == "step" else _formula_blank
        return build(blank, question, question.step, draw)
    if question.answer:
        return _computed_blank(blank, question, draw)
    options, answer = _options(question, draw, rng)
    return replace(blank, options=options, answer=answer)


def forecast_for(question: Question, draw: Draw) -> Forecast:
    options, answer = _options(question, draw, None)
    return Forecast(
        filled(question.prompt, draw), options, answer, filled(question.explanation, draw)
    )


def filled(text: Text, draw: Draw) -> str:
    return text.filled(draw, draw.recipe.precision)


def lettered(
    options: list[Option], right: int, rng: Random | None
) -> tuple[tuple[Option, ...], str]:
    """Ids follow the order shown, so that they say nothing of which is right."""
    order = rng.sample(range(len(options)), len(options)) if rng else list(range(len(options)))
    shown = tuple(options[at]._replace(id=ascii_lowercase[n]) for n, at in enumerate(order))
    return shown, ascii_lowercase[order.index(right)]


def _options(question: Question, draw: Draw, rng: Random | None) -> tuple[tuple[Option, ...], str]:
    options = [Option("", filled(offer.text, draw), offer.mistake) for offer in question.offers]
    return lettered(options, draw.right_offer(question), rng)


def _kind(shape: Shape) -> Kind:
    return "number" if shape == (1, 1) else "vector" if min(shape) == 1 else "matrix"


def _named(blank: Blank, chain: Chain, step_id: str, entry: tuple[int, int] | None) -> Blank:
    return replace(
        blank,
        step=step_id,
        label=blank.label or notation.symbol(chain, step_id, entry),
        prompt=blank.prompt or notation.title(chain, step_id, entry),
        spoken=notation.spoken(chain, step_id, entry),
    )


def _step_blank(blank: Blank, question: Question, step_id: str, draw: Draw) -> Blank:
    entry = draw.entry(question)
    key = draw.key(step_id, question.key, entry)
    return replace(
        _named(blank, draw.chain, step_id, entry).keyed(key),
        kind=_kind(key.value.shape),
        shape=key.value.shape,
        shape_hidden=question.hide_shape,
        entry=entry,
    )


def _formula_blank(blank: Blank, question: Question, step_id: str, draw: Draw) -> Blank:
    matrix, network = question.kind == "matrix_formula", draw.recipe.network
    if (min(draw.units) < 2) if matrix else (draw.units != (1, 1)):
        needed = "of at least 2 in every layer" if matrix else "= [1, 1]"
        raise TemplateError(f"{question.key}: this kind of formula needs `sizes` {needed}.")
    try:
        key = formula_key(network, step_id, question.names, matrix)
    except TemplateError as error:
        raise TemplateError(f"{question.key}: {error}") from None
    chain, _ = sample_networks(network, draw.units, 1)
    for needed in (step_id, *(step_named(name, matrix) for name in question.names)):
        if needed not in chain:
            raise TemplateError(f"{question.key}: this network has no '{needed}'. Is `loss` set?")
    return replace(
        _named(blank, chain, step_id, None),
        kind="formula",
        answer=key.text,
        names=question.names,
        forbidden=question.forbidden,
        matrix_formula=matrix,
    )


def _computed_blank(blank: Blank, question: Question, draw: Draw) -> Blank:
    assert question.answer
    value = question.answer.array(draw)
    if not np.isfinite(value).all():
        raise TemplateError(f"{question.key}.answer is not a finite number.")
    counted = bool((value % 1 == 0).all())
    if question.kind == "shape":
        if value.size != 2 or not counted or value.min() < 1:
            raise TemplateError(f"{question.key}.answer must be shape(step) or [rows, columns].")
        rows, columns = map(int, value.flat)
        return replace(blank, kind="shape", answer=f"{rows}×{columns}", key=(rows, columns))
    # A count is exact. Anything else may be rounded once.
    rounding = RELATIVE_BAND * np.abs(value) + draw.recipe.precision.slack(value, 0)
    key = Key(value, 0 * value if counted else rounding)
    return replace(blank.keyed(key), kind=_kind(value.shape), shape=value.shape)
