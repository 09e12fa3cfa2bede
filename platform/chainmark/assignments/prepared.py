"""For queries that every submission makes, which cost the ORM more to build than to run."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import QuerySet

_PLACEHOLDER = 1_234_567_891


class Prepared:
    """A `values_list` query of one id, which is turned into SQL only once."""

    def __init__(self, rows_for: Callable[[int], QuerySet[Any, Any]]) -> None:
        self._rows_for = rows_for

    def __call__(self, pk: int) -> list[Sequence[Any]]:
        sql, parameters, convert = self._compiled
        with connection.cursor() as cursor:
            cursor.execute(sql, [pk if each == _PLACEHOLDER else each for each in parameters])
            return list(convert(cursor.fetchall()))

    @cached_property
    def _compiled(self) -> tuple[str, Sequence[Any], Callable[[Any], Any]]:
        compiler = self._rows_for(_PLACEHOLDER).query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        converters = compiler.get_converters([column for column, *_ in compiler.select])
        return sql, parameters, lambda rows: compiler.apply_converters(rows, converters)
