"""Install the committed code elsewhere, with no extras, from a wheel and from a git URL, and screen with no `java`.

A third install has the lowest version of each dependency. Each also signs an alert, which a receiver verifies.

python -m benchmarks.session.install DATA
"""

import argparse
import base64
import json
import os
import shutil
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import standardwebhooks

ROOT = Path(__file__).parents[2]
MOST_MEGABYTES = 1200
UV = [shutil.which("uv", path=Path(sys.executable).parent) or "uv", "--quiet", "--system-certs"]


def agrees(program, file, folder):
    """Whether the graph's verdicts are the file's, and loading again changes no count."""
    environment = os.environ | {
        "PATH": str(program.parent),
        "XDG_CACHE_HOME": str(program.parent.parent / "cache"),
        "TRUSTTRACE_WORKSPACE": str(program.parent.parent / file.stem),
    }
    environment.pop("JAVA_HOME", None)

    def run(*arguments):
        command = [program, *arguments]
        return subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.PIPE).stdout

    try:
        started = time.perf_counter()
        run("screen", file, "--out", "verdicts.csv")
        seconds = time.perf_counter() - started
        listed = pd.read_csv(folder / "verdicts.csv", dtype=str)["verdict"].value_counts().to_dict()
        counting = "MATCH (w:Worker) RETURN CASE WHEN w:Spam THEN 'spam' ELSE w.verdict END AS verdict, count(*) AS n"
        tagged = {row["verdict"]: row["n"] for row in json.loads(run("query", counting, "--format", "json"))}
        before = run("status")
        run("load", file)
        unchanged = run("status") == before
    finally:
        run("db", "stop")
    print(f"=> {file.name}: {seconds:.0f} s, listed {listed}, in the graph {tagged}", flush=True)
    print(f"=> the same counts after loading it again: {unchanged}")
    return unchanged and listed == tagged


def megabytes(folder):
    """On disk, as `du` counts."""
    return sum(path.lstat().st_blocks * 512 for path in folder.rglob("*")) / 10**6


def asks_for_extra(program, folder):
    ended = subprocess.run([program, "train"], cwd=folder, capture_output=True, text=True)
    print(f"=> `train` exits with {ended.returncode}: {ended.stderr.strip()}")
    return ended.returncode == 1 and "trusttrace[train]" in ended.stderr


def signs(program, folder):
    secret, verified = base64.b64encode(os.urandom(32)).decode(), []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            verified.append(standardwebhooks.Webhook(secret).verify(body, dict(self.headers)))
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        settings = {"TRUSTTRACE_WEBHOOK": f"http://127.0.0.1:{server.server_port}", "no_proxy": "127.0.0.1"}
        environment = os.environ | settings | {"TRUSTTRACE_WEBHOOK_SECRET": secret}
        subprocess.run([program, "alerts", "test"], cwd=folder, env=environment)
    print(f"=> an alert's signature is valid: {bool(verified)}")
    return bool(verified)


def sources(folder):
    """For each way to install the committed code, what to tell pip."""
    subprocess.run(["git", "clone", "--quiet", ROOT, clone := folder / "clone"], check=True)
    subprocess.run([*UV, "build", "--wheel", "--out-dir", folder, clone], check=True)
    return {
        "wheel": [next(folder.glob("*.whl")).as_uri()],
        "git": [f"git+{ROOT.as_uri()}"],
        "lowest": ["--resolution", "lowest-direct", "-r", clone / "pyproject.toml", clone],
    }


def install(environment, arguments):
    """With bytecode, as pip leaves it. Returns the program."""
    subprocess.run([*UV, "venv", "--python", sys.executable, environment], check=True)
    command = [*UV, "pip", "install", "--compile-bytecode", "--python", environment, *arguments]
    subprocess.run(command, check=True, cwd=environment.parent)
    return environment / "bin" / "trusttrace"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--files", nargs="+", default=["bitcoin-otc.csv", "epinions.txt.gz"])
    parser.add_argument("--only", nargs="+", choices=["wheel", "git", "lowest"])
    options, results = parser.parse_args(), []
    os.environ.pop("PYTHONPATH", None)  # or the checkout would run in place of what was installed
    with TemporaryDirectory() as name:
        folder = Path(name)
        ways = sources(folder)
        for kind in options.only or ways:
            print(f"From {kind}", flush=True)
            program = install(folder / kind, ways[kind])
            print(f"=> {(size := megabytes(folder / kind)):,.0f} MB", flush=True)
            results += [size <= MOST_MEGABYTES, asks_for_extra(program, folder), signs(program, folder)]
            for file in options.files:
                network = options.data.resolve() / "networks" / file
                results.append(agrees(program, network, folder))
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
