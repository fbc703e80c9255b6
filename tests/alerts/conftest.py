import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from trusttrace.jobs.alerts import webhook


@dataclass
class Receiver:
    address: str = ""
    answers: list = field(default_factory=list)  # statuses to give before 200. None is no answer.
    requests: list = field(default_factory=list)  # each as its path, headers and body

    @property
    def alerts(self):
        return [json.loads(body) for _, _, body in self.requests]


@pytest.fixture
def receiver(monkeypatch):
    """A webhook on loopback, which TRUSTTRACE_WEBHOOK names."""
    receiver, over = Receiver(), threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            receiver.requests.append((self.path, self.headers, body))
            if (status := receiver.answers.pop(0) if receiver.answers else 200) is None:
                over.wait()
                return
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        do_GET = do_POST

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        receiver.address = f"http://127.0.0.1:{server.server_port}/hooks/hush-hush"
        monkeypatch.setenv("TRUSTTRACE_WEBHOOK", receiver.address)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(webhook, "RETRY_DELAYS", (0.0, 0.0, 0.0))
        yield receiver
        over.set()
        server.shutdown()
