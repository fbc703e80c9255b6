"""The main job through --uri, on a Neo4j that this command starts and seeds with other data.

    python -m benchmarks.session.own_server [VERSION ...]

A version other than the managed one needs Maven, to list its jars.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.session.pin_jars import pinned
from tests.support import content, small_marketplace
from trusttrace.graph.connection import Address, Graph
from trusttrace.graph.server import jars
from trusttrace.graph.server.managed import ManagedServer
from trusttrace.settings import Settings
from trusttrace.workspace import Workspace

THEIRS = """
UNWIND range(1, 100) AS number
CREATE (:Person {id: 'x' + number})-[:TRUSTS {load: 1}]->(:Person)-[:USES {load: 1}]->(:Tool)
"""
COMMANDS = [
    "screen honest.csv",
    "screen ring.csv",
    "screen",
    "explain x1",
    "rings",
    "related x1",
    "trust r1 w1 --method cypher",
    "similar r1 --method cypher",
    "similar --all",
    "query top-suspects",
    "label w1 spam",
    "report",
    "export transactions --out all.csv",
    "forget x2",
    "undo",
    "status",
]


def server_of(version, folder):
    server = ManagedServer(Workspace(folder / "server"), Settings())
    if version != jars.NEO4J_VERSION:
        (listing := folder / "jars.txt").write_text("\n".join(pinned(version)))
        server.library = lambda: jars.library(pinned=listing)
    if not version.startswith("5."):
        server.main_class = "org.neo4j.server.Neo4jCommunity"
        server.configuration += "dbms.fleet_manager.enabled=false\nserver.fleet_discovery.enabled=false\n"
    return server


def check(server, folder):
    graph = Graph(Address(server.start(), "neo4j", server.password))
    graph.run(THEIRS, write=True)
    theirs, passed = content(graph), True
    for name, rows in zip(("honest.csv", "ring.csv"), small_marketplace(), strict=True):
        rows.to_csv(folder / name, index=False)
    for command in COMMANDS:
        ended = subprocess.run(
            [sys.executable, "-m", "trusttrace", "--uri", graph.address.uri, *command.split()],
            cwd=folder,
            env=os.environ | {"NEO4J_PASSWORD": server.password},
            capture_output=True,
            text=True,
        )
        if ended.returncode:
            print(f"  {command}: {ended.stderr}")
            passed = False
        if command == "screen ring.csv":
            spam = graph.run("MATCH (w:Worker:Spam) RETURN count(w) AS spam")[0]["spam"]
        if command == "screen":
            cached = "Nothing is new" in ended.stderr
    version = graph.run("CALL dbms.components() YIELD versions RETURN versions[0] AS version")[0]["version"]
    untouched = theirs <= content(graph)
    graph.close()
    print(
        json.dumps(
            {
                "neo4j": version,
                "commands passed": passed,
                "spam": spam,
                "cached": cached,
                "other data untouched": untouched,
            }
        )
    )
    return passed and untouched and cached and spam == 15


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("versions", nargs="*", default=[jars.NEO4J_VERSION, "2026.08.1"])
    results = []
    for version in parser.parse_args().versions:
        with TemporaryDirectory() as folder:
            server = server_of(version, Path(folder))
            try:
                results.append(check(server, Path(folder)))
            finally:
                server.stop(grace_seconds=0)
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
