"""Excel and OpenDocument workbooks: which sheet holds the table."""

import re
import zipfile
from pathlib import Path
from typing import IO

from python_calamine import CalamineWorkbook

from trusttrace.errors import InputError
from trusttrace.ingest import limits
from trusttrace.ingest.errors import NeedsOptionError
from trusttrace.ingest.formats.grid import TOP_ROWS, Expected, Grid, grid_of_rows, start_of
from trusttrace.ingest.text import listed, quoted

_STATED_CORNER = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)>')


def _area(letters: bytes, row: int) -> int:
    return row * sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _spans_too_much(sheet: IO[bytes]) -> bool:
    """The library holds a sheet as a full rectangle, so one stray cell far away would exhaust the memory."""
    chunk = sheet.read(2**22)
    if (stated := _STATED_CORNER.search(chunk)) and _area(stated[1], int(stated[2])) <= limits.SHEET_CELLS:
        return False
    last_column, last_row = b"A", 0
    while chunk:
        for letters, row in _FILLED_CELL.findall(chunk):
            last_column, last_row = (
                max(last_column, letters, key=lambda name: (len(name), name)),
                max(last_row, int(row)),
            )
        chunk = sheet.read(2**22)
    return _area(last_column, last_row) > limits.SHEET_CELLS


def _check_limits(path: Path, name: str) -> None:
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.GROWTH * path.stat().st_size:
            raise limits.grows_too_much(name)
        for member in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member) and _spans_too_much(archive.open(member)):
                raise InputError(
                    f"{name} has a sheet that spans over {limits.SHEET_CELLS:,} cells, which is the limit. "
                    "Delete any stray cell far from the table, or save the table as CSV."
                )


def read_workbook(path: Path, name: str, expected: Expected, sheet: str | None) -> Grid:
    if zipfile.is_zipfile(path):
        _check_limits(path, name)
    with path.open("rb") as file:
        workbook = CalamineWorkbook.from_filelike(file)
    titles = [title for title in workbook.sheet_names if not sheet or title.casefold() == sheet.casefold()]
    if not titles:
        raise InputError(
            f"{name} has no sheet {quoted(sheet)}. Its sheets are {listed(workbook.sheet_names)}."
        )
    sheets = {title: workbook.get_sheet_by_name(title, load_merged_cells=False) for title in titles}
    fits = {title: start_of(sheets[title].to_python(False, TOP_ROWS), expected).fit for title in titles}
    best = [title for title in titles if fits[title] == max(fits.values()) and sheets[title].height] or titles
    if len(best) > 1 and fits[best[0]]:
        raise NeedsOptionError(
            f"{name} has such a table on each of the sheets {listed(best)}.",
            "Pick one with --sheet.",
            "Save the right one by itself.",
        )
    grid = grid_of_rows(name, "Excel", sheets[best[0]].to_python(skip_empty_area=False), expected)
    if len(titles) > 1:
        grid.notes.append(
            f"Read only the sheet {quoted(best[0])} of {listed(titles)}; --sheet picks another."
        )
    return grid
