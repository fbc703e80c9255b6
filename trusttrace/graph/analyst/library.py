"""Queries that run by name: the shipped library, and those that users save in their workspace."""

import difflib
import json
import re
from pathlib import Path

from trusttrace.errors import InputError, NotFoundError
from trusttrace.graph.analyst.query_text import Query, parse
from trusttrace.graph.includes import expanded
from trusttrace.graph.statements import CYPHER

SHIPPED = CYPHER / "library"
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")


def _files(folder: Path) -> dict[str, Path]:
    """A saved query keeps its name if the library later takes the same. A dot file is an editor's or the system's."""
    saved = {path.stem.lower(): path for path in sorted(folder.glob("[!.]*.cypher"))}
    return saved | {path.stem: path for path in sorted(SHIPPED.iterdir()) if path.stem not in saved}


def _read(path: Path) -> Query:
    """A file that is no query spoils nothing but itself."""
    if path.parent == SHIPPED:
        return parse(expanded(f"library/{path.stem}"), path.stem)
    try:
        if not NAME.fullmatch(path.stem):
            raise InputError("Its name must be up to 64 letters, digits, hyphens and underscores.")
        text = path.read_bytes()
        return parse(text.decode(json.detect_encoding(text)), path.stem, saved=True)
    except (InputError, UnicodeDecodeError, OSError) as error:
        return Query(path.stem, path.stem, "", "", {}, saved=True, problem=f"{path} can't be used. {error}")


def named(folder: Path) -> list[Query]:
    """The queries saved in `folder`, then the shipped ones."""
    return [_read(path) for path in _files(folder).values()]


def shipped(name: str) -> Query | None:
    path = SHIPPED / f"{name}.cypher"
    return _read(path) if path.exists() else None


def find(text: str, folder: Path) -> Query:
    """The query called `text`, or else `text` itself as Cypher, unless it is a single word."""
    name, files = text.strip().removesuffix(".cypher"), _files(folder)
    if path := files.get(name.lower()) or files.get(name.lower().replace("_", "-")):
        if (query := _read(path)).problem:
            raise InputError(query.problem)
        return query
    if not NAME.fullmatch(name):
        return parse(text)
    near = "".join(f" Did you mean {other}?" for other in difflib.get_close_matches(name, files, 1))
    raise NotFoundError(f"No query is called {name}.{near} `trusttrace query --list` shows them all.")


def save(name: str, cypher: str, folder: Path, replace: bool) -> None:
    if not NAME.fullmatch(name):
        raise InputError("A query's name is up to 64 letters, digits, hyphens and underscores.")
    path = _files(folder).get(name.lower(), folder / f"{name}.cypher")
    if path.parent == SHIPPED:
        raise InputError(f"The library already has a query called {name}. Choose another name.")
    if path.exists() and not replace:
        raise InputError(f"You already have a query called {name}. Choose another name, or replace it.")
    folder.mkdir(parents=True, exist_ok=True)
    path.write_text(cypher.strip() + "\n", "utf-8")
