"""A sheet as it is shown. Templates get marks and solutions only through here."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from django.template.loader import render_to_string
from django.utils.text import get_text_list

import exercises
import grader
from chainmark.sheets.diagram import Diagram, network_diagram
from chainmark.sheets.drafts import Cells, texts_of
from chainmark.sheets.fields import cells_of, grid_shape
from chainmark.sheets.marking import GUESSABLE
from chainmark.sheets.models import Submission, Variant
from chainmark.sheets.permissions import (
    EditWording,
    Link,
    Rules,
    edit_wordings,
    refusal,
    solution_links,
)
from chainmark.sheets.working import on_the_page, working_is_open
from grader.diagnosis import mistakes_for
from grader.marks import Mark
from grader.preview import symbols_of

State = Submission.State


class Verdict(NamedTuple):
    words: str
    icon: str
    tone: str


_VERDICTS = {
    "correct": Verdict("Correct", "check", "success"),
    "follows": Verdict("Follows from your numbers", "follow", "info"),
    "incorrect": Verdict("Not right yet", "cross", "error"),
    "unreadable": Verdict("Could not be read", "alert", "warning"),
    "empty": Verdict("Left empty", "", ""),
}
_FINAL_VERDICTS = _VERDICTS | {"incorrect": _VERDICTS["incorrect"]._replace(words="Not right")}
_NUMERIC = ("number", "vector", "matrix")
# Enough for any number that NumPy prints.
WIDEST_CELL = 24


class Cell(NamedTuple):
    text: str
    wrong: bool
    size: int  # in characters: the longest text in its column


class Feedback(NamedTuple):
    """All that `sheets/mark.html` shows of a mark."""

    kind: str
    verdict: Verdict
    mistake: str
    message: str
    wrong_cells: tuple[int, ...]
    wrong_places: str


@dataclass(frozen=True)
class Line:
    """One blank, with what was typed in it and how that was marked."""

    problem: exercises.Problem
    blank: exercises.Blank
    number: int
    text: str
    mark: Mark | None
    hints_taken: int
    first_try_only: bool
    # A grid's cells as they were typed, where those are known.
    cells: list[list[str]] | None = None
    wording: EditWording | None = None
    open: bool = True  # whether it can still be put right

    @cached_property
    def verdict(self) -> Verdict | None:
        return (
            (_VERDICTS if self.open else _FINAL_VERDICTS)[self.mark.verdict] if self.mark else None
        )

    @property
    def message(self) -> str:
        """What the mark says beyond its verdict."""
        if self.mark is None or self.mark.verdict in ("correct", "empty"):
            return ""
        return f"{self.mark.message} {self.wording.explanation if self.wording else ''}".strip()

    @property
    def untouched_form(self) -> tuple[object, ...] | None:
        """All that `sheets/blank.html` shows of a numeric blank, while nothing is typed in it."""
        blank, typed = self.blank, self.text or any(map(any, self.cells or ()))
        if typed or self.mark or self.hints_taken or blank.kind not in _NUMERIC:
            return None
        words = (blank.id, blank.kind, blank.prompt, blank.spoken, blank.label, blank.names)
        return (self.number, self.share, blank.shape, blank.shape_hidden, *words)

    @property
    def chosen(self) -> list[exercises.Option]:
        return self.blank.options_in(self.text)

    @property
    def share(self) -> float:
        """The fraction of the problem's marks that this blank carries."""
        return self.blank.weight / sum(blank.weight for blank in self.problem.blanks)

    @cached_property
    def mistake(self) -> exercises.Mistake | None:
        named = self.mark and self.mark.mistake
        return mistakes_for(self.problem, self.blank).get(named) if named else None

    @property
    def symbols(self) -> dict[str, str]:
        """A formula's names, each with its TeX."""
        return symbols_of(self.blank)

    @cached_property
    def wrong_cells(self) -> list[int]:
        """The grid's wrong cells, numbered from 0 and row by row."""
        shape = grid_shape(self.blank)
        if not (shape and self.mark):
            return []
        return [row * shape[1] + column for row, column in self.mark.wrong_entries]

    @property
    def wrong_places(self) -> str:
        """The wrong entries in words, where only some are wrong."""
        entries, shape = self.mark.wrong_entries if self.mark else (), self.blank.shape
        if not (shape and 0 < len(entries) < shape[0] * shape[1]):
            return ""
        if self.blank.kind == "vector":
            numbers = [str(row + column + 1) for row, column in entries]
            return f"{'entries' if entries[1:] else 'entry'} {get_text_list([*numbers], 'and')}"
        return "; ".join(f"row {row + 1}, column {column + 1}" for row, column in entries)

    @property
    def feedback(self) -> Feedback | None:
        if self.mark is None or self.verdict is None:
            return None
        named = self.wording or self.mistake
        kind, mistake = self.mark.verdict, named.title if named else ""
        cells = tuple(self.wrong_cells)
        return Feedback(kind, self.verdict, mistake, self.message, cells, self.wrong_places)

    @cached_property
    def grid(self) -> list[list[Cell]] | None:
        if not (shape := grid_shape(self.blank)):
            return None
        rows = self.cells or cells_of(self.text, shape)
        sizes = [min(WIDEST_CELL, max(1, *map(len, column))) for column in zip(*rows, strict=True)]
        return [
            [
                Cell(text, row * shape[1] + column in self.wrong_cells, sizes[column])
                for column, text in enumerate(texts)
            ]
            for row, texts in enumerate(rows)
        ]

    @property
    def hints(self) -> tuple[str, ...]:
        return self._every_hint[: self.hints_taken] if self.hints_taken else ()

    @property
    def more_hints(self) -> bool:
        # Hints take milliseconds to work out, so that waits until one is asked for.
        if not self.hints_taken:
            return bool(self.blank.step or self.blank.hint)
        return self.hints_taken < len(self._every_hint)

    @cached_property
    def _every_hint(self) -> tuple[str, ...]:
        return exercises.hints(self.problem, self.blank.id)


