import base64
import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from trusttrace import DatabaseError
from trusttrace.graph.server import jars


@pytest.fixture
def pinned(tmp_path, monkeypatch):
    monkeypatch.setattr(jars, "user_cache_path", lambda name: tmp_path / "cache")
    (tmp_path / "source").mkdir()
    (tmp_path / "source" / "core-1.0.jar").write_bytes(b"real")
    (listing := tmp_path / "jars.txt").write_text(f"{hashlib.sha256(b'real').hexdigest()} example:core:1.0\n")
    return listing


def test_a_damaged_or_stray_jar_in_the_cache_is_never_run(pinned, tmp_path):
    folder = jars.library(str(tmp_path / "source"), pinned)
    (folder / "core-1.0.jar").write_bytes(b"re")
    (folder / "stray.jar").write_bytes(b"stray")
    jars.library(str(tmp_path / "source"), pinned)
    assert {jar.name: jar.read_bytes() for jar in folder.iterdir()} == {"core-1.0.jar": b"real"}


def test_a_jar_with_another_checksum_is_refused(pinned, tmp_path):
    (tmp_path / "source" / "core-1.0.jar").write_bytes(b"fake")
    with pytest.raises(DatabaseError, match=r"core-1\.0\.jar: its SHA-256"):
        jars.library(str(tmp_path / "source"), pinned)
    assert not list((tmp_path / "cache").rglob("*.jar"))


def test_a_failed_download_names_the_jar_and_the_ways_out(pinned):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(DatabaseError, match=r"(?s)Could not download Neo4j's core-1\.0\.jar.*--uri"):
            jars.library(f"http://127.0.0.1:{closed.getsockname()[1]}", pinned)


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        is_allowed = self.headers["Authorization"] == f"Basic {base64.b64encode(b'ann:p@ss/word').decode()}"
        is_there = self.path == "/maven/example/core/1.0/core-1.0.jar"
        self.send_response(401 if not is_allowed else 200 if is_there else 404)
        self.end_headers()
        self.wfile.write(b"real")


def test_a_mirrors_password_is_used_and_never_shown(pinned):
    with HTTPServer(("127.0.0.1", 0), Mirror) as mirror:
        threading.Thread(target=mirror.serve_forever, daemon=True).start()
        place = f"127.0.0.1:{mirror.server_port}"
        for address, cause in (
            (f"ann:old-word@{place}/maven", "refused the password of ann"),
            (f"ann:p@ss/word@{place}/other", "404"),
        ):
            with pytest.raises(DatabaseError, match=cause) as failure:
                jars.library(f"http://{address}", pinned)
            assert "-word" not in str(failure.value) and "/word" not in str(failure.value)
        folder = jars.library(f"http://ann:p%40ss%2Fword@{place}/maven/", pinned)
        mirror.shutdown()
    assert (folder / "core-1.0.jar").read_bytes() == b"real"
