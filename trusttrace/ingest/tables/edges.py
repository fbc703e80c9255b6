"""Tables with no header: edge lists, and any table whose columns the user maps by position."""

import re
from collections.abc import Mapping, Sequence

from trusttrace.errors import InputError
from trusttrace.ingest.formats.grid import Grid, Row, filled
from trusttrace.ingest.names import folded
from trusttrace.ingest.text import tidy
from trusttrace.ingest.values.numbers import are_numbers
from trusttrace.ingest.values.statuses import status_of

_ENDS = ({"source", "target"}, {"src", "dst"}, {"from", "to"}, {"fromnode", "tonode"})
_TASK_TITLES = {"task", "taskid", "item", "itemid", "id"}
_VERDICTS = {"spam", "honest", "grey", "distrusted", "verified"}


def _is_value(rows: Sequence[Row], position: int) -> bool:
    """Whether the first row's cell is like the cells below it, as a column's title is not."""
    first, *below = [row[position].strip() if position < len(row) else "" for row in rows]
    if first in below or status_of(first) or are_numbers([first]).all():
        return bool(first)
    numbered = [any(map(str.isdigit, cell)) for cell in (first, *below) if cell]
    return len(numbered) > 1 and all(numbered)


def _is_pair(rows: Sequence[Row]) -> bool:
    """Two columns of ids. A list of ids with their labels or amounts is not."""
    if any(len(row) < 2 for row in rows):
        return False
    sources, targets = ({row[at].strip() for row in rows} for at in (0, 1))
    if {target.lower() for target in targets} <= _VERDICTS or (
        len(rows) > 2 and all(map(status_of, targets))
    ):
        return False
    if any(re.fullmatch(r"\d+\.\d*[1-9]\d*", target) for target in targets):  # such as a list of bonuses
        return False
    is_linked = rows[0][0].strip() in targets or rows[0][1].strip() in sources
    return is_linked or (_is_value(rows, 0) and _is_value(rows, 1))


def starts_with_data(rows: Sequence[Row], chosen: Mapping[str, str]) -> bool:
    """Whether the first of these rows, none of whose cells is a known name, is data."""
    cells = filled(rows[0])
    if any(";" in cell or "\t" in cell for cell in cells[:2]) or folded(rows[0][0]) in _TASK_TITLES:
        return False  # it was cut at its decimal commas, or heads a column for each numbered worker
    if len(cells) in (3, 4) and (status_of(cells[2]) or are_numbers(cells[2:3]).all()):
        return True
    positions = [int(column) - 1 for column in chosen.values() if column.isdecimal()]
    if positions and len(positions) == len(list(filter(None, chosen.values()))):
        has_all = len(cells) > 1 and min(positions) >= 0 and max(positions) < len(rows[0])
        return has_all and any(_is_value(rows, position) for position in positions)
    return len(cells) == 2 and _is_pair(rows)


def name_by_position(grid: Grid, chosen: Mapping[str, str]) -> bool:
    """Name an edge list's columns, and say whether the table is one. Any other needs `--columns`."""
    width = grid.rows.shape[1]
    if chosen and (width > 4 or chosen.keys() & {"task", "answer"}):
        grid.notes.append("There is no header, so the first row is read as data.")
        return False
    if width not in (2, 3, 4):
        raise InputError(
            f"{grid.name} has no header and {width} columns. An edge list has requester, worker, and maybe "
            "rating and time. Map any other table by position, as in --columns requester=1,worker=2,rating=5."
        )
    third = tidy(grid.rows.iloc[:20, min(2, width - 1)]).dropna()
    judgement = "rating" if third.empty or are_numbers(third).any() else "status"
    grid.rows.columns = ["requester", "worker", judgement, "time"][:width]
    return True


def names_ends(columns: Mapping[str, str]) -> bool:
    """Whether the requester and worker are called as a graph's tools call an edge's ends."""
    return {folded(columns.get(role, "")).removesuffix("id") for role in ("requester", "worker")} in _ENDS


def is_unsigned(grid: Grid, columns: Mapping[str, str]) -> bool:
    """A graph's edges with nothing else. `requester,worker` under a header may be any list of pairs."""
    is_pairs = len(grid.columns) == 2 and {"requester", "worker"} <= columns.keys()
    return is_pairs and (names_ends(columns) or grid.commented_header or not grid.has_header)
