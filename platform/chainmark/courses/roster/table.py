"""From the bytes of a file to rows of clean text."""

import csv
import io
import json
import re
import signal
import subprocess
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from charset_normalizer import from_bytes

from chainmark.courses.roster import workbook

MAX_BYTES = 10_000_000
MAX_ROWS = 20_000
# Excel can save a whole sheet's worth of empty lines or columns.
MAX_LINES = 1_100_000
MAX_COLUMNS = 20_000
MAX_SECONDS = 20
SEPARATORS = ",;\t|"

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_TOO_LARGE = (
    f"The workbook spans over {workbook.MAX_CELLS:,} cells, perhaps because of one stray cell far "
    "from the rest. Copy the class list alone into a new workbook."
)
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
# The two ways in which people and programs keep a spreadsheet from changing a value.
_KEPT_AS_TEXT = re.compile(r"""="(.*)"|'([-+=@#\d].*)""")


class RosterError(ValueError):
    """The file cannot be read as a roster. The message says why, for the instructor."""


class Row(NamedTuple):
    line: int
    cells: tuple[str, ...]


Table = list[Row]


def readings(data: bytes) -> Iterator[Iterable[Row]]:
    """Each table that the file could be: one for each sheet, or for each separator.

    Rows come lazily, so that the caller can choose among them by their first lines.
    """
    if len(data) > MAX_BYTES:
        raise RosterError(f"The file is larger than {MAX_BYTES // 1_000_000} MB.")
    if data.startswith((_ZIP, _OLD_EXCEL)):
        yield from _sheets(data)
        return
    decoded = from_bytes(data, cp_isolation=["utf_8", "utf_16", "utf_16_le", "cp1252"]).best()
    if decoded is None:
        raise RosterError(
            "This is neither a workbook nor text in UTF-8, UTF-16 or Windows-1252. "
            "Save it as “CSV UTF-8” or .xlsx."
        )
    text = str(decoded)
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise RosterError(f"The file has more than {MAX_LINES:,} lines.")
    text = text.rstrip(f"{SEPARATORS} \r\n")
    for separator in SEPARATORS:
        yield _rows(_lines(text, separator))


def whole(rows: Iterable[Row]) -> Table:
    table = list(islice(rows, MAX_ROWS + 1))
    if len(table) > MAX_ROWS:
        raise RosterError(f"The file has more than {MAX_ROWS:,} rows.")
    return table


def _lines(text: str, separator: str) -> Iterator[tuple[int, Sequence[object]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            inner_lines = (inner for cell in cells for inner in cell.split("\n")[1:])
            if any(inner.count(separator) >= max(1, len(cells) - 1) for inner in inner_lines):
                # A whole row inside one cell: the cell has swallowed the students below it.
                raise RosterError(f"Line {line} opens a quotation mark that is never closed.")
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise RosterError(f"Line {line} cannot be read: {error}.") from error


def _sheets(data: bytes) -> list[Iterable[Row]]:
    command = [sys.executable, "-P", workbook.__file__]
    try:
        reader = subprocess.run(command, input=data, capture_output=True, timeout=MAX_SECONDS)
    except subprocess.TimeoutExpired:
        raise RosterError(_TOO_LARGE) from None
    if reader.returncode in (workbook.TOO_LARGE, -signal.SIGABRT):  # it aborts at its memory cap
        raise RosterError(_TOO_LARGE)
    if reader.returncode:
        raise RosterError(
            "This workbook is damaged or protected by a password. Save it again as .xlsx or CSV."
        )
    return [_rows(sheet) for sheet in json.loads(reader.stdout)]


def _rows(lines: Iterable[tuple[int, Sequence[object]]]) -> Iterator[Row]:
    for line, values in lines:
        if len(values) > MAX_COLUMNS:
            raise RosterError(f"Line {line} has more than {MAX_COLUMNS:,} columns.")
        cells = tuple("" if value == "" else _text(value) for value in values)
        if any(cells):
            yield Row(line, cells)


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    text = " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFC", str(value))).split())
    kept = _KEPT_AS_TEXT.fullmatch(text)
    return kept[1] or kept[2] or "" if kept else text
