"""What an analyst's query may do. A READ transaction alone still lets it fetch URLs and end transactions.

The plan names every clause except those of a subquery nested in an expression, and the text shows those
too, so a query must pass both checks.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from trusttrace.errors import InputError

PROCEDURES = frozenset(
    {
        "db.labels",
        "db.propertykeys",
        "db.relationshiptypes",
        "db.schema.nodetypeproperties",
        "db.schema.reltypeproperties",
        "db.schema.visualization",
    }
)

# Cypher's own functions with a dot in their name. Any other such function is a plug-in's.
_FUNCTIONS = re.compile(
    r"(date|datetime|localdatetime|localtime|time)\.(realtime|statement|transaction|truncate)"
    r"|datetime\.fromepoch(millis)?|duration\.(between|indays|inmonths|inseconds)"
    r"|point\.(distance|withinbbox)|vector\.similarity\.(cosine|euclidean)"
    r"|coll\.(distinct|flatten|indexof|insert|max|min|remove|sort)"
)

_QUOTED = re.compile(
    r"""(?P<string>'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
    r"|(?P<name>`(?:[^`]|``)*+`)|(?P<comment>//[^\r\n]*|/\*.*?\*/)|(?P<unclosed>['\"`]|/\*)",
    re.DOTALL,
)
_LOAD_CSV = re.compile(r"LOAD\s*CSV\s*(FROM|WITH)", re.IGNORECASE)
_DOTTED_NAME = re.compile(r"(?<!\w)(?P<name>\w++(?:\s*+\.\s*+\w++)++)\s*+(?P<called>\()?")
_PROCEDURE = re.compile(r"(?<![\w.])CALL\s+(\w++(?:\s*+\.\s*+\w++)*+)\s*+(?:\(|YIELD\b)", re.IGNORECASE)
_PLAN_PREFIX = re.compile(r"\s*(EXPLAIN|PROFILE|CYPHER)\b", re.IGNORECASE)
_ESCAPE = re.compile(r"\\u+([0-9a-fA-F]{4})")


def _refusal(what: str) -> InputError:
    return InputError(f"Queries are read-only, and this one {what}. Nothing was run.")


def code_of(cypher: str, for_string: Callable[[str], str] = lambda string: "''") -> str:
    """The query without its comments and the contents of its strings, and with quoted names made plain."""

    def blank(match: re.Match[str]) -> str:
        if match["unclosed"]:
            raise InputError(f"The query opens {match['unclosed']} and never closes it.")
        if match["name"]:
            return " " + re.sub(r"[^\w.]", "_", match["name"][1:-1]) + " "
        return for_string(match["string"]) if match["string"] else " "

    # Cypher knows more kinds of space than `\s` does.
    return re.sub(r"[^\w!-~]", " ", _QUOTED.sub(blank, cypher))


def check_text(cypher: str) -> None:
    # Neo4j expands these escapes before it looks for quotes and keywords, so they could hide either.
    for escape in _ESCAPE.finditer(cypher):
        if int(escape[1], 16) < 0x80:
            raise InputError(f"Type the character for {escape[0]} itself, or pass the text as a parameter.")
    code = code_of(cypher)
    if not code.strip(" ;"):
        raise InputError("The query is empty.")
    if "\\" in code:
        raise InputError("The query has a backslash outside a string.")
    if _LOAD_CSV.search(code):
        raise _refusal("reads a file or a URL (LOAD CSV)")
    if prefix := _PLAN_PREFIX.match(code):
        raise InputError(f"Leave out {prefix[1].upper()}: it is for Neo4j's own tools.")
    called = [match["name"] for match in _DOTTED_NAME.finditer(code) if match["called"]]
    for name in (re.sub(r"\s", "", name) for name in called + _PROCEDURE.findall(code)):
        if name.lower() not in PROCEDURES and not _FUNCTIONS.fullmatch(name.lower()):
            raise _refusal(f"calls {name}, which is not known to be harmless")


def _operators(plan: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    yield plan["operatorType"].partition("@")[0], plan.get("args", {}).get("Details", "")
    for child in plan.get("children", ()):
        yield from _operators(child)


def check_plan(query_type: str | None, plan: Mapping[str, Any] | None) -> None:
    if query_type in ("w", "rw"):
        raise _refusal("writes")
    if query_type != "r" or plan is None:
        raise _refusal("administers the server")
    for operator, details in _operators(plan):
        if operator == "LoadCSV":
            raise _refusal("reads a file or a URL (LOAD CSV)")
        if operator.startswith(("Show", "Terminate")):
            raise _refusal("administers the server")
        if operator == "ProcedureCall" and (name := details.partition("(")[0]).lower() not in PROCEDURES:
            raise _refusal(f"calls {name}, which is not known to be harmless")
