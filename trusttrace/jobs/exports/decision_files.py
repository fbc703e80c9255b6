"""The three files of `export decisions`: where each goes, and what none may overwrite."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from trusttrace.errors import InputError
from trusttrace.export.tables import destination, file_format, write_table
from trusttrace.export.uploads import write_upload
from trusttrace.ingest.lists import read_table
from trusttrace.jobs.exports.decisions import Decisions
from trusttrace.options import Source
from trusttrace.options.outputs import check_out
from trusttrace.progress import log


@dataclass(frozen=True)
class DecisionFiles:
    upload: Path | None
    blocks: Path | None
    suggestions: Path | None

    def write_lists(self, made: Decisions) -> None:
        if self.blocks:
            write_table(made.blocks, self.blocks)
            log.info("The block list is in %s.", self.blocks)
        if self.suggestions:
            write_table(made.suggestions, self.suggestions)
            log.info("The suggestions are in %s.", self.suggestions)

    def write_upload(self, made: Decisions, format: str | None = None) -> None:
        if (format or file_format(self.upload)) != "csv":
            write_table(made.upload, self.upload, format)
            return
        with destination(self.upload) as file:
            write_upload(made.upload, made.layout, file)


def _beside(out: Path | None, ending: str) -> Path | None:
    is_file = out and str(out) != "-" and (out.is_file() or not out.exists())
    return out.with_name(f"{out.stem}-{ending}.csv") if out and is_file else None


def _holds_reviews(file: Path) -> bool:
    with suppress(InputError):
        return file.is_file() and read_table(file, ["transaction"], ["review"]).filter(
            ["review"]
        ).notna().any(axis=None)
    return False


def decision_files(
    out: str | Path | None,
    known: Source | None,
    reviewed: Source | None,
    blocks: Path | None = None,
    suggestions: Path | None = None,
) -> DecisionFiles:
    """Checked before the work. The lists go beside `out` unless they are named."""
    upload = None if out is None else Path(out)
    if reviewed is None:  # which is usually the last run's suggestions, with a person's work in it
        suggestions = suggestions or _beside(upload, "suggestions")
    files = DecisionFiles(upload, blocks or _beside(upload, "blocks"), suggestions)
    written = [files.upload, files.blocks, files.suggestions]
    for file in written:
        check_out(file)
    paths = [Path(file).resolve() for file in (*written, known, reviewed) if isinstance(file, str | Path)]
    if len(set(paths)) < len(paths):
        raise InputError(
            "--out, --block-list, --suggestions, --reviewed and --known must be different files."
        )
    if files.suggestions and _holds_reviews(files.suggestions):
        raise InputError(
            f"{files.suggestions} holds a person's reviews. Pass it as --reviewed, or move it away."
        )
    return files