@dataclass(frozen=True)
class Sheet:
    """A problem with some answers in it. By default it is read-only and shows everything."""

    problem: exercises.Problem
    answers: Mapping[str, str] = field(default_factory=dict)
    submission: Submission | None = None
    hints: Mapping[str, int] = field(default_factory=dict)
    first_try_only: bool = False
    marks_visible: bool = True
    shows_solution: bool = False
    open: bool = False
    cells: Cells = field(default_factory=dict)
    # Nothing is marked yet, but text that could not be read is pointed out.
    proofread: bool = False
    with_working: bool = False

    @cached_property
    def lines(self) -> list[Line]:
        return [
            Line(
                self.problem,
                blank,
                number,
                self.answers.get(blank.id, ""),
                mark,
                self.hints.get(blank.id, 0),
                self.first_try_only and blank.kind in GUESSABLE,
                texts_of(self.cells.get(blank.id, [])),
                self._wording(mark),
                self.open,
            )
            for number, blank in enumerate(on_the_page(self.problem, self.with_working), 1)
            for mark in [self._proofread(blank) if self.proofread else self._mark(blank.id)]
        ]

    @property
    def scored_lines(self) -> list[Line]:
        return [line for line in self.lines if not line.blank.optional]

    @property
    def working_lines(self) -> list[Line]:
        """None once it is too late to fill them in, unless the student has."""
        lines = [line for line in self.lines if line.blank.optional]
        return lines if self.open or any(line.text.strip() for line in lines) else []

    @property
    def correct(self) -> int:
        return self._count("correct")

    @property
    def follows(self) -> int:
        return self._count("follows")

    @property
    def answered(self) -> int:
        return sum(bool(line.text.strip()) for line in self.lines)

    @property
    def unreadable(self) -> int:
        return sum(bool(line.mark and line.mark.verdict == "unreadable") for line in self.lines)

    @cached_property
    def is_weighted(self) -> bool:
        return len({blank.weight for blank in on_the_page(self.problem)}) > 1

    @property
    def has_arithmetic(self) -> bool:
        return any(blank.step and blank.kind in _NUMERIC for blank in self.problem.blanks)

    @property
    def diagram(self) -> Diagram | None:
        problem = self.problem
        if not problem.show_diagram:
            return None
        return network_diagram(
            problem.sizes, problem.activations, problem.loss is not None, notation=problem.notation
        )

    @cached_property
    def solution(self) -> exercises.Solution | None:
        return exercises.worked_solution(self.problem) if self.shows_solution else None

    def _count(self, verdict: str) -> int:
        marked = self.submission and self.submission.sheet
        marks = marked.marks.values() if marked else ()
        return sum(mark.verdict == verdict for mark in marks if mark.weight)

    def _proofread(self, blank: exercises.Blank) -> Mark | None:
        error = grader.preview(blank, self.answers.get(blank.id, "")).error
        return Mark("unreadable", message=error) if error else None

    def _wording(self, mark: Mark | None) -> EditWording | None:
        if not (mark and mark.edit and self.submission):
            return None
        return next(iter(edit_wordings.collect(self.submission.variant_id, mark.edit.id)), None)

    def _mark(self, blank_id: str) -> Mark | None:
        submission = self.submission
        if not (submission and submission.sheet) or submission.state == State.PENDING:
            return None
        if submission.answers.get(blank_id, "").strip() != self.answers.get(blank_id, "").strip():
            return None
        mark = submission.sheet.marks[blank_id]
        if submission.state == State.HANDED_BACK:
            return mark if mark.verdict == "unreadable" else None
        return mark if self.marks_visible and (mark.weight or mark.verdict != "empty") else None


