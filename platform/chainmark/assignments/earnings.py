"""Reads the credit for each part of an assignment from the stored marks."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from typing import TypeAlias

from django.db.models import Case, F, FloatField, Value, When
from django.db.models.functions import Coalesce

from chainmark.assignments.credit import Attempt, Credit, best_credit, streak_credit
from chainmark.assignments.models import Handout, Item
from chainmark.sheets.models import Submission

Part: TypeAlias = tuple[int, int]  # an item's id, and a number within it; a streak is number 1

IDS_AT_ONCE = 30_000  # SQLite takes 32,766 parameters


def credits_by_work(
    dues: Mapping[int, datetime], items: Mapping[int, Item]
) -> dict[int, dict[Part, Credit]]:
    """For each Work id in `dues` that has an attempt, the credit of each part attempted."""
    credits: dict[int, dict[Part, Credit]] = defaultdict(dict)
    for work, part, credit in _credits(dues, items):
        # A part has several variants once fresh numbers have replaced some.
        if earlier := credits[work].get(part):
            credit = Credit(max(earlier.on_time, credit.on_time), max(earlier.best, credit.best))
        credits[work][part] = credit
    return credits


def _credits(
    dues: Mapping[int, datetime], items: Mapping[int, Item]
) -> Iterator[tuple[int, Part, Credit]]:
    """Nearly all work is on time and unaided, and then a variant's summary says everything."""
    quizzes = {pk for pk, item in items.items() if item.assignment.is_quiz}
    involved = {pk for pk, i in items.items() if i.streak or i.assignment.hint_cost} - quizzes
    late = Case(When(variant__best_at__gt=F("item__assignment__due_at"), then=Value(1)), default=0)
    score = Coalesce("final_sheet__score", "variant__best_score", output_field=FloatField())
    to_replay: dict[int, tuple[int, Item, int]] = {}
    for works in _batches(list(dues)):
        attempted = Handout.objects.filter(work__in=works, variant__attempts__gt=0)
        rows = attempted.values_list("variant", "work", "item", "number", score, late)
        for variant, work, item_id, number, best, is_late in rows:
            if item_id not in items:  # added since they were read
                continue
            if item_id in involved or (is_late and item_id not in quizzes):
                to_replay[variant] = work, items[item_id], number
            else:
                yield work, (item_id, number), _on_time(best)

    for (work, item, number), attempts in _histories(to_replay).items():
        hint_cost = item.assignment.hint_cost / 100
        if item.streak:
            yield work, (item.pk, 1), streak_credit(attempts, item.count, dues[work], hint_cost)
        else:
            yield work, (item.pk, number), best_credit(attempts, dues[work], hint_cost)


def _histories(
    places: Mapping[int, tuple[int, Item, int]],
) -> dict[tuple[int, Item, int], list[Attempt]]:
    """Every attempt at each part; for a streak, the first at each variant, in the order drawn."""
    histories: dict[tuple[int, Item, int], list[Attempt]] = defaultdict(list)
    for variants in _batches(sorted(places)):
        sheets = Submission.objects.filter(variant__in=variants, attempt__isnull=False)
        rows = sheets.order_by("variant_id").values_list(
            "variant", "attempt", "received_at", "score", "hints_taken"
        )
        for variant, attempt, received_at, score, hints in rows:
            work, item, number = places[variant]
            if attempt == 1 or not item.streak:
                place = (work, item, 1 if item.streak else number)
                histories[place].append(Attempt(received_at, score or 0, hints))
    return histories


@lru_cache(maxsize=1024)
def _on_time(score: float) -> Credit:
    return Credit(score, score)


def _batches(ids: Sequence[int]) -> list[Sequence[int]]:
    return [ids[at : at + IDS_AT_ONCE] for at in range(0, len(ids), IDS_AT_ONCE)]
