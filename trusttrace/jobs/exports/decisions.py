"""Decisions for the platform: which pending work to approve or reject, and whom to block.

Neither can be taken back, so only an honest worker's work is approved, and only that of a worker
whom a person labelled spam is rejected, unless the user asks for the model's verdicts.
"""

from dataclasses import dataclass

import pandas as pd

from trusttrace.errors import InputError
from trusttrace.export import uploads
from trusttrace.graph import exports
from trusttrace.ingest.names import find, folded
from trusttrace.ingest.platforms.layouts import LAYOUTS
from trusttrace.ingest.text import listed, quoted
from trusttrace.jobs.session.context import Context
from trusttrace.options import Source
from trusttrace.options.exports import MESSAGE
from trusttrace.progress import log

_PLATFORMS = sorted({layout.platform for layout in LAYOUTS} | {"plain"})


@dataclass(frozen=True)
class Decisions:
    layout: str  # mturk, toloka, prolific or plain
    upload: pd.DataFrame
    blocks: pd.DataFrame


def _one_platform(asked: str | None, pending: pd.DataFrame, spam: pd.DataFrame) -> str:
    if asked is not None:
        if folded(asked) not in _PLATFORMS:
            raise InputError(f"--platform {quoted(asked)} is not one of {', '.join(_PLATFORMS)}.")
        return folded(asked)
    found = sorted(set(pending["platform"]) or set(spam["platform"]))
    if len(found) > 1:
        raise InputError(
            f"There is work from {listed(found)}, and a file serves one. Pick it with --platform."
        )
    return found[0] if found else "plain"


def _decide(pending: pd.DataFrame, model_verdicts: bool, layout: str) -> pd.DataFrame:
    """Each row's `decision`, or why it is `left_out`."""
    verdict = pending["label"].fillna(pending["verdict"])
    left_out = verdict.mask(verdict.isin(["honest", "spam"]))
    if not model_verdicts:
        left_out[(verdict == "spam") & pending["label"].isna()] = "spam that no person has confirmed"
    if layout != "plain":
        left_out[left_out.isna() & pending["transaction"].isna()] = "with no assignment id"
    if layout == "prolific":
        left_out[left_out.isna() & (verdict == "spam")] = (
            "to reject one by one on Prolific (--plain lists them)"
        )
    decision = verdict.map({"honest": "approve", "spam": "reject"}).where(left_out.isna())
    return pending.assign(decision=decision, left_out=left_out)


def _report(rows: pd.DataFrame, blocked: int) -> None:
    approved, rejected = ((rows["decision"] == decision).sum() for decision in ("approve", "reject"))
    reasons = ", ".join(
        f"{count:,} {why}" for why, count in rows["left_out"].value_counts().sort_index().items()
    )
    log.info(
        "Of %s pending transactions, the file approves %s and rejects %s. It leaves out %s%s. "
        "Workers to block: %s.",
        *(f"{count:,}" for count in (len(rows), approved, rejected, rows["left_out"].count())),
        f": {reasons}" if reasons else "",
        f"{blocked:,}",
    )
    if (rows["left_out"].dropna() == "spam that no person has confirmed").any():
        log.info("Confirm a worker with `trusttrace label WORKER spam`, or pass --model-verdicts.")


def export_decisions(
    context: Context,
    platform: str | None = None,
    requester: str | None = None,
    batch: str | None = None,
    model_verdicts: bool = False,
    message: str = MESSAGE,
    plain: bool = False,
    download: Source | None = None,
) -> Decisions:
    """The approve/reject file and the block list, in the platform's layout unless `plain`."""
    if not 0 < len(message.strip()) <= uploads.MTURK_MESSAGE_LETTERS:
        raise InputError(f"--message takes 1 to {uploads.MTURK_MESSAGE_LETTERS:,} characters.")

    pending = exports.pending(context.graph, requester, batch)
    spam = exports.spam_workers(context.graph, requester, batch)
    platform = _one_platform(platform or ("mturk" if download is not None else None), pending, spam)
    layout = platform if platform in uploads.UPLOADERS and not plain else "plain"
    if download is not None and layout != "mturk":
        raise InputError("--download is for MTurk's layout only.")
    rows = _decide(pending[pending["platform"] == platform], model_verdicts, layout)
    decided = rows[rows["decision"].notna()].assign(message=message.strip())
    if download is None:
        upload = uploads.upload(decided, layout)
    else:
        upload = uploads.marked_download(download, decided)
        absent = rows["decision"].notna() & ~rows["transaction"].isin(
            upload[find(upload.columns, "AssignmentId")]
        )
        rows.loc[absent, ["decision", "left_out"]] = None, "not pending in the download"
    blocked = spam[(spam["platform"] == platform) & ((spam["label"] == "spam") | model_verdicts)]
    _report(rows, len(blocked))
    return Decisions(layout, upload, uploads.block_file(blocked, layout, message.strip()))
