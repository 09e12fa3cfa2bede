"""Numbers, vectors and matrices: choose among the conventions for commas and spaces."""

import json
import re
from collections.abc import Iterator

import numpy as np

from grader.reading.errors import Unreadable, check_length, quoted
from grader.reading.functions import Array
from grader.reading.grammar import parse
from grader.reading.printouts import unwrap
from grader.reading.spelling import respell
from grader.reading.stacking import to_array
from grader.reading.tokens import vocabulary
from grader.reading.working import read_last_side

Shape = tuple[int, int]

# Bounded digits keep every plain number finite, and never rounded to zero.
_PLAIN = r"-?(?:[0-9]{1,40}+(?:\.[0-9]{0,40}+)?+|\.[0-9]{1,40}+)(?:e[-+]?[0-9]{1,2}+)?+"
_ROW = rf"\[{_PLAIN}(?:, ?{_PLAIN})*+\]"
PLAIN_NUMBER = re.compile(_PLAIN)
_PLAIN_ARRAY = re.compile(rf"{_ROW}|\[{_ROW}(?:, ?{_ROW})*+\]")

# A page's grid: any cell that is not a plain number is quoted, so it cannot run into another.
_CELL = re.compile(rf'{_PLAIN}|"(?:[^"\\\x00-\x1f]|\\["\\])*+"')
_GRID_ROW = re.compile(rf"\[(?:{_CELL.pattern})(?:, (?:{_CELL.pattern}))*+\]")
_GRID = re.compile(rf"\[{_GRID_ROW.pattern}(?:, {_GRID_ROW.pattern})*+\]")

_TIGHT_COMMA = re.compile(r"(?<=[0-9]),(?=[0-9])")
_COMMAS_ARE_LISTS = re.compile(r"[0-9]\.|\.[0-9]|,[0-9]++,[0-9]|\]\s*+,|^\[[-0-9,]*+\]$")
_COMMA_NUMBER = re.compile(r"(?<![0-9])[0-9]++,[0-9]++")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")
_LOOKS_DECIMAL = re.compile(r"-0,[0-9]|,0[0-9]|(?<![0-9])0,[0-9]{2}|^[^\[(]*$")
_ENTRY_LABEL = re.compile(r"(?:^|(?<=[,;\n\[(]))\s*+[^\W\d][\w/∂^{}]{0,20}? ?= ?")
_SUBSCRIPT = re.compile(r"[0-9]+")
_SEMICOLON_IN_LINE = re.compile(r";(?![ \t]*+(?:\n|$))")
_ARITHMETIC = re.compile(r"[*/^·×,\\]|[0-9] ?\(|\) ?\(")
_DECIMALS = re.compile(r"\.([0-9]+)")

_NUMBERS = vocabulary((), "numbers")
_EVERYWHERE, _OUTSIDE_ROUND, _NOWHERE = ("", "[", "(", "{"), ("", "["), ()


def read_array(text: str, shape: Shape | None = None) -> Array:
    """Read a number, vector or matrix as a finite 2-D array. A flat list is a row.

    `shape` only settles text that has two readings. The result may have another shape.
    """
    if PLAIN_NUMBER.fullmatch(text):
        return np.array(float(text), ndmin=2)
    check_length(text)
    if _PLAIN_ARRAY.fullmatch(text):
        rows = [row.strip(", []").split(",") for row in text.split("]") if row]
        if all(len(row) == len(rows[0]) for row in rows):
            return np.array([[float(entry) for entry in row] for row in rows])
    if '"' in text and (cells := grid_cells(text)):
        return _read_cells(cells)
    return read_by_grammar(text, shape)


def orient(array: Array, shape: Shape) -> Array | None:
    """`array` in `shape`: one row or column in either direction, a true matrix only as it is."""
    if array.shape == shape:
        return array
    return array.T if 1 in shape and array.shape == shape[::-1] else None


def grid_cells(text: str) -> list[list[str]] | None:
    """The cells of a text that `join_cells` made from a grid, or None for any other text."""
    if not _GRID.fullmatch(text):
        return None
    rows = [
        [json.loads(cell) if cell[0] == '"' else cell for cell in _CELL.findall(row)]
        for row in _GRID_ROW.findall(text, 1)
    ]
    return rows if all(len(row) == len(rows[0]) for row in rows) else None


def read_number(text: str) -> float:
    array = read_array(text, (1, 1))
    if array.size > 1:
        raise Unreadable(_several(text))
    return float(array[0, 0])


def _read_cells(cells: list[list[str]]) -> Array:
    array = np.empty((len(cells), len(cells[0])))
    for row, column in np.ndindex(array.shape):
        cell, where = cells[row][column], f"Row {row + 1}, column {column + 1}"
        if not cell.strip():
            raise Unreadable(f"{where} is empty. Fill in every entry, with 0 for a zero.")
        try:
            array[row, column] = read_number(cell)
        except Unreadable as problem:
            raise Unreadable(f"{where}: {problem}") from None
    return array


