"""Cypher has no loops and no functions, so a shipped query repeats or shares a step by naming its file."""

import re
import textwrap

from trusttrace.graph.statements import statement

_INCLUDE = re.compile(r"^(?P<indent> *)@include (?P<name>\S+)\n", re.MULTILINE)


def expanded(name: str) -> str:
    """The text of cypher/NAME.cypher, with each line `@include OTHER` replaced by that file."""
    return _INCLUDE.sub(lambda line: textwrap.indent(expanded(line["name"]), line["indent"]), statement(name))
