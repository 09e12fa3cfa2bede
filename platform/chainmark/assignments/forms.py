"""The editor's forms."""

import math
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils import timezone

from chainmark.assignments.catalogue import template_of, templates_for
from chainmark.assignments.fields import YEARS, LocalTimeField
from chainmark.assignments.models import Assignment, Item
from chainmark.assignments.plan import DEFAULT_WEEKS, MAX_WEEKS, MIN_WEEKS
from chainmark.assignments.publishing import Pick, is_begun
from chainmark.assignments.wording import when
from chainmark.courses.forms import ModelForm
from chainmark.courses.log import in_words
from chainmark.courses.models import Course
from exercises import Template

MAX_COUNT = 10
MAX_POINTS = 1000
MAX_MINUTES = 24 * 60
MAX_DAYS = 60


def use_zone(form: forms.BaseForm, course: Course) -> None:
    for name, field in form.fields.items():
        if isinstance(field, LocalTimeField):
            field.zone, field.present = course.zone, form.initial.get(name)


class AssignmentForm(ModelForm[Assignment]):
    kind = forms.ChoiceField(
        widget=forms.RadioSelect,
        choices=[
            ("homework", "Homework: instant feedback, and the best score counts"),
            ("quiz", "Quiz: timed, with marks held back until it closes"),
        ],
    )
    opens_at = LocalTimeField(label="Opens")
    due_at = LocalTimeField(label="Due")
    closes_at = LocalTimeField(
        label="Late work until", required=False, help_text="Leave empty to take no late work."
    )
    late_credit = forms.IntegerField(
        label="Late credit (%)",
        min_value=0,
        max_value=100,
        help_text="Applies only to what a student improves after the due time.",
    )
    time_limit = forms.IntegerField(
        label="Time limit (minutes)",
        min_value=1,
        max_value=MAX_MINUTES,
        help_text="A quiz closes at its due time, even for someone who started late.",
    )
    max_attempts = forms.IntegerField(
        label="Attempts at each problem",
        required=False,
        min_value=1,
        max_value=100,
        help_text="Leave empty for unlimited.",
    )
    hint_cost = forms.IntegerField(label="Cost of a hint (%)", min_value=0, max_value=100)

    class Meta:
        model = Assignment
        fields = [
            *("title", "kind", "instructions", "opens_at", "due_at", "closes_at", "late_credit"),
            *("time_limit", "max_attempts", "hints_allowed", "hint_cost", "counts"),
        ]
        labels = {"hints_allowed": "Offer hints", "counts": "Count it in the course total"}
        help_texts = {"instructions": "Optional. Markdown, with TeX between dollar signs."}
        widgets = {"instructions": forms.Textarea(attrs={"rows": 2})}

    def __init__(self, data: QueryDict | None, assignment: Assignment) -> None:
        super().__init__(data, instance=assignment)
        self._before = {name: getattr(assignment, name) for name in self.fields}
        use_zone(self, assignment.course)
        if assignment.closes_at == assignment.due_at:
            self.initial["closes_at"] = None
        if assignment.pk and is_begun(assignment):
            self.fields["kind"].disabled = True
            self.fields["kind"].help_text = "Fixed, since students have begun."

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        opens, due = values.get("opens_at"), values.get("due_at")
        if opens and due and due <= opens:
            self.add_error("due_at", "It must be due after it opens.")
        if values.get("kind") == Assignment.Kind.QUIZ or not values.get("closes_at"):
            values["closes_at"] = due or self.instance.closes_at
        elif due and values["closes_at"] < due:
            self.add_error("closes_at", "Late work cannot end before the due time.")
        return values

    def edits(self) -> dict[str, str]:
        """What a valid form changes, in words, by field."""
        after = {name: getattr(self.instance, name) for name in self.fields}
        return {
            name: f"{self[name].label}: {self._shown(old)} → {self._shown(after[name])}"
            for name, old in self._before.items()
            if old != after[name]
        }

    def _shown(self, value: object) -> str:
        return when(value, self.instance.course) if isinstance(value, datetime) else in_words(value)


class PickForm(forms.Form):
    """One scenario in the picker."""

    chosen = forms.BooleanField(required=False)
    count = forms.IntegerField(label="Problems", required=False, min_value=1, max_value=MAX_COUNT)
    points = forms.FloatField(
        label="Total points", required=False, min_value=0, max_value=MAX_POINTS
    )
    place = forms.FloatField(label="Order", required=False)
    streak = forms.BooleanField(label="Until that many in a row are right", required=False)

    def __init__(self, data: QueryDict | None, template: Template, item: Item | None) -> None:
        initial: dict[str, object] = {"count": 1, "points": 2 if template.varies else 0}
        if item:
            initial = {"chosen": True, "count": item.count, "streak": item.streak}
            initial["place"] = item.position + 1
            initial["points"] = f"{item.points:g}"
        super().__init__(data, prefix=template.id, initial=initial)
        self.template, self.item = template, item

    def clean(self) -> dict[str, Any]:
        for name in ("count", "points"):
            if name not in self.errors and self.cleaned_data[name] is None:
                self.add_error(name, "Enter a number.")
        return self.cleaned_data

    @property
    def is_chosen(self) -> bool:
        return bool(self["chosen"].value())

    def rank(self) -> tuple[float, int]:
        """Of two with one number, the one that was moved there takes that place."""
        place, former = self.cleaned_data["place"], self.initial.get("place", math.inf)
        return (math.inf, 0) if place is None else (place, (place > former) - (place < former))

    def pick(self) -> Pick:
        values = self.cleaned_data
        return Pick(self.template.id, values["count"], values["points"], values["streak"])


