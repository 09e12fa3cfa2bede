"""Searching and paging a class, for any staff page that lists students."""

from typing import Any, TypeVar

from django import forms
from django.core.paginator import Page, Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from chainmark.courses.access import visible_sections, visible_students
from chainmark.courses.models import Enrolment
from chainmark.courses.roster.columns import folded

PAGE_SIZE = 50

Row = TypeVar("Row")


class StudentFilter(forms.Form):
    q = forms.CharField(
        label="Name, address or ID", required=False, max_length=100, widget=forms.SearchInput
    )

    def __init__(self, request: HttpRequest, staff: Enrolment) -> None:
        super().__init__(request.GET)
        self.staff = staff
        sections = list(visible_sections(staff).values_list("pk", "name"))
        if sections:
            choices = [("", "All sections"), *sections]
            self.fields["section"] = forms.ChoiceField(choices=choices, required=False)
        self.full_clean()

    def students(self, dropped: bool = False) -> QuerySet[Enrolment]:
        students = visible_students(self.staff, dropped)
        if self.errors:
            return students.none()
        if section := self.cleaned_data.get("section"):
            students = students.filter(sections=section)
        for word in self.cleaned_data["q"].split()[:6]:
            found = Q(email__icontains=word) | Q(login__icontains=word)
            found |= Q(student_id__icontains=word) | Q(user__email__icontains=word)
            if folded(word):
                found |= Q(sort_key__contains=folded(word))
            students = students.filter(found)
        return students


def page_of(request: HttpRequest, rows: "QuerySet[Any, Row] | list[Row]") -> "Page[Row]":
    return Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))
