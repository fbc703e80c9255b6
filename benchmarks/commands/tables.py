"""Tables as they stand in the docs."""

import pandas as pd


def markdown(table):
    """With its index as the first column, numbers to two digits or whole, and nothing where one is missing."""
    table = table.reset_index()
    rows = [list(table.columns), *([_cell(value) for value in row] for row in table.itertuples(index=False))]
    header, *body = (f"| {' | '.join(row)} |" for row in rows)
    return "\n".join([header, "|---" * len(table.columns) + "|", *body])


def _cell(value):
    if isinstance(value, str):
        return value
    if pd.isna(value):
        return ""
    return f"{value:,.0f}" if value >= 9.95 else f"{value:#.2g}"
