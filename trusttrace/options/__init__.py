"""The types and defaults of the options that the faces and the jobs share. Nothing heavy is imported here."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias, Union

if TYPE_CHECKING:
    import pandas as pd

Role = Literal["worker", "requester"]

Source: TypeAlias = Union[str, Path, "pd.DataFrame"]
"""A file, a folder, `-` for standard input, or a table in memory."""

Sources: TypeAlias = Source | Iterable[Source]

Id: TypeAlias = str | int
"""Ids are stored as text, so 7 and "7" are one id."""

Ids: TypeAlias = Source | Iterable[Id]
"""A list of ids, or a file or table that holds one."""
