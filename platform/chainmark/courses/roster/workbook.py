"""Reads a workbook from standard input, and prints each sheet's filled rows as JSON.

It runs as a process of its own, with capped memory. A small workbook of any format can unpack to
gigabytes, and one far cell makes the reader fill the gap, which would take the site down with it.
"""

import io
import json
import resource
import sys
from contextlib import suppress

from python_calamine import CalamineError, CalamineWorkbook

MAX_MEMORY = 1_000_000_000
MAX_CELLS = 5_000_000
TOO_LARGE = 3  # an exit status


def main() -> None:
    with suppress(ValueError):  # the cap is lower already
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    sheets, room = [], MAX_CELLS
    for name in workbook.sheet_names:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        last_row, last_column = sheet.end or (0, 0)
        if (room := room - (last_row + 1) * (last_column + 1)) < 0:
            sys.exit(TOO_LARGE)
        rows = enumerate(sheet.to_python(skip_empty_area=False), start=1)
        sheets.append([(line, cells) for line, cells in rows if cells.count("") < len(cells)])
    print(json.dumps(sheets, default=str))


if __name__ == "__main__":
    try:
        main()
    except CalamineError as error:  # Its own limit on cells is far above what memory holds.
        sys.exit(TOO_LARGE if "limit exceeded" in str(error) else 1)
