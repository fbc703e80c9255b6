"""An accounts file: a row for each worker or requester, with what else the platform knows of them."""

import pandas as pd

from trusttrace.ingest import names
from trusttrace.ingest.batch import Batch, ReadOptions
from trusttrace.ingest.formats.containers import read_grid
from trusttrace.ingest.formats.grid import Expected
from trusttrace.ingest.sources import require_rows
from trusttrace.ingest.tables.cells import Cells
from trusttrace.ingest.tables.own_columns import add_links, identifies_a_person, property_name, typed
from trusttrace.ingest.text import each_distinct, listed
from trusttrace.options import Source

_ROLES = ("worker", "requester")
_SYNONYMS = {
    **{
        role: [name for name in names.SYNONYMS[role] if name not in ("source", "target", "to", "from")]
        for role in _ROLES
    },
    "id": ["id", "account", "accountid"],
    "role": ["role", "accounttype"],
}


def _people(cells: Cells) -> pd.DataFrame:
    """Each row's id under its role. With neither a role's column nor a `role`, the ids are workers'."""
    if "role" in cells.columns and (own := next(name for name in ("id", *_ROLES) if name in cells.columns)):
        roles = {name: role for role in _ROLES for name in _SYNONYMS[role]}
        role = each_distinct(cells.text("role"), lambda word: roles.get(names.folded(word)))
        if role.count():
            cells.complain(cells.text("role")[role.isna()], "the role {} is neither worker nor requester")
            ids = cells.require("id", cells.ids(own))
            return pd.DataFrame({name: ids.where(role == name) for name in _ROLES})
    cells.columns.pop("role", None)
    people = pd.DataFrame({role: cells.ids(role) for role in _ROLES if role in cells.columns})
    people = people if people.shape[1] else pd.DataFrame({"worker": cells.ids("id")})
    cells.require("id", people.bfill(axis=1).iloc[:, 0])
    if people.shape[1] > 1:  # a worker's row may name their requester
        people["requester"] = people["requester"].where(people["worker"].isna())
    return people


def _kept_columns(batch: Batch, cells: Cells, linked: list[str]) -> list[str]:
    rest = [column for column in cells.grid.columns if column not in (*cells.columns.values(), *linked)]
    asked = {name: column for name in cells.options.keep if (column := names.find(rest, name))}
    batch.found_names |= asked.keys()
    if asked:
        return list(asked.values())
    if private := [column for column in rest if identifies_a_person(column)]:
        batch.notes.append(
            f"Not stored, as they identify a person: {listed(private)}. --link stores them as hashes, "
            "and --keep as they are."
        )
    return [column for column in rest if column not in private]


def read_accounts(source: Source, options: ReadOptions | None = None) -> Batch:
    """A batch with `accounts` and `identifiers` only. It keeps all columns, or those in `options.keep`."""
    options = options or ReadOptions()
    own = [*options.keep, *options.link]
    grid = require_rows(
        read_grid(source, Expected(names.vocabulary(_SYNONYMS, own), one_column=True), options)
    )
    # The same options serve the load's other files, whose columns may be named otherwise.
    chosen = {
        role: name for role in _ROLES if (name := names.find(grid.columns, options.columns.get(role, "")))
    }
    columns = names.match(grid.name, grid.columns, _SYNONYMS, chosen)
    if not columns.keys() - {"role"}:
        advice = "Name it with --columns worker=COLUMN."
        raise names.missing_columns(grid.name, grid.columns, ["worker, requester or id"], advice)
    cells = Cells(grid, columns, options)
    people = _people(cells)
    bad_rows = cells.bad_rows()
    people = people.drop(bad_rows.index)
    batch = Batch(
        grid.name, f"accounts ({grid.container})", dict(cells.columns), bad_rows=bad_rows, notes=grid.notes
    )
    linked = [column for role in people for column in add_links(batch, cells, people[[role]].dropna())]
    kept = {property_name(column): column for column in _kept_columns(batch, cells, linked)}
    batch.columns |= {f"keep {name}": column for name, column in kept.items()}
    values = pd.DataFrame({name: typed(cells, column) for name, column in kept.items()}, cells.index)
    for role, ids in people.items():
        if ids.count():  # an account may have a row for each of its devices; its last value counts
            batch.accounts[str(role)] = values.groupby(ids.rename("id")).last()
    return batch
