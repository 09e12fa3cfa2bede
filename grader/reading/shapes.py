"""Shapes, such as (3, 4) and 3×4, and choices."""

import re
from collections.abc import Iterable, Sequence

from grader.reading.errors import Unreadable, check_length, quoted
from grader.reading.grammar import Separators, parse
from grader.reading.printouts import unwrap
from grader.reading.spelling import respell
from grader.reading.tokens import HEDGE, ONE_ANSWER, vocabulary
from grader.reading.tree import Brackets, Node, Number, Product, ungrouped
from grader.reading.working import read_last_side

_WORDS = [
    (re.compile(pattern, re.IGNORECASE), plain)
    for pattern, plain in [
        (r"\b([0-9]+) ?rows?(?:,| and| by| ?[x×])? ?([0-9]+) ?col(?:umn)?s?\b", r"\1×\2"),
        (r"\b([0-9]+) ?col(?:umn)?s?(?:,| and| by| ?[x×])? ?([0-9]+) ?rows?\b", r"\2×\1"),
        (r"-?by-?|times", "×"),
        (r"^an? | (?:matrix|array|tensor|(?:column |row )?vector)$", ""),
        (r"\bR ?\^", ""),
        (r"^shape ?(?=[(\[0-9])", ""),
    ]
]
_CHOICE_TRIM = " \t\r\n()[].\"'"


def read_shape(text: str) -> tuple[int, ...]:
    text = unwrap(respell(text))
    for pattern, plain in _WORDS:
        text = pattern.sub(plain, text)
    return read_last_side(text.strip(), _sizes, same_shape)


def same_shape(a: Sequence[int], b: Sequence[int]) -> bool:
    return with_columns(a) == with_columns(b)


def with_columns(shape: Sequence[int]) -> tuple[int, ...]:
    """Vectors are columns, so (3,) is 3×1 and not 1×3."""
    return (shape[0], 1) if len(shape) == 1 else tuple(shape)


def _sizes(text: str) -> tuple[int, ...]:
    try:
        tree = ungrouped(parse(text, vocabulary((), "numbers"), Separators(("", "(", "["))))
    except Unreadable:
        raise _not_a_shape(text) from None
    parts: tuple[Node, ...] = (tree,)
    if isinstance(tree, Brackets) and 1 in (len(tree.rows), max(map(len, tree.rows))):
        parts = tuple(entry for row in tree.rows for entry in row)
    elif isinstance(tree, Product) and set(tree.operators[1:]) <= {"*", "·"}:
        parts = tree.factors
    sizes = [part.value for part in map(ungrouped, parts) if isinstance(part, Number)]
    if len(sizes) < len(parts) or "." in text or not all(s.is_integer() and s < 1e9 for s in sizes):
        raise _not_a_shape(text)
    return tuple(map(int, sizes))


def _not_a_shape(text: str) -> Unreadable:
    if HEDGE.search(text):
        return Unreadable(ONE_ANSWER)
    return Unreadable(f"{quoted(text)} is not a shape. Type whole numbers, as rows × columns.")


def read_choice(text: str, option_ids: Iterable[str]) -> str:
    check_length(text)
    options = list(option_ids)
    if text.strip() in options:
        return text.strip()
    matches = [option for option in options if bare_choice(option) == bare_choice(text)]
    if len(matches) != 1:
        raise Unreadable(f"{quoted(text)} is not one of the options. Choose one of them.")
    return matches[0]


def bare_choice(text: str) -> str:
    """(B), b. and b are one choice."""
    return respell(text).strip(_CHOICE_TRIM).casefold()
