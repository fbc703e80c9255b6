"""A running `serve`, and a client that costs little."""

import json
import os
import secrets
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd

from benchmarks.watching import command_line

TOKEN = os.environ.get("TRUSTTRACE_TOKEN") or secrets.token_hex()
BY_ID = "MATCH (w:Worker {id: $id}) RETURN w.lookup"


class StatusError(HTTPException):
    def __init__(self, path: str, status: int) -> None:
        super().__init__(f"{path} answered {status}")
        self.status = status


class Client(HTTPConnection):
    def ask(self, path: str, body: dict | bytes | None = None) -> bytes:
        headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
        content = json.dumps(body).encode() if isinstance(body, dict) else body
        self.request("POST" if body else "GET", path, content, headers)
        answer = (response := self.getresponse()).read()
        if response.status != 200:
            raise StatusError(path, response.status)
        return answer

    def rows(self, ids: list[str]) -> list[dict]:
        if len(ids) == 1:
            return [json.loads(self.ask(f"/api/workers/{ids[0]}"))]
        return json.loads(self.ask("/api/scores", {"workers": ids}))["scores"]

    def post(self, rows: list[dict]) -> None:
        self.ask("/api/transactions", {"transactions": rows})


def posts_of(table: pd.DataFrame, size: int) -> list[list[dict]]:
    rows = json.loads(table.to_json(orient="records", date_format="iso"))
    return [rows[start : start + size] for start in range(0, len(rows), size)]


@contextmanager
def served(workspace: Path) -> Iterator[tuple[str, subprocess.Popen]]:
    os.environ["TRUSTTRACE_TOKEN"] = TOKEN  # for the server, and for clients in processes of their own
    command = command_line(workspace, "serve", "--port", "0")
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = urlsplit(process.stdout.readline().split()[-1]).netloc
            with closing(Client(address)) as client:
                client.ask("/healthz")
            yield address, process
        finally:
            process.terminate()
