"""What a student may do with a variant now.

The app named by a variant's `purpose` decides, in its `permissions.py`. Every view here asks first.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import wraps
from typing import Concatenate, ParamSpec, Protocol

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from chainmark.accounts.models import User
from chainmark.registry import Registry
from chainmark.sheets.models import Variant

P = ParamSpec("P")
NO_ATTEMPTS_LEFT = "You have used every attempt."


@dataclass(frozen=True)
class Link:
    title: str
    url: str
    post: bool = False


@dataclass(frozen=True)
class Closure:
    """Why a page cannot be shown now, and where to go instead."""

    message: str
    link: Link | None = None


@dataclass(frozen=True)
class Rules:
    """Asked for on every request. The defaults reveal nothing."""

    hidden: Closure | None = None
    # Why this request is turned away though another may not be, as from outside an exam's network.
    admission: Callable[[HttpRequest], str] | None = None
    # Why no sheet or draft is taken now; empty while they are.
    closed: str = ""
    attempt_limit: int | None = None
    hints: bool = False
    hint_note: str = ""
    marks_visible: bool = False
    # The student may ask for the solution, which closes the variant for good.
    solution: bool = False
    # Where to go next. It is called only when links are drawn, which a draft's save does not do.
    onward: Callable[[], tuple[Link, ...]] = tuple
    # More such links, for when the problem is finished.
    afterwards: tuple[Link, ...] = ()
    # As in a quiz: answers are only saved, and are marked once the purpose's app hands them in.
    saves_only: bool = False
    # When the page's clock runs out, while one is running.
    ends_at: datetime | None = None
    # It is closed, but a save that was on its way still counts.
    in_grace: bool = False
    # Runs in a save's transaction, where the sheet has been handed in without that save.
    after_save: Callable[[], None] | None = None


@dataclass(frozen=True)
class Frame:
    """What surrounds the problem. Asked for only when the whole page is drawn."""

    trail: tuple[Link, ...] = ()
    # A template to include above the problem. It sees `context` as `banner`.
    banner: str = ""
    context: Mapping[str, object] = field(default_factory=dict)
    # How many students' clocks may run out together. Their pages spread their last requests.
    crowd: int = 1


@dataclass(frozen=True)
class Panel:
    """A template to include under the sheet, outside its form. It sees `context` as `panel`."""

    template: str
    context: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class EditWording:
    """What an instructor calls a wrong rule that the catalogue lacks, and how they explain it."""

    title: str
    explanation: str


class Purpose(Protocol):
    def rules_for(self, variant: Variant, now: datetime) -> Rules: ...

    def frame_for(self, variant: Variant, now: datetime) -> Frame: ...


# By the value of `Variant.purpose`.
purposes: dict[str, Purpose] = {}
# Reasons why practice and other aids are closed to a user at some time.
aid_closures: Registry[[User, datetime], Closure] = Registry()
# Links under a worked solution.
solution_links: Registry[[Variant], Link] = Registry()
# By a variant's id and a found edit's. The first is shown.
edit_wordings: Registry[[int, str], EditWording] = Registry()
# Panels under a student's sheet.
problem_panels: Registry[[Variant, Rules], Panel] = Registry()


def purpose_of(variant: Variant) -> Purpose:
    return purposes[variant.purpose]


def refusal(variant: Variant, rules: Rules) -> str:
    """Why the variant takes no more work; empty while it does."""
    if rules.closed:
        return rules.closed
    if variant.solution_seen_at:
        return "The solution has been opened, so these numbers are closed."
    if variant.solved_at and rules.marks_visible:
        return "This problem is solved."
    if rules.attempt_limit is not None and variant.attempts >= rules.attempt_limit:
        return NO_ATTEMPTS_LEFT
    return ""


def aids_closure(user: User, now: datetime) -> Closure | None:
    """Why practice and other aids are closed to this user, if they are."""
    return next(iter(aid_closures.collect(user, now)), None)


def closed_page(request: HttpRequest, closure: Closure) -> HttpResponse:
    return render(request, "sheets/closed.html", {"closure": closure}, status=403)


def aid(
    view: Callable[Concatenate[HttpRequest, P], HttpResponse],
) -> Callable[Concatenate[HttpRequest, P], HttpResponse]:
    """Close a view to a student while their quiz runs."""

    @wraps(view)
    def guarded(request: HttpRequest, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponse:
        user = request.user
        if isinstance(user, User) and (closure := aids_closure(user, timezone.now())):
            return closed_page(request, closure)
        return view(request, *args, **kwargs)

    return guarded
