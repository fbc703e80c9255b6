"""CSV that a spreadsheet won't run, and that reads back to the original text.

Text that would start a formula gets an apostrophe in front. So does text that already looks escaped,
which is what lets the reader take exactly one off again.
"""

from pathlib import Path
from typing import TextIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from trusttrace.ingest.text import arrow, as_text, buffers, series

_FORMULA = r"['\s]*[=+\-@\t\r]"
_HARMLESS = r"-\d+(?:\.\d+)?|[+-]"  # a negative number, or a sign alone as in Toloka's verdicts
_ROWS_AT_ONCE = 200_000


def escaped(text: pd.Series) -> pd.Series:
    risky = text.str.match(_FORMULA)
    if not risky.any():
        return text
    return text.mask(risky & ~text.str.fullmatch(_HARMLESS), "'" + text)


def unescaped(text: pd.Series) -> pd.Series:
    data = buffers(arrow(text))[1]
    if data.min(initial=255) > ord("'") or not (data == ord("'")).any():
        return text
    return text.mask(text.str.match("'" + _FORMULA), text.str.slice(1))


def iso_times(times: pd.Series) -> pd.Series:
    """ISO 8601 in UTC, with a fraction of a second only where there is one."""
    utc = times.dt.tz_convert(None) if times.dt.tz else times
    text = series(pa.array(utc.dt.as_unit("us")), times.index)
    return text.str.removesuffix(".000000").str.replace(" ", "T") + "Z"


def _cells(column: pd.Series) -> pa.Array:
    if column.dtype.kind == "M":
        return arrow(iso_times(column).fillna(""))
    if column.dtype.kind in "iufb":
        return pa.array(column).cast(pa.large_string()).fill_null("")
    text = escaped(as_text(column).fillna(""))
    special = text.str.contains(r'[",;\t\r\n]')
    return arrow(text.mask(special, '"' + text.str.replace('"', '""') + '"') if special.any() else text)


def write_csv(frame: pd.DataFrame, file: str | Path | TextIO, separator: str = ",") -> None:
    """Write the columns, without the index, as UTF-8."""
    if isinstance(file, str | Path):
        with Path(file).open("w", encoding="utf-8", newline="") as opened:
            write_csv(frame, opened, separator)
        return
    file.write(separator.join(_cells(pd.Series(frame.columns, dtype=object)).to_pylist()) + "\n")
    for start in range(0, len(frame), _ROWS_AT_ONCE):
        columns = [_cells(column) for _, column in frame.iloc[start : start + _ROWS_AT_ONCE].items()]
        lines = pc.binary_join_element_wise(*columns, pa.scalar(separator, pa.large_string()))
        file.write("\n".join(lines.to_pylist()) + "\n")
