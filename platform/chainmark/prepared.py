"""Queries that are compiled once, for the few that run on every submission.

The ORM takes several times longer to write a look-up's SQL than the database takes to answer it.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any, Generic, TypeVar, cast

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.sqlite3.base import SQLiteCursorWrapper
from django.db.backends.utils import CursorWrapper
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
        with _cursor(connections[DEFAULT_DB_ALIAS]) as cursor:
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


def insert(row: Model) -> None:
    """Store a new row whose id the database chooses. Unlike `save`, it sends no signals."""
    meta = row._meta
    names = tuple(field.attname for field in meta.concrete_fields if not field.primary_key)
    [(row.pk,)] = _write(row, _insertion(type(row), names), {n: getattr(row, n) for n in names})
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def save_columns(row: Model, names: Sequence[str], **expected: object) -> bool:
    """Write these columns if the stored row still has the expected values, none of them None."""
    conditions = {row._meta.pk.name: row.pk, **expected}
    sql = _update(type(row), tuple(names), tuple(conditions))
    return bool(_write(row, sql, {name: getattr(row, name) for name in names}, conditions))


class _SQLiteCursor(SQLiteCursorWrapper):
    @staticmethod
    @cache
    def convert_query(query: str, *, param_names: object = None) -> str:
        """Django searches the text for its placeholders on every run."""
        return query % (("?",) * query.count("%s"))


def _cursor(database: BaseDatabaseWrapper) -> CursorWrapper:
    cursor = database.cursor()
    if database.vendor == "postgresql":
        from psycopg import Cursor  # here, since it takes a tenth of a command's start

        # Django pastes the values into the SQL. Sent apart, they let the server keep its plan.
        cursor.cursor = Cursor(database.connection)
    else:
        cursor.cursor = database.connection.cursor(_SQLiteCursor)
    return cursor


def _write(row: Model, sql: str, *groups: Mapping[str, object]) -> list[Any]:
    database, field = connections[DEFAULT_DB_ALIAS], row._meta.get_field
    values = [
        cast(Any, field(name)).get_db_prep_save(value, database)
        for group in groups
        for name, value in group.items()
    ]
    with _cursor(database) as cursor:
        cursor.execute(sql, values)
        return list(cursor.fetchall())


@cache
def _insertion(model: type[Model], names: tuple[str, ...]) -> str:
    columns, slots = ", ".join(_columns(model, names)), ", ".join("%s" for _ in names)
    return f'INSERT INTO "{model._meta.db_table}" ({columns}) VALUES ({slots}) RETURNING id'


@cache
def _update(model: type[Model], names: tuple[str, ...], conditions: tuple[str, ...]) -> str:
    changes = ", ".join(f"{column} = %s" for column in _columns(model, names))
    where = " AND ".join(f"{column} = %s" for column in _columns(model, conditions))
    return f'UPDATE "{model._meta.db_table}" SET {changes} WHERE {where} RETURNING 1'


def _columns(model: type[Model], names: Iterable[str]) -> list[str]:
    return [f'"{cast(Any, model._meta.get_field(name)).column}"' for name in names]
