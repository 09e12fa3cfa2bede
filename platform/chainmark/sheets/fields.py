"""Between the page's fields and the one text that each blank is marked from."""

from dataclasses import replace

from django.http import QueryDict

import exercises
import grader
from grader.reading import MAX_LENGTH, Unreadable, join_cells, split_cells
from grader.reading.arrays import read_number

# Well past what the grader reads, so that it is the grader which says a text is too long.
MAX_STORED = 4 * MAX_LENGTH


def grid_shape(blank: exercises.Blank) -> tuple[int, int] | None:
    """None where the blank is a single field, as it must be when its shape is the question."""
    return blank.shape if blank.kind in ("vector", "matrix") and not blank.shape_hidden else None


def read_answers(problem: exercises.Problem, posted: QueryDict) -> dict[str, str]:
    return {blank.id: _text(blank, posted) for blank in problem.blanks}


def cells_of(text: str, shape: tuple[int, int]) -> list[list[str]]:
    """Text that does not fit the grid stays whole in its first cell, so nothing is lost."""
    if cells := split_cells(text, shape):
        return cells
    cells = [[""] * shape[1] for _ in range(shape[0])]
    cells[0][0] = text
    return cells


def pasted_cells(blank: exercises.Blank, text: str) -> list[str] | None:
    """A paste spread over the blank's grid, row by row, if it is an array that fits."""
    shape = grid_shape(blank)
    try:
        read_number(text)
    except Unreadable:
        if shape and (cells := split_cells(text, shape)):
            return [cell for row in cells for cell in row]
    return None


def reading_of(blank: exercises.Blank, posted: QueryDict) -> "grader.Preview | None":
    """How the field being typed in is read: in a grid, one cell, unless it holds them all."""
    text, cell = _text(blank, posted), posted.get("cell", "")[:MAX_STORED]
    if grid_shape(blank) and text != cell.strip():
        blank, text = replace(blank, kind="number", shape=(1, 1)), cell
    return grader.preview(blank, text) if text.strip() else None


def _text(blank: exercises.Blank, posted: QueryDict) -> str:
    typed = posted.getlist(f"answer-{blank.id}")
    shape = grid_shape(blank)
    if shape and len(typed) == shape[0] * shape[1]:
        text = join_cells([typed[at : at + shape[1]] for at in range(0, len(typed), shape[1])])
    else:
        text = typed[0] if typed else ""
    # PostgreSQL cannot store NUL. Its stand-in is just as unreadable.
    return text[:MAX_STORED].replace("\0", "\ufffd")
