"""Which problem a student practises next."""

from collections.abc import Sequence

from chainmark.accounts.models import User
from chainmark.practice.progress import UNFINISHED, Progress
from chainmark.practice.rules import PURPOSE
from chainmark.sheets.drawing import draw
from chainmark.sheets.models import Variant


def next_scenario(progress: Sequence[Progress]) -> Progress:
    """The earliest of those solved least often."""
    return min(progress, key=lambda scenario: scenario.solved)


def variant_for(student: User, scenario: str) -> Variant:
    """The one that the student has not finished, or else fresh numbers."""
    unfinished = student.variants.filter(UNFINISHED, purpose=PURPOSE, scenario=scenario)
    return unfinished.last() or draw(student, scenario, PURPOSE)
