"""What a template asks, before any numbers are drawn."""

import re
from dataclasses import dataclass

from exercises.expressions import Expression, Text
from exercises.formulas import step_named
from exercises.mistakes import MISTAKES
from exercises.network import Network, TemplateError, is_step, step_name
from exercises.skills import SKILLS, skill_of, stage_of
from exercises.tables import Table, expression, one_of

_SHARED = ("kind", "prompt", "label", "hint", "explanation", "skill")
_KEYS = {
    "step": (*_SHARED, "step", "entry", "hide_shape"),
    "formula": (*_SHARED, "step", "names", "forbid"),
    "matrix_formula": (*_SHARED, "step", "names"),
    "number": (*_SHARED, "answer"),
    "shape": (*_SHARED, "answer"),
    "choice": (*_SHARED, "options"),
}
_FORBIDDABLE = ("sigmoid", "sigmoid'", "tanh", "tanh'")
_NO_TEXT = Text(())


@dataclass(frozen=True)
class Offer:
    """An option, and when it is the right one."""

    text: Text
    right_when: Expression | None
    mistake: str | None


@dataclass(frozen=True)
class Question:
    id: str
    kind: str
    key: str  # where it stands in the template
    stage: str = "other"
    skill: str = "checking"
    prompt: Text = _NO_TEXT
    label: Text = _NO_TEXT
    hint: Text = _NO_TEXT
    explanation: Text = _NO_TEXT
    step: str | None = None
    entry: tuple[Expression, ...] = ()
    hide_shape: bool = False
    answer: Expression | None = None
    offers: tuple[Offer, ...] = ()
    names: tuple[str, ...] = ()
    forbidden: tuple[str, ...] = ()


def parse_question(blank_id: str, described: Table, network: Network) -> Question:
    if blank_id not in described:
        step_name(blank_id, "ask")
    elif not re.fullmatch(r"[A-Za-z]\w{0,39}", blank_id, re.ASCII) or blank_id.startswith("bug_"):
        raise TemplateError(f"blanks.{blank_id}: use letters, digits and _, and not bug_ first.")
    kind = described.table(blank_id).choice("kind", _KEYS, "step")
    table = described.table(blank_id, _KEYS[kind])
    step, stage = None, "other"
    if "step" in _KEYS[kind]:
        step = table.get("step", str, blank_id if is_step(blank_id) else None)
        step_name(step, table.key("step"))
        stage = stage_of(step, network.depth)
    entry = table.expressions("entry")
    if len(entry) not in (0, 2):
        raise TemplateError(f"{table.key('entry')} must be [row, column], counted from 1.")
    answered = "answer" in _KEYS[kind]
    return Question(
        id=blank_id,
        kind=kind,
        key=table.path if blank_id in described else "ask",
        stage=stage,
        skill=table.choice("skill", SKILLS, "shapes" if kind == "shape" else skill_of(stage)),
        prompt=table.text("prompt", "" if step else None),
        label=table.text("label"),
        hint=table.text("hint"),
        explanation=table.text("explanation"),
        step=step,
        entry=entry,
        hide_shape=table.get("hide_shape", bool, False),
        answer=expression(table.entries.get("answer"), table.key("answer")) if answered else None,
        offers=_offers(table) if kind == "choice" else (),
        names=_names(table, step, kind) if step and kind != "step" else (),
        forbidden=tuple(
            one_of(n, _FORBIDDABLE, table.key("forbid")) for n in table.words("forbid")
        ),
    )


def parse_forecast(template: Table) -> Question:
    table = template.table("forecast", ("question", "options", "explanation"))
    return Question(
        "forecast",
        "choice",
        "forecast",
        prompt=table.text("question", None),
        explanation=table.text("explanation"),
        offers=_offers(table),
    )


def _offers(table: Table) -> tuple[Offer, ...]:
    options = table.tables("options", ("text", "when", "mistake"))
    if not 2 <= len(options) <= 8 or not any("when" in option for option in options):
        raise TemplateError(
            f"{table.key('options')} must list 2 to 8, with `when` on those that can be right."
        )
    return tuple(
        Offer(
            option.text("text", None),
            _condition(option),
            option.choice("mistake", MISTAKES) if "mistake" in option else None,
        )
        for option in options
    )


def _condition(option: Table) -> Expression | None:
    when = option.entries.get("when", False)
    return None if when is False else expression(1 if when is True else when, option.key("when"))


def _names(table: Table, step: str, kind: str) -> tuple[str, ...]:
    names, matrix = table.words("names"), kind == "matrix_formula"
    try:
        if step in [step_named(name, matrix) for name in names]:
            raise TemplateError(f"`names` holds {step} itself, which would answer the question.")
    except TemplateError as error:
        raise TemplateError(f"{table.path}: {error}") from None
    return names
