"""The guided experiment: the opening case, and the forecast asked before each of its steps."""

from functools import cache
from pathlib import Path
from random import Random

from chainmark.inspector.trial import Trial
from exercises import Forecast, load_template
from exercises.blanks import forecast_for
from exercises.drawing import Draw


@cache
def _draw() -> Draw:
    (recipe,) = load_template(Path(__file__).with_suffix(".toml")).recipes
    return Draw(recipe, Random(0))


@cache
def opening_trial() -> Trial:
    return Trial(_draw().recipe.network, _draw().givens)


@cache
def forecasts() -> dict[str, Forecast]:
    return {question.id: forecast_for(question, _draw()) for question in _draw().recipe.questions}
