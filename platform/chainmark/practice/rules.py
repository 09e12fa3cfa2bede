"""Practice allows everything, unless a quiz is running."""

from datetime import datetime

from django.urls import reverse

from chainmark.sheets.models import Variant
from chainmark.sheets.rules import Frame, Link, Rules, aids_closure

PURPOSE = "practice"


def rules_for(variant: Variant, now: datetime) -> Rules:
    return Rules(
        hidden=aids_closure(variant.student, now),
        hints=True,
        marks_visible=True,
        solution=True,
        afterwards=(
            Link("Fresh numbers", reverse("practice:start", args=[variant.scenario]), post=True),
            Link("Next problem", reverse("practice:next"), post=True),
        ),
    )


def frame_for(variant: Variant, now: datetime) -> Frame:
    return Frame(trail=(Link("Practice", reverse("practice:topics")),))
