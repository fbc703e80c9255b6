"""Run many seeded sequences of commands against a plain model of what the graph should hold.

python -m benchmarks.session.sequences [--seeds N] [--steps N] [--backups]
"""

import argparse
import logging
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import trusttrace
from tests.loading.sequences import Sequence


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=40)
    parser.add_argument("--steps", type=int, default=25)
    parser.add_argument("--backups", action="store_true", help="back up and restore too, which takes longer")
    options = parser.parse_args()
    logging.disable()
    done = Counter()
    with TemporaryDirectory() as folder, trusttrace.open(Path(folder, "workspace"), heap_mib=512) as trust:
        try:
            for seed in range(options.seeds):
                if seed:
                    trust.context.graph.run("MATCH (n) DETACH DELETE n", write=True)
                    trust.context.workspace.erased.unlink()
                print(f"Seed {seed}", flush=True)
                (sequence := Sequence(trust, Path(folder), seed)).run(options.steps, options.backups)
                done += sequence.done
        finally:
            trust.context.server.stop(grace_seconds=0)
    print("The graph held what the model did after each of these:", dict(done))


if __name__ == "__main__":
    main()
