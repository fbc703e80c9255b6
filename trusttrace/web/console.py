"""The console's pages. All that a page shows follows from its address, so any link can be shared."""

from dataclasses import asdict
from typing import Annotated, Any, Literal
from urllib.parse import quote

import pandas as pd
from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from trusttrace.analytics.network.bipartite import ROLES
from trusttrace.errors import InputError
from trusttrace.graph.analyst import library
from trusttrace.graph.analyst.readonly import DeadlineError
from trusttrace.graph.evidence import accounts, rings
from trusttrace.graph.evidence.panel import ALL_ROWS
from trusttrace.graph.evidence.queue import Filters, queue
from trusttrace.jobs.evidence import panels
from trusttrace.jobs.evidence.report import compose
from trusttrace.options import Role
from trusttrace.options.evidence import ROW_LIMIT, TIMEOUT_SECONDS
from trusttrace.pages import drawings
from trusttrace.pages.rendering import url
from trusttrace.web.analysis import download
from trusttrace.web.service import Connected, Service, page

PAGE_ROWS = 50
_QUEUE_COLUMNS = ["id", "verdict", "label", "spam_probability", "at_stake", "pay", "trust_score"]
_QUEUE_COLUMNS += ["approval_rate", "transactions", "ring", "reason"]

router = APIRouter(include_in_schema=False)


Skip = Annotated[int, Query(ge=0, le=ALL_ROWS)]


@router.get("/")
def overview(service: Connected, run: str | None = None) -> Response:
    return page("overview", **panels.run_panels(service.graph, run))


@router.get("/queue")
def queue_page(service: Connected, filters: Annotated[Filters, Depends()], skip: Skip = 0) -> Response:
    found = queue(service.graph, filters, PAGE_ROWS, skip)
    return page("queue", queue=found, filters=asdict(filters), skip=skip, page_rows=PAGE_ROWS)


@router.get("/queue.csv")
def queue_csv(service: Connected, filters: Annotated[Filters, Depends()]) -> Response:
    rows = queue(service.graph, filters, ALL_ROWS).rows
    table = pd.DataFrame(rows, columns=_QUEUE_COLUMNS).astype({"transactions": "Int64"})
    return download(table.rename(columns={"id": filters.role}), "queue")


@router.get("/search")
def search(service: Connected, text: str = "") -> Response:
    """Straight to the account or ring with this id, or else to those whose ids hold it."""
    known = service.scores.current().rows
    for id in (text, text := text.strip()):
        if role := next((role for role in ROLES if id in known[role]), None):
            return RedirectResponse(url(f"/{role}", id=id))
    if rings.listed(service.graph, text).rows:
        return RedirectResponse(url("/ring", id=text))
    role = next((role for role in ROLES if any(text.lower() in id.lower() for id in known[role])), "worker")
    return RedirectResponse(url("/queue", role=role, search=text, verdict="any", state="any"))


@router.get("/worker")
def worker_page(service: Connected, id: str) -> Response:
    return _identity(service, "worker", id)


@router.get("/requester")
def requester_page(service: Connected, id: str) -> Response:
    return _identity(service, "requester", id)


def _identity(service: Service, role: Role, id: str) -> Response:
    shown = panels.account_panels(service.graph, role, id)
    return page("identity", role=role, **shown, **service.origin())


@router.get("/graph/neighbours")
def neighbours(service: Connected, role: Role, id: str, skip: Skip = 0) -> Any:
    rows = accounts.neighbours(service.graph, role, id, skip, panels.NEIGHBOURS).rows
    return drawings.of_pairs(rows) | {"more": len(rows) == panels.NEIGHBOURS}


@router.get("/rings")
def rings_page(service: Connected) -> Response:
    return page("rings", rings=rings.listed(service.graph))


@router.get("/ring")
def ring_page(service: Connected, id: str) -> Response:
    return page("ring", **panels.ring_panels(service.graph, id))


@router.get("/paths")
def paths(
    service: Connected,
    from_role: Role = "requester",
    from_id: str = "",
    to_role: Role = "worker",
    to_id: str = "",
    edges: Literal["any", "trust"] = "any",
) -> Response:
    start, end = (from_role, from_id), (to_role, to_id)
    found, problem = None, None
    if from_id and to_id:
        try:
            found = panels.paths_between(service.context, start, end, distrust=edges == "any")
        except (InputError, DeadlineError) as error:  # shown above the form, which keeps what was typed
            problem = str(error)
    return page("paths", start=start, end=end, edges=edges, paths=found, problem=problem)


@router.get("/query")
def query_page(request: Request, service: Connected, name: str = "", cypher: str = "") -> Response:
    folder = service.context.workspace.queries
    chosen = library.parse(cypher) if cypher else library.find(name or "top-suspects", folder)
    given = {key.removeprefix("param."): value for key, value in request.query_params.items() if "." in key}
    is_complete = all(one.default is not None or one.name in given for one in chosen.parameters.values())
    # A link on another site may fill the editor, but only a person runs it.
    is_ours = request.headers.get("sec-fetch-site") in ("same-origin", "none")
    return page(
        "query",
        library=library.named(folder),
        chosen=chosen,
        given=given,
        runs=is_complete and is_ours,
        timeout=TIMEOUT_SECONDS,
        limit=ROW_LIMIT,
    )


@router.get("/report")
def report(service: Connected, ring: str | None = None, run: str | None = None) -> Response:
    name, html = compose(service.context, ring, run)
    return HTMLResponse(html, headers={"Content-Disposition": f'attachment; filename="{quote(name.name)}"'})
