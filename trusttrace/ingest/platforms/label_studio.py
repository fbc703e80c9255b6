"""Label Studio's JSON, laid out like its CSV: a row for each annotation, and a column for each question."""

import json
from collections.abc import Iterator
from typing import Any

from trusttrace.errors import InputError
from trusttrace.ingest.formats.grid import Numbered
from trusttrace.ingest.text import cell_text

ANSWER_PREFIX, KNOWN_PREFIX = "result.", "ground_truth."
_WHOLE_TASK_ANSWERS = ("choices", "rating", "number", "taxonomy", "text", "datetime", "selected")


def is_task(record: dict[str, Any]) -> bool:
    return isinstance(record.get("annotations", record.get("completions")), list) and "data" in record


def _value_text(value: Any) -> str | None:
    """A choice, rating or number as text, with several one to a line. None for a region, such as a box."""
    if isinstance(value, list):
        parts = [
            " > ".join(map(str, part)) if isinstance(part, list) else _value_text(part) for part in value
        ]
        return "\n".join(sorted(filter(None, parts))) or None
    if not isinstance(value, dict):
        return cell_text(value)
    if value.keys() & {"x", "start", "points", "rle"}:
        return None
    return next((_value_text(value[kind]) for kind in _WHOLE_TASK_ANSWERS if kind in value), None)


def csv_answer(cell: str) -> str | None:
    """The CSV holds one choice as it is, and anything else as JSON."""
    try:
        return _value_text(json.loads(cell)) if cell.startswith(("{", "[{")) else cell
    except (ValueError, RecursionError):
        return cell


def _answers(annotation: dict[str, Any], prefix: str) -> dict[str, str | None]:
    values: dict[str, list[Any]] = {}
    for entry in annotation.get("result") or ():
        if "from_name" in entry:
            values.setdefault(prefix + entry["from_name"], []).append(entry.get("value"))
    return {question: _value_text(given) for question, given in values.items()}


def _status(annotation: dict[str, Any]) -> tuple[str, str | None]:
    action = annotation.get("last_action")
    reviews = [review for review in annotation.get("reviews") or () if isinstance(review, dict)]
    review = max(reviews, key=lambda review: review.get("created_at") or "", default={})
    if annotation.get("was_cancelled") or action == "skipped":
        return "returned", None
    if action in ("accepted", "fixed_and_accepted", "rejected"):
        return "rejected" if action == "rejected" else "approved", review.get("created_at")
    if action in (None, "submitted") and review.get("accepted") is not None:
        return "approved" if review["accepted"] else "rejected", review.get("created_at")
    return "pending", None


def _rows(task: dict[str, Any]) -> Iterator[dict[str, Any]]:
    annotations = task.get("annotations", task.get("completions")) or ()
    known = next((_answers(one, KNOWN_PREFIX) for one in annotations if one.get("ground_truth")), {})
    for annotation in annotations:
        author = annotation.get("completed_by")
        status, decided_at = _status(annotation)
        yield {
            "id": task.get("id"),
            "project": task.get("project"),
            "annotation_id": annotation.get("id"),
            "annotator": author.get("id") or author.get("email") if isinstance(author, dict) else author,
            "created_at": annotation.get("created_at"),
            "lead_time": annotation.get("lead_time"),
            "review_status": status,
            "reviewed_at": decided_at,
            "data": task.get("data") or {},
            **_answers(annotation, ANSWER_PREFIX),
            **known,
        }


def annotation_rows(tasks: Numbered, name: str) -> Numbered:
    count = 0
    for number, task in tasks:
        try:
            for row in _rows(task):
                yield (count := count + 1), row
        except (AttributeError, TypeError):
            raise InputError(f"{name}: task {number} is not laid out as Label Studio writes tasks.") from None
