"""The full report of CrowdFlower, later Figure Eight and Appen. It has no statuses."""

from trusttrace.ingest.platforms.layout import Layout

LAYOUT = Layout(
    "crowdflower",
    "CrowdFlower",
    [["_unit_id", "_worker_id", "_id", "_started_at"]],
    {
        "id": "_id",
        "worker": "_worker_id",
        "task": "_unit_id",
        "started": "_started_at",
        "time": "_created_at",
    },
    known=r"(.+)[_ ]gold",
    bookkeeping=r"_.*|orig_.*|.*_gold|.*_gold_reason",
    batch_in_name=r"^(?:f|job_)(\d+)",
    date_order="month-first",
    decode=lambda choices: "\n".join(sorted(choices.split("\n"))),
)
