"""CSV downloads that stream, and whose text no spreadsheet takes for a formula."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

Cell = str | int | float | Decimal | None

_CHUNK = 32_000
_SIGN = re.compile("[-=+@＝＋－＠]")
# Where the list separator is a semicolon, a spreadsheet starts a new cell after one.
_FORMULA = re.compile(rf"(^|[;\t\r\n])(?=[ \"]{{0,200}}{_SIGN.pattern})")


def as_text(cell: Cell) -> Cell:
    if isinstance(cell, str) and _SIGN.search(cell):
        return _FORMULA.sub(r"\1'", cell)
    return cell


def csv_download(filename: str, rows: Iterable[Sequence[Cell]]) -> StreamingHttpResponse:
    """Pass numbers as numbers, or a negative one is kept as text."""
    return StreamingHttpResponse(
        _chunks(rows),
        content_type="text/csv; charset=utf-8",
        headers={
            "Content-Disposition": content_disposition_header(True, filename) or "attachment",
            "Cache-Control": "no-store",
        },
    )


def _chunks(rows: Iterable[Sequence[Cell]]) -> Iterator[str]:
    buffer = io.StringIO()
    buffer.write("\ufeff")  # by which Excel knows UTF-8
    writer = csv.writer(buffer)
    for number, row in enumerate(rows):
        writer.writerow(map(as_text, row))
        if not number or buffer.tell() > _CHUNK:  # the header at once, so the download shows
            yield buffer.getvalue()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue()
