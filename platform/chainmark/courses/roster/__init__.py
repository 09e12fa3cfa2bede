"""Reads a class list as an LMS or a spreadsheet saves it. Nothing here needs Django."""

from .columns import Column, Layout
from .finding import find_layout
from .students import Roster, Skipped, Student, UnknownColumns, read_roster
from .table import MAX_BYTES, RosterError, Row, Table

__all__ = [
    "MAX_BYTES",
    "Column",
    "Layout",
    "Roster",
    "RosterError",
    "Row",
    "Skipped",
    "Student",
    "Table",
    "UnknownColumns",
    "find_layout",
    "read_roster",
]
