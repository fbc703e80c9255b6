"""How long trusttrace's commands take. Tables go to standard output, as Markdown.

    python -m benchmarks.commands [--sizes 3000 100000] [--seed N] [--faces cli python]

times every command through the command line, Python and HTTP on a made-up market, and lists the slowest first.

    python -m benchmarks.commands DATA --beside CHECKOUT [--graphs epinions 10000000] [--rows ROW ...] [--stages]

runs the main commands here and in a checkout of an earlier commit. With `--beside .` it runs them only here.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.commands import beside, every
from benchmarks.commands.tables import markdown

FACES = {"cli": every.through_cli, "python": every.through_python}


def _beside(options, folder):
    earlier = options.beside.resolve()
    if not options.warm:
        beside.warm_up(earlier, options.rows or beside.ROWS, folder)
    for graph in options.graphs:
        rows = options.rows or (beside.ROWS if graph == "epinions" else beside.SCREENS)
        inputs = beside.written_inputs(graph, options.data, folder / graph)
        table = beside.compared(earlier, inputs, rows, options.stages)
        print(f"\n{graph}\n\n{markdown(table)}", flush=True)


def _every(options, folder):
    faces = [FACES[name] for name in options.faces]
    with every.receiving_alerts():
        if not options.warm:
            every.warm_up(min(options.sizes), options.seed, folder)
            beside.archive_classes()
        timings = {size: list(every.measured(size, options.seed, folder, faces)) for size in options.sizes}
        if "cli" in options.faces:
            timings[min(options.sizes)].append(every.demo(folder))
    print(markdown(table := every.worst_first(timings)))
    sys.exit("Some commands failed." if table.isin(["failed"]).any(axis=None) else 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--warm", action="store_true", help="the kernels are compiled, so skip the warm-up")
    own = parser.add_argument_group("every command")
    own.add_argument("--sizes", nargs="+", type=int, default=[3000, 100_000], help="how many transactions")
    own.add_argument("--seed", type=int, default=1)
    own.add_argument("--faces", nargs="+", choices=FACES, default=list(FACES), help="HTTP goes with cli")
    own = parser.add_argument_group("beside an earlier commit")
    own.add_argument("data", nargs="?", type=Path, help="the folder that holds networks/epinions.txt.gz")
    own.add_argument("--beside", type=Path, metavar="CHECKOUT")
    own.add_argument("--graphs", nargs="+", default=["epinions"], help="epinions, or a number to generate")
    own.add_argument(
        "--rows", nargs="+", choices=beside.ROWS, help="default: all, or a generated graph's screens"
    )
    own.add_argument("--stages", action="store_true", help="also each step's time and memory")
    options = parser.parse_args()
    if options.beside and "epinions" in options.graphs and not options.data:
        parser.error("Epinions needs the folder DATA.")
    with TemporaryDirectory() as folder:
        (_beside if options.beside else _every)(options, Path(folder).resolve())


if __name__ == "__main__":
    main()
