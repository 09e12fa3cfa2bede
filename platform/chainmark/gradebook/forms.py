from decimal import Decimal
from typing import Any

from django import forms

from chainmark.assignments.formats import figure, points_in_words
from chainmark.assignments.grades import Grade, State
from chainmark.assignments.models import Assignment


class ReasonForm(forms.Form):
    reason = forms.CharField(max_length=500, help_text="Kept in the log, which only staff read.")


class AdjustmentForm(ReasonForm):
    EARNED, OVERRIDE, EXCUSED = "earned", "override", "excused"
    CHOICES = (
        (EARNED, "What the work earns"),
        (OVERRIDE, "Override with the points below"),
        (EXCUSED, "Excused: leave it out of the total"),
    )

    grade = forms.ChoiceField(widget=forms.RadioSelect, choices=CHOICES)
    points = forms.DecimalField(required=False, min_value=0, decimal_places=2, max_digits=8)
    field_order = ["grade", "points", "reason"]

    def __init__(self, assignment: Assignment, current: Grade, data: Any) -> None:
        initial: dict[str, object] = {"grade": self.EARNED}
        if current.state == State.EXCUSED:
            initial = {"grade": self.EXCUSED}
        elif current.override is not None:
            initial = {"grade": self.OVERRIDE, "points": Decimal(figure(current.override))}
        super().__init__(data, initial=initial)
        self.possible = current.possible
        if assignment.is_external:
            labels = {self.EARNED: "No mark", self.OVERRIDE: "The points below"}
            choices = [(key, labels.get(key, label)) for key, label in self.CHOICES]
            self.fields["grade"] = forms.ChoiceField(widget=forms.RadioSelect, choices=choices)
        self.fields["points"].label = f"Points, out of {figure(current.possible)}"

    def clean(self) -> None:
        grade, points = self.cleaned_data.get("grade"), self.cleaned_data.get("points")
        if "points" in self.errors:
            return
        if grade != self.OVERRIDE:
            if points is not None and "points" in self.changed_data:
                self.add_error("grade", "Choose to use the points below, or clear them.")
        elif points is None:
            self.add_error("points", "Type the points.")
        elif points > 2 * self.possible:  # room for extra credit, but not for 85 meant as 8.5
            self.add_error("points", "That is more than twice the points possible.")


class VoidForm(ReasonForm):
    """Each choice names its direction, so that a double click cannot undo itself."""

    field_order = ["item", "reason"]

    def __init__(self, assignment: Assignment, data: Any) -> None:
        super().__init__(data)
        self.items = {f"{item.pk}-{item.voided}": item for item in assignment.items.all()}
        choices = [
            (key, f"{'Restore' if i.voided else 'Void'} “{i}” ({points_in_words(i.points)})")
            for key, i in self.items.items()
        ]
        self.fields["item"] = forms.ChoiceField(
            choices=choices,
            widget=forms.RadioSelect,
            error_messages={"invalid_choice": "That has been done already."},
        )
        self.order_fields(self.field_order)


class ApplyForm(ReasonForm):
    may_lower = forms.BooleanField(required=False, label="Also lower the grades that fall")
