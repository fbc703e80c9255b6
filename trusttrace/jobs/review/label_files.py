"""A file or table of people's labels."""

import pandas as pd

from trusttrace.errors import InputError
from trusttrace.ids import some
from trusttrace.ingest.lists import read_table
from trusttrace.ingest.tables.cells import bad_rows_error
from trusttrace.options import Role, Source

LABELS = ["spam", "grey", "distrusted", "honest"]


def spelled(words: pd.Series) -> pd.Series:
    return words.str.strip().str.lower().replace({"gray": "grey", "spammer": "spam"})


def read_labels(source: Source, role: Role = "worker") -> tuple[Role, pd.DataFrame]:
    """Whom the labels are about, and a row of id, decision and note for each of them."""
    name = "The table" if isinstance(source, pd.DataFrame) else str(source)
    table = read_table(source, ["identity"], ["worker", "requester", "id", "note"])
    if not (
        column := next((column for column in (role, "id", "worker", "requester") if column in table), None)
    ):
        raise InputError(f"{name} needs a column of ids, named worker or requester.")
    rows = pd.DataFrame(
        {"id": table[column], "decision": spelled(table["identity"]), "note": table.get("note")}
    )
    problems = table["identity"][~rows["decision"].isin(LABELS)].map(
        lambda word: f"{word!r} is none of {', '.join(LABELS)}"
    )
    problems = problems.combine_first(pd.Series("there is no id", rows.index[rows["id"].isna()]))
    if len(problems):
        raise bad_rows_error(name, problems)
    rows = rows.drop_duplicates(["id", "decision"])
    if contradicted := rows.loc[rows["id"].duplicated(), "id"].unique().tolist():
        raise InputError(f"{name} contradicts itself: it gives different labels to {some(contradicted)}.")
    return role if column == "id" else "worker" if column == "worker" else "requester", rows
