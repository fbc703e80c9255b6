"""Turkle, a server of one's own that takes MTurk's templates. It has no review, so all work is pending."""

from dataclasses import replace

from trusttrace.ingest.platforms import mturk

LAYOUT = replace(
    mturk.BATCH,
    platform="turkle",
    title="Turkle",
    marks=[["HITId", "AssignmentId", "Turkle.Username"]],
    columns={**mturk.BATCH.columns, "username": "Turkle.Username"},
    picking="by content",
    self_hosted=True,
    key_prefix="mturk",
)
