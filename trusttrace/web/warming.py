"""A visit to each kind of page as the server starts, so that no analyst waits for Neo4j to plan its queries."""

from collections.abc import Iterator

from fastapi import Response

from trusttrace.analytics.network.bipartite import ROLES
from trusttrace.graph import facts
from trusttrace.graph.evidence import rings
from trusttrace.graph.evidence.queue import Filters, queue
from trusttrace.progress import log
from trusttrace.web import console, late_panels
from trusttrace.web.service import Service

HELD_UNASKED = 500_000
"""A network of more transactions is read into memory only when a panel needs it."""


def warm_up(service: Service) -> None:
    try:
        for _ in visits(service):
            if service.is_closed:
                return
    except Exception as error:  # a page that fails says so to whoever opens it
        log.debug("The console was not warmed up: %r", error)


def visits(service: Service) -> Iterator[Response]:
    """In the order in which an analyst is likely to come to them."""
    graph, ids = service.graph, {}
    yield console.overview(service)
    for role in ROLES:
        yield console.queue_page(service, Filters(role))
        for row in queue(graph, Filters(role, "any", "any"), 1).rows:
            ids[role] = row["id"]
    if len(ids) < len(ROLES):
        return
    worker, requester = ids["worker"], ids["requester"]
    yield console.worker_page(service, worker)
    yield console.rings_page(service)
    # Each kind of evidence has its own query.
    for ring in {tuple(row["evidence"]): row["ring"] for row in rings.listed(graph).rows}.values():
        yield console.ring_page(service, ring)
    yield console.requester_page(service, requester)
    yield late_panels.anchors(service, worker)
    for role, id in ids.items():
        yield late_panels.accomplices(service, role, id)
    yield console.search_page(service, "ring-")
    yield console.notice_page(service, "worker", worker)
    yield console.paths(service, from_id=requester, to_id=worker)
    if facts.counts(graph)["transactions"] <= HELD_UNASKED:
        yield late_panels.wtm(service, "worker", worker)
        yield late_panels.trust(service, requester, worker)
        yield late_panels.recommendations(service, requester)
