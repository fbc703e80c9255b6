"""The routes that a platform calls, and that a lookup-only token may use."""

import json
from collections.abc import Sequence
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic_core import from_json, to_json
from starlette.convertors import PathConvertor, register_url_convertor

from trusttrace.errors import InputError
from trusttrace.graph.evidence import rings as stored_rings
from trusttrace.ids import MOST_IDS, not_in_graph
from trusttrace.ingest.limits import ID_BYTES
from trusttrace.jobs.picking.context_trust import context_trust
from trusttrace.jobs.review.rings import RingState
from trusttrace.jobs.serving.held import Held
from trusttrace.options import Role
from trusttrace.web import schemas
from trusttrace.web.service import Connected, Service, connected, service_of


class _AnyText(PathConvertor):
    regex = "(?s:.*)"  # an id may hold slashes and line breaks


register_url_convertor("text", _AnyText())
router = APIRouter(tags=["lookups"])


def _check_length(id: str) -> None:
    if len(id.encode(errors="replace")) > ID_BYTES:
        raise InputError(f"An id is over the limit of {ID_BYTES:,} bytes.")


def _row(held: Held, role: Role, id: str) -> bytes:
    if (row := held.rows[role].get(id)) is None:
        _check_length(id)
        raise not_in_graph(role, id)
    return row


def _json(body: bytes) -> Response:
    return Response(body, media_type="application/json")


def _one(service: Service, held: Held, row: bytes, **more: Any) -> Response:
    fields = from_json(row)
    # The row names its own run, which is later than the copy's if a label came in the middle of that run.
    return _json(to_json(fields | service.origin(held) | {"run": fields["run"]} | more, inf_nan_mode="null"))


def _many(rows: Sequence[bytes], **fields: Any) -> Response:
    """The rows are JSON already: parsing and writing them again would take most of a large lookup's time."""
    values = {"scores": b"[%b]" % b",".join(rows)} | {
        name: json.dumps(value).encode() for name, value in fields.items()
    }
    return _json(b"{%b}" % b",".join(b'"%b":%b' % (name.encode(), value) for name, value in values.items()))


async def _for_task(
    request: Request, workers: Sequence[str], task_type: str | None, reward: float | None
) -> tuple[dict[str, dict[str, float]], list[str]]:
    """Each worker's trust for a coming task, and notes on what couldn't be compared. This one reads Neo4j."""
    service = await connected(request)
    table = await run_in_threadpool(
        context_trust, service.context, list(dict.fromkeys(workers)), task_type, reward
    )
    return table.round(4).to_dict("index"), table.attrs.get("notes", [])


@router.get("/api/workers/{id:text}", response_model=schemas.WorkerScore)
async def worker(
    request: Request, id: str, task_type: str | None = None, reward: float | None = None
) -> Response:
    """One worker's score. 404 if the graph has no such worker."""
    service = service_of(request)
    service.scores.rescoring.want([id])
    row = _row(held := service.scores.current(), "worker", id)
    if task_type is None and reward is None:
        return _one(service, held, row)
    trusts, notes = await _for_task(request, [id], task_type, reward)
    return _one(service, held, row, **trusts[id], notes=notes)


@router.post("/api/scores", response_model=schemas.Scores)
async def scores(request: Request, asked: schemas.ScoresAsked) -> Response:
    """Up to 10,000 workers' scores, in the order asked. Ids that the graph lacks are in `not_found`."""
    if len(ids := asked.workers) > MOST_IDS:
        raise InputError(f"One lookup takes at most {MOST_IDS:,} ids, and this has {len(ids):,}.")
    service = service_of(request)
    service.scores.rescoring.want(ids)
    found = list(map((held := service.scores.current()).rows["worker"].get, ids))
    rows = [row for row in found if row]
    missing = [id for id, row in zip(ids, found, strict=True) if not row] if len(rows) < len(ids) else []
    fields = {"not_found": missing}
    for id in missing:
        _check_length(id)
    if rows and (asked.task_type is not None or asked.reward is not None):
        known = [id for id, row in zip(ids, found, strict=True) if row]
        trusts, fields["notes"] = await _for_task(request, known, asked.task_type, asked.reward)
        rows = [
            to_json(from_json(row) | trusts[id], inf_nan_mode="null")
            for id, row in zip(known, rows, strict=True)
        ]
    return _many(rows, **fields, **service.origin(held))


@router.get("/api/requesters/{id:text}", response_model=schemas.RequesterScore)
async def requester(request: Request, id: str) -> Response:
    """One requester's verdict and credibility."""
    service = service_of(request)
    return _one(service, held := service.scores.current(), _row(held, "requester", id))


@router.get("/api/trust", response_model=schemas.PairTrust)
def trust(service: Connected, requester: str, worker: str, hops: int = 2) -> Any:
    """A requester's trust in a worker at each hop, from all the transactions loaded so far."""
    table = service.network.trust(requester, worker, hops).reset_index()
    return {"requester": requester, "worker": worker, "hops": table.to_dict("records")} | service.origin()


@router.get("/api/rings", response_model=schemas.Rings)
def rings(service: Connected) -> Any:
    """Every ring, by the pay and approvals involved."""
    return {"rings": stored_rings.listed(service.graph).rows} | service.origin()


@router.get("/api/rings/{id}", response_model=schemas.RingWithMembers)
def ring(service: Connected, id: str) -> Any:
    """A ring with its members."""
    state = RingState.read(service.graph, id)
    return {**state.ring, "members": state.members.rows, "membership": state.membership} | service.origin()


@router.get("/api/recommendations", response_model=schemas.Recommendations)
def recommendations(
    service: Connected, requester: str, count: int = 10, task_type: str | None = None, new_only: bool = False
) -> Any:
    """The workers whom this requester is likeliest to approve, best first. Never spam."""
    table = service.network.recommender().recommend(requester, count, task_type, new_only=new_only)
    workers = table.reset_index().to_dict("records")
    return {"requester": requester, "workers": workers, "notes": table.attrs["notes"]} | service.origin()


@router.get("/healthz", openapi_extra={"security": []})
async def health(request: Request) -> dict[str, Any]:
    """200 while lookups are answered, even stale ones. It needs no token."""
    origin = service_of(request).origin()
    return {"status": "stale" if origin["stale"] else "ok"} | origin


@router.get("/metrics", response_class=Response)
def metrics(request: Request) -> Response:
    """For Prometheus."""
    return Response(service_of(request).metrics.text(), media_type=CONTENT_TYPE_LATEST)
