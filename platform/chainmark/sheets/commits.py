"""A commit that need not wait for the disk, for results that can be worked out again."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import DEFAULT_DB_ALIAS, connections, transaction


@contextmanager
def repeatable_atomic() -> Iterator[None]:
    """Like `atomic`, but a power cut just after it may undo it, wholly.

    SQLite has one writer, and waiting for the disk is most of the time that a commit holds it.
    """
    database = connections[DEFAULT_DB_ALIAS]
    if database.vendor != "sqlite" or database.in_atomic_block:
        with transaction.atomic():
            yield
        return
    database.ensure_connection()
    sqlite = database.connection
    sqlite.execute("PRAGMA synchronous=NORMAL")
    try:
        with transaction.atomic():
            yield
    finally:
        if database.connection is sqlite:  # a new connection starts at FULL
            sqlite.execute("PRAGMA synchronous=FULL")
