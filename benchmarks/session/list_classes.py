"""Renew trusttrace/graph/server/classes.txt.xz: the classes that Neo4j loads while the main commands run.

    python -m benchmarks.session.list_classes

Run it after changing Neo4j's version or Java's. A class that is missing from the list only costs time.
"""

import lzma
import os
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import trusttrace
from tests.support import small_marketplace, work
from trusttrace.graph.server.class_archive import CLASSES

LONGEST_LINE = 4000
"""The JVM writes lines that are longer than it reads."""


def exercise(folder):
    honest, ring = small_marketplace()
    with trusttrace.open(folder / "workspace") as trust:
        try:
            trust.screen(honest, work(40_000, seed=1).assign(worker=[f"v{n % 5000}" for n in range(40_000)]))
            trust.stop()
            trust.score("w1")
            trust.screen(ring, honest.assign(status="approved"), replace=True)
            trust.label("w1", "spam")
            trust.explain("x1")
            trust.rings()
            trust.query("top-suspects")
            trust.undo()
            trust.backup(folder / "backup.zip")
            trust.context.server.stop(grace_seconds=0)  # so that the next start recovers
            trust.score("w1")
            trust.restore(folder / "backup.zip", force=True)
        finally:
            trust.stop()


def main():
    with TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["JDK_JAVA_OPTIONS"] = f'-Xshare:off "-XX:DumpLoadedClassList={folder}/%p.classes"'
        exercise(folder)
        # A JVM that was killed leaves half a line.
        lines = [
            line for file in sorted(folder.glob("*.classes")) for line in file.read_text().split("\n")[:-1]
        ]
    # The ids hold only within one JVM's list.
    entries = {re.sub(r" id: \d+$", "", line): None for line in lines if len(line) < LONGEST_LINE}
    CLASSES.write_bytes(lzma.compress("".join(f"{entry}\n" for entry in entries).encode()))
    print(f"{CLASSES} lists {len(entries):,} classes and lambdas.")


if __name__ == "__main__":
    main()
