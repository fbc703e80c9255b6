"""The routes that only an analyst may use: decisions and queries."""

import io
import threading
from typing import Any

import pandas as pd
from fastapi import APIRouter, HTTPException, Request, Response
from pydantic_core import to_json

from trusttrace.errors import InputError
from trusttrace.export.writing import write_csv
from trusttrace.graph.analyst import library
from trusttrace.graph.evidence import accounts
from trusttrace.jobs.evidence import panels
from trusttrace.jobs.evidence import query as job
from trusttrace.jobs.review import label
from trusttrace.pages import drawings
from trusttrace.web import schemas
from trusttrace.web.service import Connected, Service, service_of

QUERIES_AT_ONCE = 8

_STORED_AS = {"confirm": "spam", "clear": "honest", "verify": "verified", "unverify": "unverified"}
_running = threading.Semaphore(QUERIES_AT_ONCE)

router = APIRouter(tags=["analysis"])


def download(table: pd.DataFrame, name: str, **headers: str) -> Response:
    write_csv(table, text := io.StringIO(newline=""))
    headers["Content-Disposition"] = f'attachment; filename="{name}.csv"'
    # Without the mark, Excel takes UTF-8 for the local code page.
    return Response(text.getvalue().encode("utf-8-sig"), headers=headers, media_type="text/csv")


@router.post("/api/reviews")
def review(service: Connected, asked: schemas.Decision) -> dict[str, Any]:
    """Record a decision on a worker, a requester or a ring, or reverse one. Lookups show it at once."""
    decided = _decide(service, asked)
    service.scores.refresh()
    return {"accounts": len(decided)} | service.origin()


def _decide(service: Service, asked: schemas.Decision) -> pd.DataFrame:
    context, decision = service.context, _STORED_AS.get(asked.decision, asked.decision)
    signed = {"note": (asked.note or "").strip() or None, "reviewer": asked.reviewer}
    if asked.subject == "ring":
        if decision == "reverse":
            return label.reverse_ring(context, asked.id, **signed)
        if asked.membership not in (None, panels.ring_panels(service.graph, asked.id)["membership"]):
            raise HTTPException(409, "The ring has changed since you opened it. Reload it and look again.")
        return label.review_ring(context, asked.id, decision, **signed)
    if (asked.subject == "review") != (decision == "reverse"):
        raise InputError("To reverse a decision, give the subject `review` and the review's id.")
    if asked.subject == "review":
        return label.reverse(context, asked.id, **signed)
    return label.review(context, asked.id, decision, asked.subject, **signed)


@router.get("/api/reviews")
def reviews(service: Connected, id: str, role: schemas.Role = "worker") -> Response:
    """The latest decisions on one account, newest first."""
    accounts.account(service.graph, role, id)
    return _json(
        {"reviews": accounts.decisions(service.graph, role, id, panels.LISTED).rows} | service.origin()
    )


@router.post("/api/query")
def query(service: Connected, asked: schemas.QueryAsked) -> Response:
    """Run a read-only query. The answer has `columns`, `rows`, `cut`, `seconds` and `graph`."""
    if not _running.acquire(blocking=False):
        raise HTTPException(429, f"{QUERIES_AT_ONCE} queries are running already, which is the limit.")
    try:
        found = job.answer(service.context, asked.query, asked.parameters, asked.timeout, asked.limit)
    finally:
        _running.release()
    if asked.format == "csv":
        return download(job.table(found), "query", **{"X-Rows-Cut": str(found.cut).lower()})
    fields = {name: getattr(found, name) for name in ("columns", "rows", "cut", "seconds")}
    return _json(fields | {"graph": drawings.of_subgraph(found.nodes, found.edges)} | service.origin())


@router.get("/api/queries")
def queries(request: Request) -> list[library.Query]:
    """The queries that run by name."""
    return library.named(service_of(request).context.workspace.queries)


@router.post("/api/queries", status_code=204)
def save_query(service: Connected, asked: schemas.QuerySaved) -> None:
    """Save a query in the workspace."""
    job.save_query(service.context, asked.name, asked.cypher, asked.replace)


def _json(value: Any) -> Response:
    return Response(to_json(value, inf_nan_mode="null"), media_type="application/json")
