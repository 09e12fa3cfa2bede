"""Queries that are compiled once, for the few that run on every submission.

The ORM takes several times longer to write a look-up's SQL than the database takes to answer it.
"""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Model, QuerySet
from django.db.models import query as querysets

M = TypeVar("M", bound=Model)


class Slot(Expression):
    """Stands in a filter for a whole number or a text that is given when the query runs."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name

    def as_sql(self, compiler: object, connection: object) -> tuple[str, list[Any]]:
        return "%s", [self]


class Prepared(Generic[M]):
    """`Prepared(lambda: User.objects.filter(pk=Slot("id")))`, and then `.first(id=7)`.

    It honours `select_related`, `only` and `defer`, but not annotations or prefetching.
    """

    def __init__(self, build: Callable[[], QuerySet[M]]) -> None:
        self._build = build

    def first(self, **values: int | str) -> M | None:
        return next(iter(self.all(**values)), None)

    def all(self, **values: int | str) -> list[M]:
        sql, parameters, read = self._compiled
        given = [values[p.name] if isinstance(p, Slot) else p for p in parameters]
        with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
            try:
                cursor.execute(sql, given)
            except OverflowError:  # An id too large for SQLite is no row's.
                return []
            return read(cursor.fetchall())

    @cached_property
    def _compiled(self) -> tuple[str, list[Any], Callable[[Iterable[Any]], list[M]]]:
        """What Django's `ModelIterable` works out anew each time."""
        queryset = self._build()
        compiler: Any = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        columns = [column for column, *_ in compiler.select]
        converters = compiler.get_converters(columns)
        own = len(compiler.klass_info["select_fields"])
        names = [column.target.attname for column in columns[:own]]
        populators = querysets.get_related_populators(  # type: ignore[attr-defined]
            compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS
        )

        def read(rows: Iterable[Any]) -> list[M]:
            found = []
            for row in compiler.apply_converters(rows, converters):
                found.append(queryset.model.from_db(DEFAULT_DB_ALIAS, names, row[:own]))
                for populator in populators:
                    populator.populate(row, found[-1])
            return found

        return sql, parameters, read


def save_columns(row: Model, names: Iterable[str], **expected: object) -> bool:
    """Write these columns if the stored row still has the expected values, none of them None."""
    database, meta = connections[DEFAULT_DB_ALIAS], row._meta
    quote = database.ops.quote_name

    def equations(values: dict[str, object]) -> tuple[list[str], list[Any]]:
        fields: list[Any] = [meta.get_field(name) for name in values]
        stored = [field.get_db_prep_save(values[field.name], database) for field in fields]
        return [f"{quote(field.column)} = %s" for field in fields], stored

    changes, new = equations({name: getattr(row, name) for name in names})
    conditions, old = equations({meta.pk.name: row.pk, **expected})
    sql = f"UPDATE {quote(meta.db_table)} SET {', '.join(changes)} WHERE {' AND '.join(conditions)}"
    with database.cursor() as cursor:
        cursor.execute(sql, [*new, *old])
        return bool(cursor.rowcount == 1)
