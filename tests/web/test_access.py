"""Who gets in, and what is refused at the door."""

import asyncio
import json
import re
import signal
import socket
import subprocess
import sys

import httpx
import pytest

from tests.support import work
from tests.web.serving import LOOKUP_TOKEN, POST_TOKEN, TOKEN, serving
from trusttrace.web import analysis, console, late_panels, lookups, posts, workbench
from trusttrace.web.access import Access
from trusttrace.web.gate import Gate
from trusttrace.web.metrics import Metrics

REVIEW = {"id": "w1", "decision": "confirm", "reviewer": "A"}


@pytest.fixture
def api(trust):
    trust.load(work(100))
    with serving() as client:
        yield client


def routes(*modules):
    for route in (route for module in modules for route in module.router.routes):
        yield min(route.methods), re.sub("{.*}", "w1", route.path)


def test_every_route_needs_a_token_and_a_narrow_token_does_only_its_own_work(api, trust):
    def status(method, path, token):
        return api.request(method, path, headers={"Authorization": f"Bearer {token}".strip()}).status_code

    for method, path in [
        *routes(lookups, posts, analysis, console, late_panels, workbench),
        ("GET", "/openapi.json"),
    ]:
        for token in ("", "wrong"):
            assert status(method, path, token) == (200 if path == "/healthz" else 401), path
    for method, path in routes(posts, analysis, console, late_panels, workbench):
        assert status(method, path, LOOKUP_TOKEN) == 403, path
    for method, path in routes(lookups, analysis, console, late_panels, workbench):
        assert status(method, path, POST_TOKEN) == (200 if path == "/healthz" else 403), path
    assert status("POST", "/api/transactions", POST_TOKEN) == 400
    for method, path in routes(lookups):
        assert status(method, path, LOOKUP_TOKEN) not in (401, 403), path
    assert httpx.get(api.base_url.join(f"/?token={LOOKUP_TOKEN}"), trust_env=False).status_code == 401


def test_other_sites_cannot_drive_a_signed_in_browser(api, trust):
    del api.headers["Authorization"]
    signed_in = api.get("/worker", params={"id": "w1", "token": TOKEN})
    assert signed_in.headers["location"] == "/worker?id=w1"
    assert "HttpOnly" in signed_in.headers["set-cookie"] and TOKEN not in signed_in.headers["set-cookie"]
    assert api.get(f"{api.base_url}//other.example?token={TOKEN}").headers["location"] == "/other.example"
    for headers in (
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "other.example", "Origin": "http://other.example"},
        {"Host": "127.0.0.1.other.example"},
    ):
        assert api.post("/api/reviews", json=REVIEW, headers=headers).status_code == 403, headers
    assert trust.reviews().empty

    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}
    assert "data-run" not in api.get("/query?cypher=RETURN+1", headers=link).raise_for_status().text
    assert "data-run" in api.get("/query?cypher=RETURN+1", headers={"Sec-Fetch-Site": "none"}).text
    assert api.post("/api/reviews", json=REVIEW, headers={"Origin": str(api.base_url)}).status_code == 200


def test_the_cookie_is_secure_wherever_the_browser_came_by_https():
    gate = Gate(
        None, Access(TOKEN, LOOKUP_TOKEN, POST_TOKEN, "0.0.0.0", ["trust.example"]), Metrics(None, None), None
    )

    async def is_secure(host, **headers):
        # The proxy is another machine to the server, as it is under Compose.
        transport = httpx.ASGITransport(gate, client=("192.0.2.1", 1))
        async with httpx.AsyncClient(transport=transport) as proxy:
            answer = await proxy.get(f"http://{host}/?token={TOKEN}", headers=headers)
        return "Secure" in answer.headers["set-cookie"]

    browser = {"Sec-Fetch-Site": "none"}
    for headers in ({"X-Forwarded-Proto": "https"}, {"Forwarded": "for=192.0.2.9;proto=https"}, browser):
        assert asyncio.run(is_secure("trust.example", **headers))
    assert not asyncio.run(is_secure("trust.example"))
    assert not asyncio.run(is_secure("127.0.0.1:8000", **browser))


def test_a_server_open_to_others_answers_to_addresses_and_the_names_allowed():
    access = Access("a", "b", "c", "0.0.0.0", ["Trust.Example:443"])
    hosts = ["trust.example", "192.0.2.1:8000", "[::1]:8000", "other.example", "", "["]
    assert [access.is_our_host(host) for host in hosts] == [True, True, True, False, False, False]


def test_requests_past_a_limit_are_refused_with_the_limit_named(api):
    def refusal(response):
        assert 400 <= response.status_code < 500
        return response.json()["detail"]

    assert api.post("/api/scores", json={"workers": ["w1"] * 10_000}).status_code == 200
    assert "10,000" in refusal(api.post("/api/scores", json={"workers": ["w1"] * 10_001}))
    assert "1,024" in refusal(api.get("/api/workers/" + "é" * 513))
    assert "1,024" in refusal(api.post("/api/scores", json={"workers": ["x" * 1025]}))
    assert "200" in refusal(api.post("/api/scores", content="[" * 201 + "]" * 201))
    assert api.post("/api/scores", json={"workers": ['\\"' + "[" * 300]}).status_code == 200
    assert "3" in refusal(api.get("/api/trust", params={"requester": "r1", "worker": "w1", "hops": 4}))
    assert "16 MiB" in refusal(api.post("/api/scores", content=(b" " * 2**20 for _ in range(17))))
    assert "Content-Type" in refusal(api.post("/api/scores", data={"workers": "w1"}))
    assert "workers" in refusal(api.post("/api/scores", json={"workers": [None]}))
    with socket.create_connection(
        (api.base_url.host, api.base_url.port)
    ) as connection:  # the body never comes
        head = f"Host: localhost\r\nAuthorization: Bearer {TOKEN}\r\nContent-Length: {2**24 + 1}\r\n\r\n"
        connection.sendall(f"POST /api/scores HTTP/1.1\r\n{head}".encode())
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_serve_prints_a_link_that_signs_in_and_keeps_its_tokens_private(trust, cli):
    trust.load(work(20))
    trust.context.workspace.create()
    command = [sys.executable, "-c", "from trusttrace.cli.main import main; main()", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            link = httpx.URL(process.stdout.readline().split()[-1])
            assert link.host == "127.0.0.1"
            with httpx.Client(follow_redirects=True, timeout=60, trust_env=False) as browser:
                assert "Nothing has been screened yet" in browser.get(link).text
            tokens = trust.context.workspace.root / "tokens.json"
            assert tokens.stat().st_mode & 0o077 == 0
            headers = {"Authorization": f"Bearer {json.loads(tokens.read_text())['lookup_token']}"}
            assert httpx.get(link.join("/metrics"), headers=headers, trust_env=False).status_code == 200
            assert "Can't listen" in cli("serve", "--port", link.port).stderr
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0
