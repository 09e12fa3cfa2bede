"""Finds where a variant belongs: its handout, work, student, assignment and course."""

from django.http import Http404

from chainmark.assignments.models import Handout
from chainmark.prepared import Prepared, Slot
from chainmark.sheets.models import Variant

# The columns that the rules read, by their path from a Handout. Others load on demand.
_WANTED = {
    "": "item replaced",
    "work__": "started_at handed_in_at withheld",
    "work__student__": "role dropped_at extra_time extra_days",
    "work__assignment__": "title kind opens_at due_at closes_at late_credit time_limit "
    "max_attempts hints_allowed hint_cost counts mistake published_at",
    "work__assignment__course__": "title time_zone",
}
_HANDOUT = Prepared(
    lambda: (
        Handout.objects.filter(pk=Slot("variant"))
        .select_related("work__student", "work__assignment__course")
        .only(*(path + name for path, names in _WANTED.items() for name in names.split()))
    )
)


def handout_of(variant: Variant) -> Handout:
    if not (handout := _HANDOUT.first(variant=variant.pk)):
        raise Http404
    return handout
