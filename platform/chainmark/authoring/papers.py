"""Drawing an assignment's paper variants, apart from every student's own."""

from collections import defaultdict
from collections.abc import Iterator

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from chainmark.assignments.catalogue import draw_problem
from chainmark.assignments.models import Assignment, Handout, Item
from chainmark.authoring.models import Paper, PaperSet
from exercises import Problem, TemplateError

MAX_PAPERS = 200
REDRAWS = 40

# A problem's story and givens: what a student would recognise it by.
Likeness = tuple[str, ...]


@transaction.atomic
def order(assignment: Assignment, count: int) -> PaperSet:
    """Numbers run on from set to set, so that a paper's number always finds its key."""
    Assignment.objects.select_for_update(no_key=True).get(pk=assignment.pk)
    last = assignment.paper_sets.aggregate(last=Max("last"))["last"] or 0
    return PaperSet.objects.create(assignment=assignment, first=last + 1, last=last + count)


def draw_papers(papers: PaperSet) -> None:
    """Draws those that the set lacks. Safe to run twice at once."""
    this_set = PaperSet.objects.filter(pk=papers.pk)
    items = list(papers.assignment.items.filter(voided=False).select_related("assignment"))
    dealer = _Dealer(papers.assignment)
    drawn = set(papers.papers.values_list("number", flat=True))
    try:
        for number in sorted(set(range(papers.first, papers.last + 1)) - drawn):
            paper = Paper(set=papers, number=number, stored=[])
            for item, problem in dealer.deal(items):
                paper.stored.append([problem.to_dict(), item.points / item.count])
                if dealer.is_held(item, problem):
                    paper.shared.append(item.title)
            if not this_set.update(drawing_at=timezone.now()):
                return  # the assignment was deleted meanwhile
            Paper.objects.bulk_create([paper], ignore_conflicts=True)
    except TemplateError as error:
        this_set.update(fault=str(error))
    this_set.update(drawing_at=None)


class _Dealer:
    """Never deals what a student holds, nor the same twice, while a scenario has anything else."""

    def __init__(self, assignment: Assignment) -> None:
        self.held: defaultdict[int, set[Likeness]] = defaultdict(set)
        self.dealt: set[Likeness] = set()
        snapshot = "variant__snapshot__problem"
        handouts = Handout.objects.filter(item__assignment=assignment)
        rows = handouts.values_list("item", f"{snapshot}__story", f"{snapshot}__shown_givens")
        for item_id, story, givens in rows.iterator():
            self.held[item_id].add((str(story), *givens))

    def deal(self, items: list[Item]) -> Iterator[tuple[Item, Problem]]:
        return ((item, self._fresh(item)) for item in items for _ in range(item.count))

    def is_held(self, item: Item, problem: Problem) -> bool:
        return _likeness(problem) in self.held[item.pk]

    def _fresh(self, item: Item) -> Problem:
        def staleness(problem: Problem) -> tuple[bool, bool]:
            return self.is_held(item, problem), _likeness(problem) in self.dealt

        best = draw_problem(item)
        for _ in range(REDRAWS):
            if any(staleness(best)):
                best = min(best, draw_problem(item), key=staleness)
        self.dealt.add(_likeness(best))
        return best


def _likeness(problem: Problem) -> Likeness:
    return (problem.story, *problem.shown_givens)
