"""CSV that a spreadsheet won't run, and that reads back to the original text."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TextIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from trusttrace.ingest.text import arrow, as_text, buffers, series
from trusttrace.ingest.values.escaping import escaped
from trusttrace.machine import thread_count

_ROWS_AT_ONCE = 25_000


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


def write_csv(
    frame: pd.DataFrame, file: str | Path | TextIO, separator: str = ",", header: bool = True
) -> None:
    """Write the columns, without the index, as UTF-8."""
    if isinstance(file, str | Path):
        with Path(file).open("w", encoding="utf-8", newline="") as opened:
            write_csv(frame, opened, separator, header)
        return
    if header:
        file.write(separator.join(_cells(pd.Series(frame.columns, dtype=object)).to_pylist()) + "\n")
    pieces = [frame.iloc[start : start + _ROWS_AT_ONCE] for start in range(0, len(frame), _ROWS_AT_ONCE)]
    with ThreadPoolExecutor(cores := thread_count()) as pool:
        for first in range(0, len(pieces), cores):  # no further ahead, as the reader of a pipe may be slow
            file.writelines(pool.map(partial(_lines, separator=separator), pieces[first : first + cores]))


def _lines(frame: pd.DataFrame, separator: str) -> str:
    between, nothing, end = (pa.scalar(text, pa.large_string()) for text in (separator, "", "\n"))
    lines = pc.binary_join_element_wise(*(_cells(column) for _, column in frame.items()), between)
    return buffers(pc.binary_join_element_wise(lines, nothing, end))[1].tobytes().decode()
