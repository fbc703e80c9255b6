"""Run the shell, Python and settings examples of the manual, page by page, on an install outside the checkout.

    python -m benchmarks.session.manual [--source wheel|git] [--docs CHECKOUT] [--pages README.md ...]

With `--docs` they are another release's. Hosts, ports and a ring's id become those of this run.
"""

import argparse
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import trusttrace
from benchmarks.commands.every import receiving_alerts
from benchmarks.session.install import ROOT, install, sources
from benchmarks.session.manual_files import write_files
from tests.loading.postgresql import running_postgresql
from tests.test_guides import store_orders
from trusttrace.graph.server.process import end, find_server

GEOMETRIC = ["torch_geometric", "torch<2.16"]  # its release 2.8 fails to import beside a later PyTorch
NOT_RUN = re.compile(r"^(pip install|make |python -m benchmarks)|docker compose|from airflow", re.MULTILINE)
"""Blocks or lines that need a clone, Docker or Airflow."""
FROM_NOTHING = [
    "README",
    "analyst",
    "annotation",
    "databases",
    "input",
    "loading",
    "marketplace",
    "operator",
    "python",
    "sybils",
    "tutorial",
]
"""The other pages begin with work.csv screened."""

PRELUDE = """
trap 'echo "FAILED with $?: $BASH_COMMAND" | tee -a failed' ERR
trap 'trap - ERR; kill $(jobs -p) 2>/dev/null; wait' EXIT
listening() { for _ in $(seq 600); do (: </dev/tcp/127.0.0.1/$1) 2>/dev/null && return; sleep 0.1; done; false; }
first_ring() { trusttrace rings --format csv | sed -n '2s/,.*//p'; }
"""


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _ours(neo4j, postgresql):
    """Patterns in the manual, and what takes their place. A server is waited for, and a precondition is made true."""
    port, dask = _free_port(), _free_port()
    holding = "TRUSTTRACE_HOLD_MINIMUM=0 TRUSTTRACE_HOLD_CHANGED_SHARE=0"
    return {
        r"^trusttrace serve.*": f"trusttrace serve --port {port} & listening {port}",
        r"127\.0\.0\.1:8000": f"127.0.0.1:{port}",
        r"^dask scheduler": f"dask scheduler --host 127.0.0.1 --port {dask} --dashboard-address 127.0.0.1:0 &",
        r"^(dask worker [^#]*).*": r"\1 --host 127.0.0.1 &",
        r"tcp://scheduler:8786": f"tcp://127.0.0.1:{dask}",
        r"^trusttrace --uri \S+ (?=screen --cluster)": r"\g<0>load work.csv\n\g<0>",
        r"bolt://(neo4j@graph\.example\.com|localhost:7687|neo4j:7687)": neo4j,
        r"NEO4J_PASSWORD=\.\.\.": "NEO4J_PASSWORD=$NEO4J_PASSWORD",
        r"postgresql://reader@db\.example\.com/shop": postgresql,
        r"https://hooks\.slack\.com/services/\.\.\.": os.environ.pop("TRUSTTRACE_WEBHOOK"),
        r"/srv/trusttrace/inbox": "work.csv",
        r"/srv/trusttrace": ".",
        r"ring-8467139e": "$(first_ring)",
        r"^trusttrace forget w17": r"trusttrace load work.csv\n\g<0>",
        r"^trusttrace screen .*--as-of": r"TRUSTTRACE_HOLD_MINIMUM=1000 \g<0>",  # it leaves out half of the work
        r"^trusttrace runs accept": rf"! {holding} trusttrace screen --since 2026-06-01\n\g<0>",
    }


def script(page, ours):
    """The page's examples as one shell script."""
    steps, python = [], []
    for language, block in re.findall(r"(?s)```(\w*)\n(.*?)```", page.read_text("utf-8")):
        if language == "python" and not NOT_RUN.search(block):
            python.append(block)
        elif language == "toml":
            steps.append(f"echo {shlex.quote(block)} >> .trusttrace/trusttrace.toml; trusttrace rules")
        elif language == "sh" and "docker compose" not in block:
            steps += [line for line in block.splitlines() if not NOT_RUN.match(line)]
    if python:
        opening = (
            []
            if "trusttrace.open(" in "".join(python)
            else ["import trusttrace\ntrust = trusttrace.open()\n"]
        )
        steps.append(f"python -c {shlex.quote(''.join(opening + python))}")
    text = "\n".join(steps)
    for theirs, own in ours.items():
        text = re.sub(theirs, own, text, flags=re.MULTILINE)
    if foreign := re.search(r"\w+://(?!/|(\S*@)?127\.0\.0\.1:)\S+", text):
        sys.exit(f"{page.name} names {foreign[0]}, which has no stand-in here.")
    return text


def follow(text, folder):
    """What failed."""
    try:
        subprocess.run(["bash", "-c", PRELUDE + text], cwd=folder, stdin=subprocess.DEVNULL)
    finally:
        for home in folder.glob("*/neo4j"):
            if server := find_server(home):
                end(server, grace_seconds=0)
    return (folder / "failed").read_text() if (folder / "failed").exists() else ""


@contextmanager
def _servers(folder):
    with trusttrace.open(folder / "theirs", heap_mib=768) as theirs, running_postgresql() as postgresql:
        try:
            with theirs.context.exclusive(), theirs.context.writing() as graph:
                store_orders(graph)
            os.environ["NEO4J_PASSWORD"] = theirs.context.server.password
            postgresql.psql(
                "CREATE TABLE orders AS SELECT 'db' || n AS id, 'b' || n % 7 AS buyer, 's' || n % 11 AS seller,"
                " 'approved' AS status, now() AS created_at FROM generate_series(1, 100) AS n"
            )
            with receiving_alerts():
                yield _ours(theirs.context.server.start(), postgresql.url)
        finally:
            theirs.context.server.stop(grace_seconds=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--source", choices=["wheel", "git"], default="wheel")
    parser.add_argument("--docs", type=Path, default=ROOT, metavar="CHECKOUT")
    parser.add_argument("--pages", nargs="+", help="default: all")
    options, results = parser.parse_args(), {}
    pages = [options.docs / "README.md", *sorted(options.docs.glob("docs/*.md"))]
    with TemporaryDirectory() as name, _servers(folder := Path(name)) as ours:
        os.environ.pop("PYTHONPATH", None)  # or the checkout would run in place of what was installed
        (source,) = sources(folder)[options.source]
        program = install(folder / "installed", [f"trusttrace[train,sql,cluster] @ {source}", *GEOMETRIC])
        os.environ["PATH"] = f"{program.parent}{os.pathsep}{os.environ['PATH']}"
        (files := folder / "files").mkdir()
        write_files(files)
        screened = shutil.copytree(files, folder / "screened")
        assert not follow("trusttrace screen work.csv --link device; trusttrace db stop", screened)
        for page in (page for page in pages if page.name in (options.pages or [page.name])):
            if text := script(page, ours):
                print(f"\n=== {page.name}", flush=True)
                own = shutil.copytree(files if page.stem in FROM_NOTHING else screened, folder / page.stem)
                results[page.name] = follow(text, own)
                shutil.rmtree(own)
    for page, failed in results.items():
        print(f"=> {page}: {failed.strip() or 'every example ran'}")
    sys.exit(any(results.values()))


if __name__ == "__main__":
    main()