class Picker:
    """Every scenario on offer, with the assignment's items ticked."""

    def __init__(self, data: QueryDict | None, assignment: Assignment) -> None:
        items = {item.scenario: item for item in assignment.items.all()} if assignment.pk else {}
        templates = templates_for(assignment.course)
        templates |= {id: template_of(item) for id, item in items.items() if id not in templates}
        self._rows = [PickForm(data, each, items.get(id)) for id, each in templates.items()]

    def __iter__(self) -> Iterator[PickForm]:
        return iter(self._rows)

    def is_valid(self) -> bool:
        return all(row.is_valid() for row in self._rows if row.is_chosen)

    def picks(self, for_quiz: bool) -> list[Pick]:
        """A quiz's editor hides the streak boxes, so it must not be held to them."""
        chosen = sorted((row for row in self._rows if row.is_chosen), key=PickForm.rank)
        picks = [row.pick() for row in chosen]
        return [replace(pick, streak=False) for pick in picks] if for_quiz else picks


class PlanForm(forms.Form):
    starts_on = forms.DateField(
        label="First day",
        widget=forms.DateInput(format="%Y-%m-%d", attrs={"type": "date"}),
    )
    weeks = forms.IntegerField(min_value=MIN_WEEKS, max_value=MAX_WEEKS, initial=DEFAULT_WEEKS)
    late_days = forms.IntegerField(label="Days of late work", min_value=0, max_value=MAX_DAYS)
    late_credit = forms.IntegerField(label="Late credit (%)", min_value=0, max_value=100)

    def clean_starts_on(self) -> object:
        if self.cleaned_data["starts_on"].year not in YEARS:
            raise forms.ValidationError("Enter a date in this century.")
        return self.cleaned_data["starts_on"]


class ExtensionForm(forms.Form):
    due_at = LocalTimeField(label="New due time")
    closes_at = LocalTimeField(
        label="Late work until",
        required=False,
        help_text="If empty: the class's close or the new due time, whichever is later.",
    )
    extra_minutes = forms.IntegerField(
        required=False,
        min_value=0,
        max_value=MAX_MINUTES,
        help_text="Added to the time limit and to the close.",
    )
    sit_again = forms.BooleanField(
        label="Let those who have finished sit it again",
        required=False,
        help_text="They get fresh numbers, and for each problem the better sitting counts.",
    )
    reason = forms.CharField(
        required=False, max_length=500, help_text="Optional. Only staff see it."
    )

    def __init__(
        self, data: QueryDict | None, assignment: Assignment, initial: dict[str, Any]
    ) -> None:
        super().__init__(data, initial=initial)
        self.assignment = assignment
        use_zone(self, assignment.course)
        if assignment.is_quiz:
            self.fields["due_at"].label = "Closes"
        for name in ["closes_at"] if assignment.is_quiz else ["extra_minutes", "sit_again"]:
            del self.fields[name]

    def clean(self) -> dict[str, Any]:
        values, assignment = self.cleaned_data, self.assignment
        due, closes = values.get("due_at"), values.get("closes_at")
        values["extra_minutes"] = values.get("extra_minutes") or 0
        if not due or self.errors:
            return values
        usual = when(assignment.due_at, assignment.course)
        more = values["extra_minutes"] or values.get("sit_again")
        if due < assignment.due_at:
            self.add_error("due_at", f"An extension cannot end before the class's time, {usual}.")
        elif values.get("sit_again") and due <= timezone.now():
            self.add_error("due_at", "For another sitting the quiz must close in the future.")
        elif closes and closes < due:
            self.add_error("closes_at", "Late work cannot end before the due time.")
        elif due == assignment.due_at and not more and (closes or due) <= assignment.closes_at:
            self.add_error("due_at", "This is the class's own time. Choose a later one.")
        return values


class AllowanceForm(forms.Form):
    extra_time = forms.IntegerField(
        label="Extra time in quizzes (%)",
        min_value=0,
        max_value=400,
        help_text="50 gives time and a half. The quiz closes later by as much.",
    )
    extra_days = forms.IntegerField(
        label="Extra days for homework",
        min_value=0,
        max_value=MAX_DAYS,
        help_text="Added to every due time and close, past ones included.",
    )
    reason = forms.CharField(
        required=False, max_length=500, help_text="Optional. Only staff see it."
    )
