"""The graph's format: its marker, its constraints, and the facts that hold for the whole graph."""

from dataclasses import asdict, dataclass, field

from trusttrace.analytics.network.bipartite import MIDDLE
from trusttrace.errors import DatabaseError
from trusttrace.graph.connection import Graph
from trusttrace.graph.statements import statement

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Conventions:
    """How the stored facts are to be read. The first load that needs one of these fixes it."""

    trust_threshold: float | None = None
    threshold_given: bool = False
    same_ids: bool | None = None
    scale: list[float] | None = None
    columns: list[str] = field(default_factory=list)  # the user's own, on requesters and workers
    properties: list[str] = field(default_factory=list)  # those that any transaction has
    salt_check: str | None = None

    @property
    def threshold(self) -> float:
        return MIDDLE if self.trust_threshold is None else self.trust_threshold


def conventions(graph: Graph) -> Conventions:
    marker = graph.read("schema/marker")[0]["marker"] or {}
    return Conventions(**{name: marker[name] for name in asdict(Conventions()) if name in marker})


def check(graph: Graph) -> bool:
    """Refuse a database that isn't ours to touch. Return whether a load was left unfinished."""
    found = graph.read("schema/marker")[0]
    if found["marker"] is None:
        if used := graph.read("schema/names_in_use")[0]["names"]:
            raise DatabaseError(
                f"The database at {graph.address.uri} already uses {', '.join(used)}, and trusttrace did not "
                "write them. Nothing was changed. Use another database (NEO4J_DATABASE)."
            )
    else:
        check_version(found["marker"]["format_version"])
    return found["unfinished"]


def check_version(version: int) -> None:
    if version > FORMAT_VERSION:
        raise DatabaseError(
            f"This graph has format version {version}, and this release reads up to {FORMAT_VERSION}. "
            "Nothing was changed. Upgrade trusttrace."
        )


def prepare(graph: Graph) -> None:
    """Create whatever is missing of the constraints, the marker and the lock."""
    existing = {row["name"] for row in graph.read("schema/constraint_names")}
    for text in statement("schema/constraints").split(";"):
        if text.strip() and text.split()[2] not in existing:
            graph.run(text, write=True)
    if graph.read("schema/marker")[0]["marker"] is None:
        graph.write("schema/create_marker", version=FORMAT_VERSION)


def holds_nothing(graph: Graph) -> bool:
    return graph.read("schema/holds_nothing")[0]["empty"]
