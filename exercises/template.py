"""A scenario's template: TOML read into checked, immutable recipes."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from exercises.expressions import Expression, Text
from exercises.functions import ACTIVATION_NAMES, LOSSES
from exercises.network import MATRICES, MAX_LAYERS, Network, TemplateError, is_step, step_name
from exercises.questions import Question, parse_forecast, parse_question
from exercises.rounding import Precision
from exercises.sources import Source, parse_source
from exercises.tables import QUOTES_ADVICE, Table, one_of

MAX_TEMPLATE = 40_000
MAX_VARIATIONS = 12
MAX_BLANKS = 30
MAX_TITLE = 200
MAX_LINE = 4500  # tomllib takes quadratic time over one long dotted key
MAX_DRAWS = 3000
# Each of these is worked out again for every variant.
_MOST_USES = {"{{": 200, "nudged_loss": 24}
# Characters of expressions to evaluate in the search for one variant: about a second's worth.
_DRAWING_EFFORT = 600_000

_FOLDER = Path(__file__).with_name("scenarios")
_RECIPE_KEYS = (
    *("activations", "loss", "decimals", "significant", "hold_bias", "cases", "sizes"),
    *("values", "givens", "require", "ask", "blanks", "plant_bug"),
    *("story", "hide", "diagram", "forecast", "closing"),
)
_KEYS = ("title", "summary", "topic", "order", "varies", "variations", *_RECIPE_KEYS)


@dataclass(frozen=True, eq=False)
class Recipe:
    """One way to make a variant: the template, with one of its variations laid over it."""

    network: Network
    precision: Precision
    values: Mapping[str, Source]
    givens: Mapping[str, Source]
    sizes: tuple[Expression, ...]
    conditions: tuple[Expression, ...]
    questions: tuple[Question, ...]
    bug_lines: tuple[str, ...]
    story: Text
    hidden: tuple[str, ...]
    diagram: bool
    forecast: Question | None
    closing: Text
    share: float  # of the effort that vetting may spend, which many variations must divide
    most_draws: int

    @property
    def drawn(self) -> bool:
        sources = (*self.values.values(), *self.givens.values())
        return any(source.choices > 1 or source.one_hot for source in sources)


@dataclass(frozen=True, eq=False)
class Template:
    id: str
    title: str
    summary: str
    topic: str
    order: int
    varies: bool  # false where the answer hardly varies, so that it should earn no points
    source: str
    recipes: tuple[Recipe, ...]

    @property
    def skills(self) -> tuple[str, ...]:
        skills = [question.skill for recipe in self.recipes for question in recipe.questions]
        skills += ["checking" for recipe in self.recipes if recipe.bug_lines]
        return tuple(dict.fromkeys(skills))


def scenarios() -> list[str]:
    """The built-in scenarios' ids, in teaching order."""
    return list(_built_in())


@cache
def _built_in() -> dict[str, Template]:
    templates = [_read(path) for path in _FOLDER.glob("*.toml")]
    return {template.id: template for template in sorted(templates, key=lambda t: t.order)}


def load_template(scenario: str | Path) -> Template:
    """A built-in scenario by its id, or the template in a file."""
    if isinstance(scenario, str) and scenario in _built_in():
        return _built_in()[scenario]
    path = Path(scenario)
    if not path.suffix and not path.is_file():
        one_of(str(scenario), scenarios(), "scenario")
    return _read(path)


def _read(path: Path) -> Template:
    try:
        with path.open("rb") as file:
            content = file.read(4 * MAX_TEMPLATE + 1)
    except OSError as error:
        raise TemplateError(f"Cannot read {path}: {error.strerror}.") from None
    return parse_template(content, path.stem)


@lru_cache(maxsize=256)
def parse_template(source: str | bytes, id: str = "custom") -> Template:
    if isinstance(source, bytes):
        source = str(from_bytes(source, cp_isolation=["utf_8", "utf_16", "cp1252"]).best() or "")
    _check_size(source)
    table = Table(_toml(source), "", _KEYS)
    return Template(
        id=id,
        title=_heading(table, "title", "Work through the chain"),
        summary=table.get("summary", str, ""),
        topic=_heading(table, "topic", "More problems"),
        order=table.get("order", int, 0),
        varies=table.get("varies", bool, True),
        source=source,
        recipes=_recipes(table),
    )


def _check_size(source: str) -> None:
    if len(source) > MAX_TEMPLATE:
        raise TemplateError(f"A template can have {MAX_TEMPLATE:,} characters.")
    for number, line in enumerate(source.split("\n"), 1):
        if len(line) > MAX_LINE:
            raise TemplateError(f"Line {number} is too long: one can have {MAX_LINE:,} characters.")
    for text, most in _MOST_USES.items():
        if source.count(text) > most:
            raise TemplateError(f"A template can use `{text}` {most} times.")


def _toml(source: str) -> dict[str, Any]:
    try:
        return tomllib.loads(source.removeprefix("\ufeff"))
    except ValueError as error:
        advice = f" {QUOTES_ADVICE}" if "Unescaped" in str(error) or "hex" in str(error) else ""
        raise TemplateError(f"This is not valid TOML: {error}.{advice}") from None
    except RecursionError:
        raise TemplateError("This template's lists are nested too deeply.") from None


