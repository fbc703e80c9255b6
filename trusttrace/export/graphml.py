"""GraphML, written as a stream: networkx would hold a million edges as Python objects twice over."""

import re
from collections.abc import Iterator
from typing import TextIO

import pandas as pd

from trusttrace.ingest.text import as_text, each_distinct

_TYPES = {"f": "double", "i": "long", "b": "boolean"}
_ENTITIES = {
    "&": "&amp;",
    "<": "&lt;",
    ">": "&gt;",
    '"': "&quot;",
    "\t": "&#9;",
    "\n": "&#10;",
    "\r": "&#13;",
}
_FORBIDDEN = "\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff"  # XML can't hold these even as entities
_ROWS_AT_ONCE = 100_000


def _xml(column: pd.Series, also_spelled_out: str = "") -> pd.Series:
    special = re.compile(f"[{''.join(_ENTITIES)}{_FORBIDDEN}{also_spelled_out}]")
    return each_distinct(
        as_text(column),
        lambda text: special.sub(lambda found: _ENTITIES.get(found[0], f"\\u{ord(found[0]):04x}"), text),
    )


def _elements(tag: str, table: pd.DataFrame, ends: list[str]) -> Iterator[str]:
    for start in range(0, len(table), _ROWS_AT_ONCE):
        part = table.iloc[start : start + _ROWS_AT_ONCE]
        lines = pd.Series(f"<{tag}", part.index, "str")
        for name in ends:  # with its backslashes spelled out too, no id can turn into another
            lines += f' {name}="' + _xml(part[name], r"\\") + '"'
        lines += ">"
        for name in part.columns.drop(ends):
            lines += (f'<data key="{tag}_{name}">' + _xml(part[name]) + "</data>").fillna("")
        yield "".join((lines + f"</{tag}>\n").tolist())


def write_graphml(nodes: pd.DataFrame, edges: pd.DataFrame, file: TextIO) -> None:
    """`nodes` has `id`, and `edges` has `source` and `target`. Their other columns become attributes."""
    parts = (("node", nodes, ["id"]), ("edge", edges, ["source", "target"]))
    file.write(
        '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    )
    for tag, table, ends in parts:
        for name in table.columns.drop(ends):
            kind = _TYPES.get(table[name].dtype.kind, "string")
            file.write(f'<key id="{tag}_{name}" for="{tag}" attr.name="{name}" attr.type="{kind}"/>\n')
    file.write('<graph edgedefault="directed">\n')
    for tag, table, ends in parts:
        file.writelines(_elements(tag, table, ends))
    file.write("</graph>\n</graphml>\n")
