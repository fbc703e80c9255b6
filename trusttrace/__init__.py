"""Trust-network analytics on Neo4j: find spam workers by their place in the network."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from trusttrace.errors import (
    BusyError,
    DatabaseError,
    HeldError,
    InputError,
    NotFoundError,
    TrustTraceError,
    UnavailableError,
)

if TYPE_CHECKING:
    from trusttrace.api import Engine

__all__ = [
    "BusyError",
    "DatabaseError",
    "HeldError",
    "InputError",
    "NotFoundError",
    "TrustTraceError",
    "UnavailableError",
    "open",
]


def open(workspace: str | Path | None = None, uri: str | None = None, **settings: Any) -> "Engine":
    """The verbs of the command line, on one workspace. `settings` outrank its trusttrace.toml."""
    from trusttrace.api import Engine

    return Engine(workspace, uri, **settings)
