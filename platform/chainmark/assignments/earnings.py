"""Reads the credit for each part of an assignment from the stored marks."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from typing import TypeAlias

from django.db.models import F, Q
from django.db.models.functions import Coalesce

from chainmark.assignments.credit import Attempt, Credit, best_credit, streak_credit
from chainmark.assignments.models import Assignment, Handout, Item
from chainmark.sheets.models import Submission

Part: TypeAlias = tuple[int, int]  # an item's id, and a number within it; a streak is number 1

# Nearly all work is on time, and then a variant's summary says everything.
_SUMMARY_SUFFICES = Q(item__assignment__kind=Assignment.Kind.QUIZ) | Q(
    item__streak=False,
    item__assignment__hint_cost=0,
    variant__best_at__lte=F("item__assignment__due_at"),
)


def credits_by_work(
    dues: Mapping[int, datetime], students: list[int], items: Mapping[int, Item]
) -> dict[int, dict[Part, Credit]]:
    """For each Work id in `dues` that has an attempt, the credit of each part attempted."""
    credits: dict[int, dict[Part, Credit]] = defaultdict(dict)
    attempted = Handout.objects.filter(
        work__student__in=students,
        work__assignment__in={item.assignment_id for item in items.values()},
        variant__attempts__gt=0,
    )

    def keep(work: int, part: Part, credit: Credit) -> None:
        # A part has several variants once fresh numbers have replaced some.
        if earlier := credits[work].get(part):
            credit = Credit(max(earlier.on_time, credit.on_time), max(earlier.best, credit.best))
        credits[work][part] = credit

    summaries = attempted.filter(_SUMMARY_SUFFICES).values_list(
        "work", "item", "number", Coalesce("final_sheet__score", "variant__best_score")
    )
    for work, item_id, number, score in summaries:
        keep(work, (item_id, number), Credit(score, score))

    histories: dict[tuple[int, Part], list[Attempt]] = defaultdict(list)
    sheets = (
        Submission.objects.filter(
            variant__in=attempted.exclude(_SUMMARY_SUFFICES).values("variant"),
            state=Submission.State.MARKED,
        )
        .order_by("variant__handout__number")
        .values_list(
            *("variant__handout__work", "variant__handout__item", "variant__handout__number"),
            *("attempt", "received_at", "score", "hints_taken"),
        )
    )
    for work, item_id, number, attempt, received_at, score, hints in sheets:
        # Rows may have been added since `dues` and `items` were read.
        if work in dues and (item := items.get(item_id)) and (attempt == 1 or not item.streak):
            part = (item_id, 1 if item.streak else number)
            histories[work, part].append(Attempt(received_at, score, hints))

    for (work, part), attempts in histories.items():
        item = items[part[0]]
        hint_cost = item.assignment.hint_cost / 100
        if item.streak:
            keep(work, part, streak_credit(attempts, item.count, dues[work], hint_cost))
        else:
            keep(work, part, best_credit(attempts, dues[work], hint_cost))
    return credits
