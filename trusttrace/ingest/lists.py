"""Every other file that we take (labels, lists of ids, pairs, tasks, known answers), by the same reader."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from trusttrace.errors import InputError
from trusttrace.ids import as_ids
from trusttrace.ingest import names
from trusttrace.ingest.batch import ReadOptions
from trusttrace.ingest.errors import no_options
from trusttrace.ingest.formats.containers import read_grid
from trusttrace.ingest.formats.grid import Expected
from trusttrace.ingest.sources import require_rows
from trusttrace.ingest.tables.cells import Cells
from trusttrace.options import Ids, Role, Source

_IDS = ("id", "transaction", "requester", "worker", "task")
_SYNONYMS = {
    **names.SYNONYMS,
    "identity": ["identity", "label", "verdict", "class"],
    "truth": ["truth", *names.SYNONYMS["known"], "answer", "label"],
}


@no_options()
def read_table(
    source: Source,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    numbers: Sequence[str] = (),
    times: Sequence[str] = (),
    synonyms: names.Synonyms | None = None,
    others: bool = False,
    options: ReadOptions | None = None,
) -> pd.DataFrame:
    """The wanted columns under our names, indexed by the row's number in the file.

    Columns are text unless named in `numbers` or `times`, and a required one may have no empty cell.
    An optional column that the file lacks is left out. `synonyms` adds other names for a column, and
    `others` adds the file's remaining columns as text.
    """
    options = options or ReadOptions()
    wanted = {
        ours: [
            names.folded(name) for name in (ours, *(synonyms or {}).get(ours, ()), *_SYNONYMS.get(ours, ()))
        ]
        for ours in (*required, *optional)
    }
    expected = Expected(names.vocabulary(wanted, options.columns.values()), one_column=len(required) < 2)
    grid = require_rows(read_grid(source, expected, options))
    columns = names.match(grid.name, grid.columns, wanted, options.columns)
    if missing := [ours for ours in required if ours not in columns]:
        raise names.missing_columns(
            grid.name, grid.columns, missing, f"Its header must name {', '.join(required)}."
        )
    cells = Cells(grid, columns, options)
    readers = (
        dict.fromkeys(_IDS, cells.ids)
        | dict.fromkeys(numbers, cells.numbers)
        | dict.fromkeys(times, cells.times)
    )
    table = {ours: readers.get(ours, cells.answers)(ours) for ours in columns}
    for ours in required:
        cells.require(ours, cells.text(ours))
    cells.bad_rows(skippable=False)
    if others:
        rest = [column for column in grid.columns if column not in columns.values() and column not in table]
        table |= {column: cells.column_answers(grid.rows[column]) for column in rest}
    return pd.DataFrame(table).rename_axis("row")


@no_options()
def read_ids(source: Source, role: str = "requester", options: ReadOptions | None = None) -> list[str]:
    """The distinct ids of a list with one a line, or of a table's column for `role`, in the file's order."""
    options = options or ReadOptions()
    # Alone on a line, a looser name such as `client` or `user` could be somebody's id.
    titles = [role, f"{role}id", f"{role}s", f"{role}ids", "id", "ids", "verified", "verifiedrequesters"]
    grid = require_rows(
        read_grid(source, Expected(frozenset(titles), lambda rows: True, one_column=True), options)
    )
    if not grid.has_header and len(grid.columns) > 1:
        return read_table(source, [role], options=options)[role].unique().tolist()
    column = names.match(grid.name, grid.columns, {role: [*titles[:4], *_SYNONYMS[role], *titles[4:6]]}, {})
    if len(grid.columns) > 1 and not column:
        raise names.missing_columns(grid.name, grid.columns, [role], "Give one id a line.")
    cells = Cells(grid, column or {role: grid.columns[0]}, options)
    ids = cells.ids(role).dropna()
    cells.bad_rows(skippable=False)
    if not grid.has_header:
        ids = ids[~ids.str.match(r"#(?:\s|$)|```|sep=.$")]
    if ids.empty:
        raise InputError(f"{grid.name} lists no ids.")
    return ids.unique().tolist()


def listed_ids(given: Ids | None, role: Role) -> list[str] | None:
    """The ids in a file, a table or a list."""
    if given is None:
        return None
    return read_ids(given, role) if isinstance(given, str | Path | pd.DataFrame) else as_ids(given)
