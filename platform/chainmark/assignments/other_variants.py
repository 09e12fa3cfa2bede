"""Finds the variant, among a course's thousands, whose answers a sheet holds."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from threading import Lock
from typing import NamedTuple, TypeAlias
from uuid import UUID

import numpy as np
from django.db.models import Count, Max, QuerySet
from django.utils import timezone

import grader
from chainmark.assignments.handout_queries import course_id_of
from chainmark.sheets.models import Snapshot, Submission, Variant
from chainmark.sheets.other_variants import variants_fitted
from chainmark.sql import joined_rows, placeholders
from exercises import Blank, Problem
from exercises.engine.keys import Key
from exercises.engine.rounding import Array
from grader.other_variants import numeric_answers

# A problem's numeric blanks, each with its number of entries.
Layout: TypeAlias = tuple[tuple[str, int], ...]
_READ_AT_ONCE = 50


class _Keys(NamedTuple):
    """A snapshot's keys, end to end, as the lowest and highest that are right."""

    layout: Layout
    bounds: Array


class _Table(NamedTuple):
    """The keys of all variants with one layout, a column each."""

    variants: list[int]
    drawn_at: Array
    bounds: Array


class _Built(NamedTuple):
    checked_at: datetime
    state: object  # changes when a variant is drawn or deleted
    tables: Mapping[Layout, _Table]


@dataclass
class _Index:
    """One scenario in one course. Threads take turns, so that only one reads the snapshots."""

    variants: QuerySet[Variant]
    keys: Mapping[UUID, _Keys] = field(default_factory=dict)
    built: _Built | None = None
    lock: Lock = field(default_factory=Lock)

    def tables(self, own: UUID, drawn_by: datetime) -> Mapping[Layout, _Table]:
        """They hold at least the variants drawn by then, so a regrade's sheets share one look."""
        with self.lock:
            built = self.built if own in self.keys else None
            if built is None or built.checked_at <= drawn_by:
                now = timezone.now()
                state = self.variants.aggregate(Count("pk"), Max("drawn_at"))
                tables = built.tables if built and built.state == state else self._read()
                self.built = built = _Built(now, state, tables)
        return built.tables

    def _read(self) -> Mapping[Layout, _Table]:
        """Reads only the snapshots that it has not seen."""
        rows = list(self.variants.order_by("pk").values_list("pk", "drawn_at", "snapshot"))
        keys = dict(self.keys)
        keys.update(_read_keys([*{snapshot for _, _, snapshot in rows} - keys.keys()]))
        grouped = defaultdict(list)
        for pk, drawn_at, snapshot in rows:
            if found := keys.get(snapshot):  # or it was deleted this moment
                grouped[found.layout].append((pk, drawn_at.timestamp(), found.bounds))
        tables = {}
        for layout, group in grouped.items():
            pks, times, bounds = zip(*group, strict=True)
            tables[layout] = _Table(list(pks), np.array(times), np.stack(bounds, axis=-1))
        self.keys = keys
        return tables


@lru_cache(maxsize=32)
def _index(course_id: int, scenario: str) -> _Index:
    set_in = {"handout__item__assignment__course": course_id, "handout__item__scenario": scenario}
    return _Index(Variant.objects.filter(**set_in))


@variants_fitted.register
def fitted_in_course(variant: Variant, problem: Problem, submission: Submission) -> list[Variant]:
    """Only variants drawn before the sheet came count, so a regrade finds what marking did."""
    if (course_id := course_id_of(variant)) is None:
        return []
    index = _index(course_id, variant.scenario)
    tables = index.tables(variant.snapshot_id, submission.received_at)
    typed = {
        answer.blank.id: answer.entries or answer.typed.ravel().tolist()
        for answer in numeric_answers(problem, submission.answers)
    }
    scores = [_best(*each, typed, submission.received_at) for each in tables.items() if each[0]]
    right, nearest = max(scores, default=(0, 0))
    if 2 * right <= len(typed) or nearest == variant.pk:
        return []
    other = Variant.objects.select_related("snapshot").filter(pk=nearest).first()
    return (
        [other] if other and grader.fits_variant(problem, submission.answers, other.problem) else []
    )


def old_answers_follow(old: Problem, fresh: Problem) -> bool:
    """Whether these fresh numbers are so near that the old answers would pass for a slip."""
    answers = {blank.id: blank.answer for blank in old.blanks}
    for blank in fresh.blanks if old.notation != fresh.notation else ():
        if blank.id in answers and (was := old.blank(blank.id).computed).shape:
            key = Key(np.reshape(was.key, was.shape), np.reshape(was.band, was.shape))
            answers[blank.id] = blank.keyed(key).answer
    marks = grader.grade(fresh, answers).marks
    return any(mark.verdict == "follows" for mark in marks.values())


def _best(
    layout: Layout, table: _Table, typed: Mapping[str, list[float]], before: datetime
) -> tuple[int, int]:
    """The most blanks that are right for any one of these variants, and that variant's id."""
    entries = np.concatenate(
        [typed[id_] if len(typed.get(id_, ())) == size else [np.nan] * size for id_, size in layout]
    )[:, None]
    low, high = table.bounds
    ends = np.cumsum([size for _, size in layout])
    blanks = np.split((low <= entries) & (entries <= high), ends[:-1])
    right = np.sum([blank.all(axis=0) for blank in blanks], axis=0)
    counts = right * (table.drawn_at <= before.timestamp())
    return int(counts.max()), table.variants[counts.argmax()]


def _read_keys(snapshots: list[UUID]) -> Iterator[tuple[UUID, _Keys]]:
    for start in range(0, len(snapshots), _READ_AT_ONCE):
        ids = [pk.hex for pk in snapshots[start : start + _READ_AT_ONCE]]
        sql = f"FROM sheets_snapshot n WHERE n.id IN ({placeholders(len(ids))})"
        for [snapshot] in joined_rows({"n": Snapshot}, sql, *ids):
            asked = map(Blank.from_dict, snapshot.problem["blanks"])
            blanks = [blank.computed for blank in asked if blank.step and blank.key]
            key = np.array([entry for blank in blanks for entry in blank.key])
            band = np.array([margin for blank in blanks for margin in blank.band])
            layout = tuple((blank.id, len(blank.key)) for blank in blanks)
            yield snapshot.pk, _Keys(layout, np.array([key - band, key + band]))
