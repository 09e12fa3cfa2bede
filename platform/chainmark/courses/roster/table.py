"""From the bytes of a file to rows of clean text."""

import csv
import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineWorkbook

MAX_BYTES = 10_000_000
MAX_ROWS = 20_000
# Excel can save a whole sheet's worth of empty lines or columns.
MAX_LINES = 1_100_000
MAX_COLUMNS = 20_000
MAX_UNPACKED_BYTES = 100_000_000
MAX_CELLS = 5_000_000
SEPARATORS = ",;\t|"

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)
_FILLED_CELL = re.compile(rb"""\br=["']([A-Za-z]{1,3})(\d{1,9})["'][^<>]{0,200}(?<!/)>""")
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


def _sheets(data: bytes) -> Iterator[Iterable[Row]]:
    try:
        if data.startswith(_ZIP):
            _refuse_huge_workbook(data)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            cells = sheet.to_python(skip_empty_area=False)
            yield _rows(enumerate(cells, start=1))
    except RosterError:
        raise
    except _DAMAGE as error:
        raise RosterError(
            "This workbook is damaged or protected by a password. Save it again as .xlsx or CSV."
        ) from error


def _refuse_huge_workbook(data: bytes) -> None:
    """A small workbook can unpack to gigabytes, and one far cell makes the reader fill the gap."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise RosterError(f"The workbook unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB.")
        for part in archive.namelist():
            height = width = 0
            for cell in _FILLED_CELL.finditer(archive.read(part)):
                height = max(height, int(cell[2]))
                width = max(width, _column_number(cell[1]))
            if height * width > MAX_CELLS:
                raise RosterError(
                    f"A sheet spans {height:,} rows and {width:,} columns. "
                    "Copy the class list alone into a new workbook."
                )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1]))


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