def read_by_grammar(text: str, shape: Shape | None) -> Array:
    """`read_array` without its short cuts."""
    text = unwrap(respell(text))
    if not text:
        raise Unreadable("There is no number here. Type one, such as -0.25.")
    if text.count("=") > 1 and shape != (1, 1):
        text = _without_entry_labels(text)
    return read_last_side(text, lambda side: (_settle(side, shape), side), _rounds_to)[0]


def _without_entry_labels(text: str) -> str:
    """“δ1 = 0.3, δ2 = 0.4” is a list, as long as its labels count upwards."""
    labels = [label.strip(" \n=") for label in _ENTRY_LABEL.findall(text)]
    stems = {_SUBSCRIPT.sub("", label) for label in labels}
    in_order = labels == sorted(set(labels)) and len(labels) == text.count("=")
    return _ENTRY_LABEL.sub(" ", text).strip() if in_order and len(stems) == 1 else text


def _rounds_to(working: tuple[Array, str], answer: tuple[Array, str]) -> bool:
    (worked, _), (stated, text) = working, answer
    turned = orient(worked, (stated.shape[0], stated.shape[1]))
    if turned is None:
        return False
    decimals = max(map(len, _DECIMALS.findall(text.replace(",", "."))), default=0)
    last_place = 0.0 if "e" in text.lower() or "^" in text else min(0.05, 10.0**-decimals)
    same_side = np.sign(turned) * np.sign(stated) >= 0
    with np.errstate(over="ignore"):
        near = np.abs(turned - stated) <= np.maximum(0.02 * np.abs(stated), last_place)
    return bool((near & same_side).all())


def _settle(text: str, shape: Shape | None) -> Array:
    """The reading that fits `shape`; failing that the usual one, if it has no real rival."""
    usual: dict[bool, Array] = {}
    problems: list[Unreadable] = []
    joined = None
    for decimal_commas, spelled, split_in in _conventions(text):
        try:
            array = to_array(parse(spelled, _NUMBERS, split_in))
        except Unreadable as problem:
            problems.append(problem)
            continue
        if shape and orient(array, shape) is not None:
            if decimal_commas:
                _refuse_thousands(text)
            return array
        if split_in:
            usual.setdefault(decimal_commas, array)
        elif not decimal_commas:
            joined = array
    if not usual:
        raise problems[0]
    if True in usual and (False not in usual or _LOOKS_DECIMAL.search(text)):
        if False in usual:
            raise Unreadable(
                f"The commas in {quoted(text)} could mark decimals or separate entries. "
                "Use a point for decimals, and brackets around a list."
            )
        _refuse_thousands(text)
    array = usual[False] if False in usual else usual[True]
    if "[" not in text and array.size > 1:
        if shape == (1, 1):
            raise Unreadable(_several(text))
        if shape is None and joined is not None and joined.size == 1:
            raise Unreadable(
                f"{quoted(text)} could be a list or a subtraction. "
                "Put commas between entries, or a space on both sides of the minus."
            )
    return array


def _conventions(text: str) -> Iterator[tuple[bool, str, tuple[str, ...]]]:
    """(are commas decimal, the text with points, where spaces split entries), likeliest first."""
    for decimal_commas in (False, True):
        if decimal_commas:
            if not _TIGHT_COMMA.search(text) or _COMMAS_ARE_LISTS.search(text):
                return
            text = _TIGHT_COMMA.sub(".", text)
            if "\n" in text:  # a European spreadsheet puts ; between columns
                text = _SEMICOLON_IN_LINE.sub(",", text)
        yield decimal_commas, text, _EVERYWHERE
        if "(" in text or "{" in text:
            yield decimal_commas, text, _OUTSIDE_ROUND
        # [1 -2] is a list whatever the blank, but 0.5 -0.1*2 may well be one number.
        if "[" not in text or _ARITHMETIC.search(text) or "][" in text:
            yield decimal_commas, text, _NOWHERE


def _refuse_thousands(text: str) -> None:
    numbers = _COMMA_NUMBER.findall(text)
    if all(_THOUSANDS.fullmatch(number) for number in numbers):
        raise Unreadable(
            f"{quoted(numbers[0])} could be {numbers[0].replace(',', '.')} or "
            f"{numbers[0].replace(',', '')}. Use a point for decimals, and nothing for thousands."
        )


def _several(text: str) -> str:
    return (
        f"{quoted(text)} reads as several numbers, and one is wanted. "
        "Use a point for decimals, and nothing for thousands."
    )
