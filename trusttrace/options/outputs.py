"""The files that results are written to."""

from pathlib import Path

from trusttrace.errors import InputError
from trusttrace.workspace import require_folder

_NOT_TEXT = {".xlsx", ".xls", ".ods", ".parquet", ".gz", ".zip"}
_PICTURES = (".png", ".svg", ".pdf")


def check_out(out: str | Path | None, parquet: bool = False) -> None:
    """Fail before the work, not after it, if a table can't be written to `out`."""
    if out is None:
        return
    require_folder(path := Path(out))
    if path.suffix.lower() in _NOT_TEXT - ({".parquet"} if parquet else set()):
        kinds = ".csv, .tsv, .json or .parquet" if parquet else ".csv, .tsv or .json"
        raise InputError(f"Results are written as text, not as {path.suffix}. Name a {kinds} file.")


def check_plot(plot: str | Path | None) -> None:
    if plot is None:
        return
    require_folder(path := Path(plot))
    if path.suffix.lower() not in _PICTURES:
        raise InputError(f"The plot's name must end in .png, .svg or .pdf, and {path} does not.")
