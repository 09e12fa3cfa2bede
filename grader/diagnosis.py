"""Choosing among the mistakes that fit, and saying so."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from exercises import MISTAKES
from grader.marks import Mark

FOLLOWS = Mark(
    "follows",
    credit=1.0,
    message="The right step, on your own earlier answers. Correct those and this one will change.",
)
_RANK = {mistake: rank for rank, mistake in enumerate(MISTAKES)}


class Finding(NamedTuple):
    """A blank's mark before any mistake is named, and every mistake that would explain it."""

    mark: Mark
    fits: tuple[str, ...] = ()
    lead: str = ""  # said before the explanation


def concluded(findings: Mapping[str, Finding]) -> dict[str, Mark]:
    """A rule outranks a slip; then the mistake that explains most blanks; then the catalogue."""
    explained = Counter(mistake for finding in findings.values() for mistake in set(finding.fits))

    def doubt(mistake: str) -> tuple[bool, int, int]:
        return not MISTAKES[mistake].rules, -explained[mistake], _RANK[mistake]

    return {
        blank_id: named(finding.mark, min(finding.fits, key=doubt, default=None), finding.lead)
        for blank_id, finding in findings.items()
    }


def named(mark: Mark, mistake: str | None, lead: str = "") -> Mark:
    if mistake is None:
        return mark
    return replace(
        mark, mistake=mistake, message=f"{lead} {MISTAKES[mistake].explanation}".lstrip()
    )
