"""What every page of the dashboard shares."""

from collections.abc import Callable, Mapping
from functools import wraps
from itertools import chain
from typing import Concatenate, ParamSpec

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse

from chainmark.courses.access import get_staff
from chainmark.courses.layout import course_page
from chainmark.courses.spreadsheets import csv_download
from chainmark.insights.board import Board
from chainmark.insights.filters import DashboardFilter
from chainmark.insights.simulation.sample_class import missing
from chainmark.insights.tables import Table

P = ParamSpec("P")
VIEWS = {
    "overview": "Overview",
    "mistakes": "Mistakes",
    "skills": "Skills",
    "problems": "Problems",
    "students": "Students",
    "undiagnosed": "Undiagnosed",
}


def with_board(
    view: Callable[Concatenate[HttpRequest, Board, P], HttpResponseBase],
) -> Callable[..., HttpResponseBase]:
    """For staff only. The view gets the chosen work of the students whom they may see."""

    @wraps(view)
    def checked(
        request: HttpRequest, /, course_id: int, *args: P.args, **kwargs: P.kwargs
    ) -> HttpResponseBase:
        filters = DashboardFilter(request.GET, get_staff(request, course_id))
        if not filters.is_valid():
            unknown = " or ".join(filters.errors)
            messages.error(
                request, f"Your dashboard has no such {unknown}, so it shows everything."
            )
            return redirect("insights:overview", course_id)
        return view(request, Board(filters), *args, **kwargs)

    return checked


def board_page(
    request: HttpRequest,
    board: Board,
    template: str,
    context: Mapping[str, object] | None = None,
    under: str = "",
) -> HttpResponse:
    course, query = board.staff.course, board.filters.query
    frame = {
        "board": board,
        "query": query,
        "still_simulating": missing(course),
        "views": [
            (
                title,
                reverse(f"insights:{name}", args=[course.pk]) + query,
                name == (under or template),
            )
            for name, title in VIEWS.items()
        ],
    }
    page = f"insights/{template}.html"
    response = course_page(request, board.staff, page, {**frame, **(context or {})}, tab="insights")
    board.release()
    return response


def download(name: str, table: Table) -> HttpResponseBase:
    return csv_download(f"{name}.csv", chain([table.columns], table.rows))
