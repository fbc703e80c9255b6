"""Neo4j's bulk importer, which builds the store of a scratch home from CSV files in it."""

import threading
from pathlib import Path
from typing import Literal

from trusttrace.graph.server.java import run_admin

LIST_SEPARATOR = "\x1f"
"""Between the items of a list."""

_BRIEF_BYTES = 4 * 2**20


class Importer:
    """It keeps track of the files, and of what reading them will take. Threads may share it."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._files: list[str] = []
        self._longest_row = 0
        self._has_line_breaks = False
        self._lock = threading.Lock()

    def new_file(self, holds: Literal["nodes", "relationships"], kind: str | None = None) -> Path:
        """Where to write them. `kind` is the label or type of them all."""
        with self._lock:
            name = f"{len(self._files)}.csv"
            self._files.append(f"--{holds}={kind}={name}" if kind else f"--{holds}={name}")
        return self._home / name

    def expect(self, longest_row: int, has_line_breaks: bool) -> None:
        """Of rows that were written. Line breaks inside cells make the importer read with one thread."""
        with self._lock:
            self._longest_row = max(self._longest_row, longest_row)
            self._has_line_breaks |= has_line_breaks

    def run(self, library: Path, id_type: Literal["actual", "integer"], purpose: str) -> None:
        """`actual` ids become the store's own, which spares the importer mapping them."""
        arguments = [
            *self._files,
            f"--id-type={id_type}",
            f"--multiline-fields={str(self._has_line_breaks).lower()}",
            f"--array-delimiter=U+{ord(LIST_SEPARATOR):04X}",
            f"--read-buffer-size={max(4 * 2**20, 4 * self._longest_row)}",
        ]
        # There may be more files than a command line has room for.
        (self._home / "arguments").write_text("\n".join(f'"{each}"' for each in arguments), "utf-8")
        is_brief = sum(file.stat().st_size for file in self._home.glob("*.csv")) < _BRIEF_BYTES
        run_admin(
            library, self._home, ["database", "import", "full", "neo4j", "@arguments"], purpose, is_brief
        )
