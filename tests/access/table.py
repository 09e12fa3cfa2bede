"""What a file in `tables/` is made of.

It has `ROWS`, and may have `prepare(cast)`, which adds the objects that its addresses name.
`ORDER` (default 50) says when that runs, for a table that builds on another's objects.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

from django.urls import reverse

from tests.access.cast import SIGNED_IN, make_cast, session_of


@dataclass(frozen=True)
class Row:
    """Those in `allowed` get in by GET or POST. All others are refused both, and change nothing."""

    name: str
    allowed: set[str]
    args: Callable = lambda cast: []
    # What a POST sends, so that a view which forgot its check would really write something.
    data: dict | Callable = field(default_factory=dict)
    # Those who may POST, where they are fewer than those who may look.
    may_post: set[str] | None = None
    # Statuses that also mean "let in", such as the 400 of a protocol's endpoint to an empty call.
    also: tuple[int, ...] = ()

    def url(self, cast):
        return reverse(self.name, args=self.args(cast))

    def posted(self, cast):
        return self.data(cast) if callable(self.data) else self.data


def in_course(*more):
    """The arguments of an address under the cast's course: its id, then each `more(cast).pk`."""
    return lambda cast: [cast.course.pk, *(find(cast).pk for find in more)]


def tables():
    names = sorted(path.stem for path in (Path(__file__).parent / "tables").glob("*.py"))
    found = [import_module(f"tests.access.tables.{name}") for name in names]
    return sorted(found, key=lambda table: getattr(table, "ORDER", 50))


def every_row():
    return [row for table in tables() for row in table.ROWS]


def prepared_cast():
    """The cast, signed in, with all that the tables' addresses name."""
    cast = make_cast()
    for table in tables():
        if hasattr(table, "prepare"):
            table.prepare(cast)
    cast.sessions = {role: session_of(cast, role) for role in SIGNED_IN}
    return cast