def _heading(table: Table, key: str, default: str) -> str:
    text = table.get(key, str, default).strip()
    if not 1 <= len(text) <= MAX_TITLE:
        raise TemplateError(f"{key} must have from 1 to {MAX_TITLE} characters.")
    return text


def _recipes(table: Table) -> tuple[Recipe, ...]:
    _check_order(table)
    variations = table.tables("variations", _RECIPE_KEYS)
    if len(variations) > MAX_VARIATIONS:
        raise TemplateError(f"variations: a template can have {MAX_VARIATIONS}.")
    recipes = [] if variations else [_recipe(table, 1)]
    for variation in variations:
        try:
            overlaid = Table(_overlaid(table.entries, variation.entries), "")
            recipes.append(_recipe(overlaid, min(1, 2 / len(variations))))
        except TemplateError as error:
            raise TemplateError(f"With {variation.path}: {error}") from None
    asked = {question.id for recipe in recipes for question in recipe.questions}
    if unused := [name for name in table.table("blanks") if name not in asked]:
        raise TemplateError(f"blanks.{unused[0]} is never asked. Add it to `ask`.")
    return tuple(recipes)


def _overlaid(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A variation adds to tables and to `require`, and replaces everything else."""
    merged = dict(base)
    for key, value in changes.items():
        old = merged.get(key)
        if isinstance(old, dict) and isinstance(value, dict):
            value = {**old, **value}
        elif key == "require" and isinstance(old, list) and isinstance(value, list):
            value = old + value
        merged[key] = value
    return merged


def _recipe(table: Table, share: float) -> Recipe:
    network = _network(table)
    givens = table.table("givens")
    values = table.table("values")
    for name in values:
        if is_step(name) or not name.isidentifier():
            raise TemplateError(f"values.{name}: choose a plain name that is not a step's.")
    for name in table.words("hide"):
        one_of(name, givens.entries, "hide")
    sizes = table.expressions("sizes")
    if sizes and len(sizes) != network.depth + 1:
        raise TemplateError("sizes must list the inputs, then each layer's units.")
    return Recipe(
        network=network,
        precision=_precision(table),
        values={n: parse_source(values.entries[n], values.key(n), False) for n in values},
        givens={name: _given(givens, name, network) for name in givens},
        sizes=sizes,
        conditions=table.expressions("require"),
        questions=_questions(table, network),
        bug_lines=table.words("plant_bug"),
        story=table.text("story"),
        hidden=table.words("hide"),
        diagram=table.get("diagram", bool, True),
        forecast=parse_forecast(table) if "forecast" in table else None,
        closing=table.text("closing"),
        share=share,
        most_draws=_most_draws(table),
    )


def _check_order(table: Table) -> None:
    """In TOML a key written below a [heading] belongs to that table."""
    for name in table.table("givens"):
        if name in _KEYS and name != "loss":
            raise TemplateError(f"givens.{name}: put `{name}` above [givens].")


def _most_draws(table: Table) -> int:
    sources = (*table.table("values").entries.values(), *table.table("givens").entries.values())
    text = "".join(
        item for item in (*sources, *table.get("require", list, [])) if type(item) is str
    )
    effort = len(text) + 300 * text.count("nudged_loss")
    return min(MAX_DRAWS, _DRAWING_EFFORT // max(1, effort))


def _network(table: Table) -> Network:
    table.get("activations", list)
    activations = tuple(
        one_of(a, ACTIVATION_NAMES, "activations") for a in table.words("activations")
    )
    if not 1 <= len(activations) <= MAX_LAYERS:
        raise TemplateError(f"activations must list from 1 to {MAX_LAYERS} layers.")
    cases: list[tuple[str, str | None]] = []
    for name in (named := table.table("cases")):
        if (
            not re.fullmatch("[a-z]{1,12}", name)
            or name in ("new", "sum", "data")
            or len(cases) > 3
        ):
            raise TemplateError(
                f"cases.{name}: up to four cases, each named by one short lower-case word "
                "other than new, sum and data."
            )
        cases.append((name, _loss(named.table(name, ("loss",)))))
    return Network(activations, _loss(table), tuple(cases), table.get("hold_bias", bool, False))


def _loss(table: Table) -> str | None:
    return table.choice("loss", LOSSES) if "loss" in table else None


def _precision(table: Table) -> Precision:
    if "significant" not in table:
        return Precision(table.count("decimals", 4, 1, 10))
    if "decimals" in table:
        raise TemplateError("significant: set this or `decimals`, not both.")
    return Precision(table.count("significant", 4, 2, 10), significant=True)


def _given(givens: Table, step_id: str, network: Network) -> Source:
    key = givens.key(step_id)
    name = step_name(step_id, key)
    if name.case not in ("", "new", *dict(network.cases)):
        raise TemplateError(f"{key}: there is no [cases.{name.case}].")
    return parse_source(givens.entries[step_id], key, name.kind in MATRICES)


def _questions(table: Table, network: Network) -> tuple[Question, ...]:
    asked, described = table.words("ask"), table.table("blanks")
    if not 1 <= len(asked) <= MAX_BLANKS:
        raise TemplateError(f"ask must list from 1 to {MAX_BLANKS} steps or blanks.")
    if twice := [blank_id for blank_id in asked if asked.count(blank_id) > 1]:
        raise TemplateError(f"ask lists '{twice[0]}' twice.")
    return tuple(parse_question(blank_id, described, network) for blank_id in asked)
