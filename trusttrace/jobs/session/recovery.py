"""What a new writer does first: finish or take back the work of one that died, and upgrade an older graph.

Readers ask `is_due` at each connection, so its imports stay light.
"""

from trusttrace.graph import schema
from trusttrace.graph.connection import Graph
from trusttrace.graph.server.managed import ManagedServer
from trusttrace.jobs.session import erasures, own_files
from trusttrace.workspace import Workspace


def is_due(graph: Graph, workspace: Workspace, server: ManagedServer | None) -> bool:
    """Also refuses a database that isn't ours."""
    condition = schema.check(graph)
    if condition.unfinished or server is None:
        return condition.unfinished
    unapplied = {tombstone.hash for tombstone in erasures.remembered(workspace)} - condition.erased
    return bool(unapplied) or own_files.are_waiting(server.store)


def recover(graph: Graph, workspace: Workspace, server: ManagedServer | None) -> None:
    from trusttrace.graph.loading import migration, undo
    from trusttrace.graph.screening import runs

    if server:
        own_files.put_in_place(server.store, workspace)
    if (version := schema.format_of(graph)) == 1:
        erasures.erase_from_bad_rows(workspace, erasures.erased(graph))  # format 1 left them there
    migration.migrate(graph, version)
    runs.take_back_dead(graph)
    undo.finish_pending(graph)
    if server:
        erasures.catch_up(graph, workspace)
    erasures.finish_pending(graph, workspace, server)
