"""Erasing people from the whole workspace: its graph, its queue of posts, its bad rows and its logs.

A restore replaces the graph and the tombstones in it. So a managed workspace also remembers them in a file.
"""

import csv
import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from trusttrace.graph.cache import shelf
from trusttrace.graph.connection import Graph
from trusttrace.graph.loading import erasure
from trusttrace.graph.loading.erasure import Erased, Tombstone
from trusttrace.graph.server.managed import ManagedServer
from trusttrace.ids import mail_id
from trusttrace.jobs.session.post_queue import PostQueue
from trusttrace.options import Role
from trusttrace.workspace import Workspace, replacing

# The rest of a row that is bad for its separator or its quotes may lie in one cell.
_BETWEEN_CELLS = re.compile(r"[,;|\s]+")


def erased(graph: Graph) -> Erased:
    return Erased(erasure.tombstones(graph))


def remembered(workspace: Workspace) -> set[Tombstone]:
    listed = json.loads(workspace.erased.read_text()) if workspace.erased.exists() else []
    return {Tombstone(**tombstone) for tombstone in listed}


def _remember(workspace: Workspace, tombstones: Iterable[Tombstone]) -> None:
    before = remembered(workspace)
    if (after := before | set(tombstones)) != before or not workspace.erased.exists():
        with replacing(workspace.erased, 0o600) as scratch:
            scratch.write_text(json.dumps([tombstone._asdict() for tombstone in sorted(after)]))


def erase(
    graph: Graph, workspace: Workspace, server: ManagedServer | None, people: Mapping[Role, Iterable[str]]
) -> None:
    """The caller is the writer."""
    earlier = erased(graph)
    ids = {earlier.tombstone(id, role): id for role, own in people.items() for id in own}
    erasure.begin(graph, ids)
    if server:
        _remember(workspace, ids)
    finish_pending(graph, workspace, server)


def catch_up(graph: Graph, workspace: Workspace) -> None:
    """Give the workspace and its graph each other's tombstones. A restored graph lacks the later ones."""
    _remember(workspace, stored := erasure.tombstones(graph))
    if missing := Erased(remembered(workspace) - stored):
        ids: dict[Tombstone, str | None] = dict.fromkeys(missing.tombstones)
        for role in {tombstone.role for tombstone in missing.tombstones}:
            ids |= {found: id for id in erasure.everyone(graph, role) if (found := missing.find(id, [role]))}
        erasure.begin(graph, ids)


def finish_pending(graph: Graph, workspace: Workspace, server: ManagedServer | None) -> None:
    if not (people := erasure.pending(graph)):
        return
    from trusttrace.graph.screening import score_model  # slow to import

    score_model.erase(graph, people)
    with PostQueue(workspace) as queue:
        queue.erase(people)
    mention = erasure.mention(id for ids in people.values() for id in ids)
    erase_from_bad_rows(workspace, erased(graph))
    for file in list(workspace.bad_rows.glob("*")):
        if mention.search(name := file.stem.partition("-")[2]):
            file.rename(file.with_stem(file.stem.removesuffix(name) + mention.sub("erased", name)))
    for file in [*workspace.logs.glob("*"), *(workspace.neo4j / "logs").glob("*")]:
        _erase_from_log(file, mention)
    shelf.clear(workspace)
    erasure.finish(graph, people)
    shelf.clear(workspace)  # of what a reader cached meanwhile


def _erase_from_log(file: Path, mention: re.Pattern[str]) -> None:
    """In place and at the same length, since Neo4j has the file open."""
    text = file.read_bytes().decode(errors="surrogateescape")
    if mention.search(text):
        starred = mention.sub(lambda found: "*" * len(found[0].encode()), text)
        with file.open("r+b") as log:
            log.write(starred.encode(errors="surrogateescape"))


def is_about(people: Erased, cell: str) -> bool:
    """Whether a cell of a bad row names one of them. In such a row an id may stand in any column."""
    # Saving a cell that a spreadsheet would take for a formula puts an apostrophe before it.
    words = {cell.strip(), cell.strip().removeprefix("'"), *_BETWEEN_CELLS.split(cell)}
    words |= {word.strip("'\"") for word in words}
    return bool(people.among(words | {mail_id(word) for word in words if "@" in word}))


def _bad_rows(file: Path) -> tuple[list[str], list[list[str]]]:
    csv.field_size_limit(2**31 - 1)
    with file.open(encoding="utf-8", errors="surrogateescape", newline="") as text:
        header, *rows = [*csv.reader(text)] or [[]]
    return header, rows


def _rows_without(people: Erased, header: list[str], rows: list[list[str]]) -> list[list[str]]:
    def cells(row: list[str]) -> list[str]:
        return [cell for name, cell in zip(header, row, strict=False) if name != "row"]

    named = {cell for cell in {cell for row in rows for cell in cells(row)} if is_about(people, cell)}
    return [row for row in rows if named.isdisjoint(cells(row))]


def is_in_bad_rows(workspace: Workspace, names: Iterable[str]) -> bool:
    nobody = Erased()
    person = Erased(nobody.tombstone(name, "worker") for name in names)
    tables = map(_bad_rows, workspace.bad_rows.glob("*"))
    return any(_rows_without(person, header, rows) != rows for header, rows in tables)


def erase_from_bad_rows(workspace: Workspace, people: Erased) -> None:
    for file in list(workspace.bad_rows.glob("*")) if people else ():
        header, rows = _bad_rows(file)
        if not (staying := _rows_without(people, header, rows)):
            file.unlink()
        elif staying != rows:
            with (
                replacing(file) as scratch,
                scratch.open("w", encoding="utf-8", errors="surrogateescape", newline="") as text,
            ):
                csv.writer(text, lineterminator="\n").writerows([header, *staying])
