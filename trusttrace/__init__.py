"""Trust-network analytics on Neo4j: find spam workers by their place in the network."""

from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from trusttrace.errors import (
    BusyError,
    DatabaseError,
    HeldError,
    InputError,
    MissingExtraError,
    NotFoundError,
    TrustTraceError,
    UnavailableError,
)

if TYPE_CHECKING:
    from trusttrace.api import Engine
    from trusttrace.models.detector.clnet import CLnet6 as CLnet6
    from trusttrace.settings import SettingKeywords

__all__ = [
    "BusyError",
    "DatabaseError",
    "HeldError",
    "InputError",
    "MissingExtraError",
    "NotFoundError",
    "TrustTraceError",
    "UnavailableError",
    "open",
]


def open(
    workspace: str | Path | None = None, uri: str | None = None, **settings: "Unpack[SettingKeywords]"
) -> "Engine":
    """The verbs of the command line, on one workspace.

    Args:
        workspace: Its folder. Default: TRUSTTRACE_WORKSPACE, or ./.trusttrace.
        uri: Your own Neo4j, with NEO4J_USERNAME and NEO4J_PASSWORD. Default: a managed one.
        settings: Any setting of trusttrace.toml, which these outrank.

    Example:
        with trusttrace.open("my-workspace") as trust:
            verdicts = trust.screen("work.csv")
    """
    from trusttrace.api import Engine
    from trusttrace.jobs.session.context import Context

    return Engine(Context(workspace, uri, **settings))


if not TYPE_CHECKING:  # or a type checker would take any misspelt name for one of these

    def __getattr__(name: str) -> object:
        """`CLnet6` imports PyTorch, so it waits until it is asked for."""
        if name != "CLnet6":
            raise AttributeError(f"module 'trusttrace' has no attribute {name!r}")
        from trusttrace.extras import require_extra

        require_extra("train", "`CLnet6`")
        from trusttrace.models.detector.clnet import CLnet6

        return CLnet6
