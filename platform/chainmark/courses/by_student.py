"""Reads one query for a whole class, a student at a time."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from django.db.models import QuerySet

Row = tuple[Any, ...]

# Up to this many students, a query is read whole, which spares PostgreSQL a cursor.
FEW = 200


class ByStudent:
    """Ask in order of id, which no edit can change between one query and the next.

    The query runs when it is first asked, and a row is forgotten once it has been handed over.
    """

    def __init__(self, rows: QuerySet[Any, Row], class_size: int) -> None:
        """Each row begins with a student's id, and the rows are in that order."""
        self._query, self._is_long = rows, class_size > FEW
        self._ahead: Row | None = None

    @cached_property
    def _rows(self) -> Iterator[Row]:
        return self._query.iterator() if self._is_long else iter(self._query)

    def of(self, student_id: int) -> list[Row]:
        rows, theirs = self._rows, []
        row = self._ahead or next(rows, None)
        while row and row[0] <= student_id:
            if row[0] == student_id:
                theirs.append(row)
            row = next(rows, None)
        self._ahead = row
        return theirs
