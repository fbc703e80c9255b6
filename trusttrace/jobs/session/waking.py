"""Launching an idle server before pandas and the driver are imported, so that Neo4j starts while they load."""

from pathlib import Path

from trusttrace.graph.server.managed import ManagedServer
from trusttrace.settings import read_settings
from trusttrace.workspace import Workspace


def wake(workspace: str | Path | None = None, uri: str | None = None) -> None:
    """For a command that is sure to need the graph. It takes `Context`'s arguments."""
    opened = Workspace(workspace)
    settings = read_settings(opened.settings).overridden(uri=uri)
    if not settings.uri:
        ManagedServer(opened, settings).wake()
