"""Plain SQL, for the few look-ups and writes that every student in an exam hall repeats,
and for the thousands of rows that a regrade or a dashboard handles.

The ORM takes up to ten times as long to compile such a statement as the database takes to run it.
Use the ORM everywhere else.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC
from functools import cache
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

import orjson
from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models import Field, Model

M = TypeVar("M", bound=Model)

# PostgreSQL takes longer to plan a look-up than to run it. A statement with more parameters than
# this has a list of ids, which is seldom the same length twice.
_MOST_PREPARED_PARAMETERS = 2
# The names of the statements that each PostgreSQL connection has prepared.
_prepared: WeakKeyDictionary[object, set[str]] = WeakKeyDictionary()


def fetch(sql: str, *parameters: object) -> list[Any]:
    if any(isinstance(each, int) and each.bit_length() > 63 for each in parameters):
        return []  # An id too large to store is no row's.
    database = connections[DEFAULT_DB_ALIAS]
    with database.cursor() as cursor:
        if database.vendor == "postgresql" and 0 < len(parameters) <= _MOST_PREPARED_PARAMETERS:
            sql = _as_prepared(cursor.connection, sql)
        cursor.execute(sql, cast(Any, parameters))
        return list(cursor.fetchall())


def fetch_blobs(sql: str, *parameters: object) -> list[Any]:
    """As `fetch`. Through Django's cursor, PostgreSQL would spell every byte out in hexadecimal."""
    database = connections[DEFAULT_DB_ALIAS]
    if database.vendor != "postgresql":
        return fetch(sql, *parameters)
    import psycopg

    with database.cursor() as usual, psycopg.Cursor(usual.connection) as cursor:
        return cursor.execute(sql.encode(), parameters, binary=True).fetchall()


def rows_where(model: type[M], **equal: int | str) -> list[M]:
    """As `model.objects.filter(**equal)`, in no order."""
    table = model._meta.db_table
    conditions = " AND ".join(f'"{_field(model, name).column}" = %s' for name in equal)
    rows = joined_rows({table: model}, f"FROM {table} WHERE {conditions}", *equal.values())
    return [row for [row] in rows]


def placeholders(count: int) -> str:
    return ", ".join(["%s"] * count)


def joined_rows(
    tables: Mapping[str, type[Model]], sql: str, *parameters: object
) -> list[list[Any]]:
    """Each row as an instance for each table, by its alias in `sql`, which starts at FROM."""
    columns = ", ".join(_columns(alias, model) for alias, model in tables.items())
    return [
        [_instance(model, values) for model in tables.values()]
        for values in map(iter, fetch(f"SELECT {columns} {sql}", *parameters))
    ]


def insert_row(row: Model) -> bool:
    """Store a new row and give it its id, unless a unique constraint finds its place taken."""
    meta, database = row._meta, connections[DEFAULT_DB_ALIAS]
    fields = [field for field in meta.concrete_fields if not field.primary_key]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    values = [field.get_db_prep_save(getattr(row, field.attname), database) for field in fields]
    returning = database.vendor != "sqlite"  # which has RETURNING only from 3.35
    with database.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {meta.db_table} ({columns}) VALUES ({placeholders(len(fields))}) "
            f"ON CONFLICT DO NOTHING {'RETURNING id' if returning else ''}",
            values,
        )
        if not cursor.rowcount:
            return False
        row.pk = cursor.fetchone()[0] if returning else cursor.lastrowid
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return True


def update_row(row: Model, names: Iterable[str], **expected: object) -> bool:
    """Store these fields, unless the stored row differs from `expected`."""
    model, database = type(row), connections[DEFAULT_DB_ALIAS]
    written = [(field := _field(model, name), getattr(row, field.attname)) for name in names]
    matched = [(model._meta.pk, row.pk), *((_field(model, n), v) for n, v in expected.items())]
    changes = ", ".join(f'"{field.column}" = %s' for field, _ in written)
    conditions = " AND ".join(
        f'"{field.column}" {"IS NULL" if value is None else "= %s"}' for field, value in matched
    )
    given = [*written, *(pair for pair in matched if pair[1] is not None)]
    with database.cursor() as cursor:
        cursor.execute(
            f"UPDATE {model._meta.db_table} SET {changes} WHERE {conditions}",
            [field.get_db_prep_save(value, database) for field, value in given],
        )
        return bool(cursor.rowcount)


def _as_prepared(session: Any, sql: str) -> str:
    """A statement that does what `sql` does, from a plan that this connection keeps."""
    name, count = f"look_up_{hash(sql) % 2**64}", sql.count("%s")
    if name not in (names := _prepared.setdefault(session, set())):
        try:
            session.execute(f"PREPARE {name} AS {sql % tuple(f'${n + 1}' for n in range(count))}")
        except session.Error:
            return sql  # which fails in the same way, but with Django's own exception
        names.add(name)
    return f"EXECUTE {name}({placeholders(count)})"


def _field(model: type[Model], name: str) -> Field[Any, Any]:
    return cast("Field[Any, Any]", model._meta.get_field(name))


@cache
def _columns(alias: str, model: type[Model]) -> str:
    return ", ".join(f'{alias}."{field.column}"' for field in model._meta.concrete_fields)


def _instance(model: type[Model], row: Iterable[Any]) -> Model:
    """Takes the model's own columns from the row, and leaves the rest."""
    names, readers = _readers(model)
    pairs = zip(readers, row, strict=False)
    values = [read(value) if read and value is not None else value for read, value in pairs]
    return model.from_db(DEFAULT_DB_ALIAS, names, values)


@cache
def _readers(model: type[Model]) -> tuple[list[str], Sequence[Callable[[Any], Any] | None]]:
    fields = model._meta.concrete_fields
    return [field.attname for field in fields], [_reader(field) for field in fields]


def _from_json(text: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:  # SQLite stores half a surrogate pair, which only `json` reads
        return json.loads(text)


def _reader(field: Field[Any, Any]) -> Callable[[Any], Any] | None:
    """What turns a column's value into the field's, where the driver does not."""
    match field:
        case models.ForeignKey():
            return _reader(field.target_field)
        case models.DateTimeField():  # SQLite keeps UTC without saying so
            return lambda moment: moment if moment.tzinfo else moment.replace(tzinfo=UTC)
        case models.JSONField():
            return _from_json
        case models.BooleanField():
            return bool
        case models.UUIDField():
            return field.to_python
        case models.IntegerField() | models.FloatField() | models.DateField():
            return None
        case models.CharField() | models.TextField():
            return None
    raise TypeError(f"Plain SQL has no reader for {field}.")
