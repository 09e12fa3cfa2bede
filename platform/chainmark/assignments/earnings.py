"""Reads the credit for each part of an assignment from the stored marks."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from datetime import datetime
from functools import cached_property, lru_cache
from typing import TypeAlias

from django.db.models import BooleanField, ExpressionWrapper, F, Q, QuerySet

from chainmark.assignments.credit import Attempt, Credit, best_credit, streak_credit
from chainmark.assignments.models import Handout, Item
from chainmark.courses.by_student import ByStudent
from chainmark.sheets.models import Submission

Part: TypeAlias = tuple[int, int]  # an item's id, and a number within it; a streak is number 1


class Earnings:
    """Nearly all work is on time and unaided, and then a variant's summary says everything.

    The rest is replayed from its attempts.
    """

    def __init__(self, items: Mapping[int, Item], student_ids: Collection[int]) -> None:
        self._items, self._student_ids = items, student_ids
        self._homework = {pk for pk, item in items.items() if not item.assignment.is_quiz}
        self._always_replayed = {
            pk for pk in self._homework if items[pk].streak or items[pk].assignment.hint_cost
        }
        late = Q(variant__best_at__gt=F("work__assignment__due_at"))
        rows = self._attempted().values_list(
            *("work__student", "item", "number", "variant"),
            *("final_sheet__score", "variant__best_score", ExpressionWrapper(late, BooleanField())),
        )
        self._summaries = ByStudent(rows.order_by("work__student_id"), len(student_ids))

    def credits(
        self, student_id: int, dues: Mapping[int, datetime]
    ) -> defaultdict[int, dict[Part, Credit]]:
        """By assignment id, as `dues` is, the credit of each part attempted. Ask in order of id."""
        credits: defaultdict[int, dict[Part, Credit]] = defaultdict(dict)
        for item, number, credit in self._by_variant(student_id, dues):
            parts, part = credits[item.assignment_id], (item.id, number)
            # A part has several variants once fresh numbers have replaced some.
            if earlier := parts.get(part):
                credit = Credit(*map(max, earlier, credit))
            parts[part] = credit
        return credits

    def _by_variant(
        self, student_id: int, dues: Mapping[int, datetime]
    ) -> Iterator[tuple[Item, int, Credit]]:
        to_replay: dict[int, Part] = {}
        for _, item_id, number, variant, final, best, is_late in self._summaries.of(student_id):
            if not (item := self._items.get(item_id)):  # added since they were read
                continue
            if item_id in self._always_replayed or (is_late and item_id in self._homework):
                to_replay[variant] = item_id, 1 if item.streak else number
            else:
                yield item, number, _on_time(best if final is None else final)
        if not to_replay:
            return
        for (item_id, number), attempts in self._histories(student_id, to_replay).items():
            item = self._items[item_id]
            due, hint_cost = dues[item.assignment_id], item.assignment.hint_cost / 100
            if item.streak:
                yield item, number, streak_credit(attempts, item.count, due, hint_cost)
            else:
                yield item, number, best_credit(attempts, due, hint_cost)

    def _histories(self, student_id: int, parts: Mapping[int, Part]) -> dict[Part, list[Attempt]]:
        """Every attempt at each part; for a streak, the first at each variant, as drawn."""
        histories = defaultdict(list)
        for _, variant, attempt, received_at, score, hints in self._attempts.of(student_id):
            if (part := parts.get(variant)) and (attempt == 1 or not self._items[part[0]].streak):
                histories[part].append(Attempt(received_at, score or 0, hints))
        return histories

    @cached_property
    def _attempts(self) -> ByStudent:
        # By the last sheet and not the best, which a regrade could move between the two queries.
        late = Q(variant__last_received_at__gt=F("work__assignment__due_at"))
        replayed = self._attempted().filter(late | Q(item__in=self._always_replayed))
        sheets = Submission.objects.filter(
            variant__in=replayed.values("variant"), attempt__isnull=False
        )
        student = "variant__handout__work__student_id"
        rows = sheets.values_list(
            student, "variant", "attempt", "received_at", "score", "hints_taken"
        )
        return ByStudent(rows.order_by(student, "variant_id"), len(self._student_ids))

    def _attempted(self) -> QuerySet[Handout]:
        return Handout.objects.filter(
            work__student__in=self._student_ids,
            work__assignment__in={item.assignment_id for item in self._items.values()},
            variant__attempts__gt=0,
        )


@lru_cache(maxsize=1024)
def _on_time(score: float) -> Credit:
    return Credit(score, score)
