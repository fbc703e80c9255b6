"""The options for trust along paths."""

from typing import Literal

Route = Literal["exact", "cypher", "walk"]
EdgeKind = Literal["trust", "distrust"]

HOPS = 2
STORED_SIMILAR = 5
