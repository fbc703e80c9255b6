"""Starting and stopping the managed Neo4j."""

from trusttrace.errors import InputError
from trusttrace.graph.server.managed import ManagedServer
from trusttrace.jobs.session.context import Context
from trusttrace.progress import log


def managed_server(context: Context) -> ManagedServer:
    if context.server is None:
        raise InputError("`db` looks after the managed Neo4j only. With --uri, use your own server's tools.")
    return context.server


def start(context: Context) -> dict[str, str]:
    """Start the server, and say how to reach it."""
    server = managed_server(context)
    address = context.graph.address
    return {"uri": address.uri, "username": address.username, "password_file": str(server.password_file)}


def stop(context: Context) -> None:
    server = managed_server(context)
    context.close()
    was_running = False
    if server.home.exists():
        with context.exclusive():
            was_running = server.stop()
    log.info("Neo4j has stopped." if was_running else "Neo4j was not running.")
