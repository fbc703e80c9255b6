"""How long trusttrace's commands take.

    python -m benchmarks.commands DATA --beside CHECKOUT [--graphs epinions 10000000] [--rows ROW ...] [--stages]

That runs the main commands here and in a checkout of an earlier commit. With `--beside .` it runs them only here.
Tables go to standard output, as Markdown.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.commands import beside
from benchmarks.commands.tables import markdown


def _beside(options, folder):
    earlier = options.beside.resolve()
    if not options.warm:
        beside.warm_up(earlier, options.rows or beside.ROWS, folder)
    for graph in options.graphs:
        rows = options.rows or (beside.ROWS if graph == "epinions" else beside.SCREENS)
        inputs = beside.written_inputs(graph, options.data, folder / graph)
        table = beside.compared(earlier, inputs, rows, options.stages)
        print(f"\n{graph}\n\n{markdown(table)}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--beside", type=Path, metavar="CHECKOUT", required=True)
    parser.add_argument("--graphs", nargs="+", default=["epinions"], help="epinions, or a number to generate")
    parser.add_argument(
        "--rows", nargs="+", choices=beside.ROWS, help="default: all, or the screens for a generated graph"
    )
    parser.add_argument("--stages", action="store_true", help="also each step's time and memory")
    parser.add_argument("--warm", action="store_true", help="the kernels are compiled, so skip the warm-up")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        _beside(options, Path(folder).resolve())


if __name__ == "__main__":
    main()