@dataclass(frozen=True)
class Desk:
    """A student's own variant, as far as its rules let them see it."""

    variant: Variant
    rules: Rules
    answers: Mapping[str, str]
    submission: Submission | None
    # Why the request just made changed nothing.
    complaint: str = ""
    cells: Cells = field(default_factory=dict)

    @cached_property
    def closed(self) -> str:
        return refusal(self.variant, self.rules)

    @cached_property
    def sheet(self) -> Sheet:
        return Sheet(
            self.variant.problem,
            self.answers,
            self.submission,
            self.variant.hints,
            self.variant.first_try_only,
            self.rules.marks_visible,
            shows_solution=self.rules.solution and self.variant.solution_seen_at is not None,
            open=not self.closed,
            cells=self.cells,
            proofread=self.rules.saves_only and not self.closed,
            with_working=working_is_open(self.variant, self.rules),
        )

    @property
    def solved(self) -> bool:
        return self.rules.marks_visible and self.variant.solved_at is not None

    @property
    def shows_forecast_answer(self) -> bool:
        return self.solved or self.sheet.shows_solution

    @property
    def attempts_left(self) -> int | None:
        limit = self.rules.attempt_limit
        return None if limit is None else max(0, limit - self.variant.attempts)

    @property
    def links(self) -> tuple[Link, ...]:
        return (*(self.rules.afterwards if self.closed else ()), *self.rules.onward())

    @property
    def solution_actions(self) -> list[Link]:
        return solution_links.collect(self.variant)


@lru_cache(maxsize=2048)
def drawn_mark(number: int, feedback: Feedback | None) -> str:
    """A class gets the same few marks over and over, so each is drawn once."""
    context = {"number": number, "feedback": feedback, "desk": True}
    return render_to_string("sheets/mark.html", context)


def review(submission: Submission) -> Sheet:
    """For `sheets/review.html`. The caller decides who may see it."""
    variant = submission.variant
    return Sheet(
        variant.problem,
        submission.answers,
        submission,
        first_try_only=variant.first_try_only,
        with_working=True,
    )


def specimen(problem: exercises.Problem, solution: bool = False) -> Sheet:
    """An unanswered problem, for `sheets/review.html`."""
    return Sheet(problem, shows_solution=solution)
