import pytest
from django.utils import timezone

from chainmark.sheets.drawing import new_variant, save_variants
from chainmark.sheets.marking import mark_pending
from chainmark.sheets.receiving import receive
from exercises import generate


@pytest.fixture
def worked(student):
    """A practice variant with these sheets marked, and by default its solution opened."""

    def make(scenario, *sheets, opened=True):
        problem = generate(scenario, seed=3)
        variant = new_variant(student.pk, problem, "practice")
        variant.solution_seen_at = timezone.now() if opened else None
        save_variants([variant])
        for sheet in sheets:
            receive(variant, sheet(problem), timezone.now())
            mark_pending(variant.pk)
        return variant

    return make
