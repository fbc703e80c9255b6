"""Kill the client and the server together, run the command again, and compare with an undisturbed run.

    python -m benchmarks.session.power_cuts [--moments N] [--only SCENE ...] [--seed N]

The moments are spread evenly over the scenes, and within a scene one falls in each equal part of its time.
A kill leaves what the system has cached, so this doesn't show that the right files are flushed.
"""

import argparse
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import trusttrace
from tests.session import killing
from tests.session.killing import SETTINGS, Scene, Trial

FORMAT_1 = Path(killing.__file__).with_name("format-1.zip")
CONSTRAINTS = "SHOW CONSTRAINTS"


def after(folder, name, start, *commands):
    """A stopped workspace, as these commands leave it."""
    for command in commands:
        with Trial(Scene(command, start, "", is_up=False), folder) as trial:
            trial.run()
            trial.trust.stop()
        shutil.rmtree(start := folder / name, ignore_errors=True)
        trial.workspace.rename(start)
    return start


def scenes(folder):
    killing.write_files(folder)
    screened = after(folder, "screened", None, ["screen", "yesterday.csv"], ["db", "backup", "backup.zip"])
    loaded = after(folder, "loaded", screened, ["load", "today.csv"])
    erased = after(folder, "erased", loaded, ["forget", "w1"])
    with trusttrace.open(old := folder / "format-1", **SETTINGS) as trust:
        trust.restore(FORMAT_1)  # which doesn't open it
    (old / "salt").unlink()
    return {
        "first-start": Scene(["load", "small.csv"], None, "Starting Neo4j", CONSTRAINTS),
        "bulk-import": Scene(["screen", "yesterday.csv"], None, "Preparing the import", CONSTRAINTS),
        "constraints": Scene(["load", "yesterday.csv"], None, CONSTRAINTS),
        "later-load": Scene(["load", "today.csv"], screened, "Comparing with the graph"),
        "screen": Scene(["screen"], loaded, "Comparing with the last run"),
        "undo": Scene(["undo"], loaded, CONSTRAINTS, "Took back load"),
        "forget": Scene(["forget", "w1", "x1"], loaded, CONSTRAINTS),
        "migration": Scene(["status"], old, CONSTRAINTS),
        "restore": Scene(["db", "restore", "backup.zip", "--force"], erased, "Restoring", is_up=False),
        "backup": Scene(["db", "backup", "wiped.zip"], erased, "Copying the graph"),
    }


def trials(name, scene, folder, shares):
    with Trial(scene, folder) as trial:
        ends, expected = np.cumsum(trial.run()), trial.outcome()
    for share in shares:
        # Counted from an event of the undisturbed run, a moment keeps its place on a faster or slower machine.
        event = int(np.searchsorted(ends, share * ends[-1]))
        seconds = share * ends[-1] - (ends[event - 1] if event else 0)
        while (result := killed_and_rerun(scene, folder, event, seconds, expected)) is None:
            event, seconds = max(event - 1, 0), 0
        print(f"{name} at {share:.0%} {result}", flush=True)
        yield result.endswith("same graph")


def killed_and_rerun(scene, folder, event, seconds, expected):
    """None if the kill came too late. An undo that has said what it took back is over too."""
    with Trial(scene, folder) as trial:
        if not trial.cut(event, seconds) or "Took back load" in (last := trial.events()[-1][1]):
            return None
        try:
            trial.run()
            return f"({last[:50]}): {'same graph' if trial.outcome() == expected else 'ANOTHER GRAPH'}"
        except (AssertionError, trusttrace.TrustTraceError) as error:
            return f"({last[:50]}): FAILED: {error}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moments", type=int, default=100)
    parser.add_argument("--only", nargs="+")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng, results = np.random.default_rng(options.seed), []
    with TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        chosen = {name: scene for name, scene in scenes(folder).items() if name in (options.only or [name])}
        count = -(-options.moments // len(chosen))
        shares = {name: (rng.permutation(count) + rng.random(count)) / count for name in chosen}
        # Round by round, so that a run which is stopped early has still seen every scene.
        for one_round in zip(
            *(trials(name, chosen[name], folder, shares[name]) for name in chosen), strict=True
        ):
            results += one_round
    print(f"After {sum(results)} of {len(results)} kills, the same command again gave the undisturbed graph.")
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
