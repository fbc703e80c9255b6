"""What every request passes first: Host and Origin, the token, and the limits on its body."""

import io
import re
import time
from collections.abc import Callable
from urllib.parse import quote, urlencode

from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from trusttrace.errors import InputError
from trusttrace.ingest.formats.json_limits import check_json
from trusttrace.ingest.limits import JSON_DEPTH
from trusttrace.web.access import Access, Right, is_loopback
from trusttrace.web.metrics import Metrics

BODY_BYTES = 16 * 2**20
SESSION_SECONDS = 30 * 24 * 3600

_OPEN = re.compile(r"/static/|/styles/")
_PATHS_FOR = {
    Right.LOOKUP: re.compile(
        r"/api/(workers|requesters|scores|trust|rings|recommendations)\b|/metrics\Z|/openapi\.json\Z"
    ),
    Right.POST: re.compile(r"/api/transactions\Z"),
}
_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'self'; style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'self'; "
        b"frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


class Refusal(Exception):
    def __init__(self, status: int, detail: str) -> None:
        super().__init__(detail)
        self.status = status


class Gate:
    """Plain ASGI: Starlette's own kind of middleware would cost more than a lookup does."""

    def __init__(
        self, app: ASGIApp, access: Access, metrics: Metrics, problem: Callable[[Request, int, str], Response]
    ) -> None:
        self._app, self._access, self._metrics, self._problem = app, access, metrics, problem

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, request = time.perf_counter(), Request(scope, receive)

        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
                route = getattr(scope.get("route"), "name", "other")
                self._metrics.count(route, message["status"], time.perf_counter() - started)
            await send(message)

        try:
            answerer = self._admit(request) or self._app
            if scope["method"] == "POST":
                receive = _replaying(await _body(request), receive)
        except Refusal as refusal:
            answerer = self._problem(request, refusal.status, str(refusal))
        except ClientDisconnect:
            return None
        return await answerer(scope, receive, sending)

    def _admit(self, request: Request) -> Response | None:
        """Let a request through, refuse it, or sign its browser in."""
        headers, path = request.headers, request.scope["path"]
        if path == "/healthz":  # a probe names whatever host it likes
            return None
        if not self._access.is_our_host(host := headers.get("host", "")):
            raise Refusal(403, "This server doesn't answer to that host name. See `serve --allow-host`.")
        is_visit = request.method == "GET" and headers.get("sec-fetch-mode", "navigate") == "navigate"
        is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if headers.get("origin", host).rpartition("//")[2] != host or (is_foreign and not is_visit):
            raise Refusal(403, "Other sites can't use this server.")
        if _OPEN.match(path):
            return None
        if is_visit and not path.startswith("/api/") and "token" in request.query_params:
            return self._sign_in(request)
        if (right := self._right(request)) is Right.NONE:
            raise Refusal(401, "Send a token, as `Authorization: Bearer TOKEN`.")
        if right is not Right.ANALYST and not _PATHS_FOR[right].match(path):
            raise Refusal(403, f"This token is for {right.value} only.")
        return None

    def _right(self, request: Request) -> Right:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self._access.right(token.strip())
        is_signed_in = self._access.is_session(request.cookies.get(self._access.cookie, ""))
        return Right.ANALYST if is_signed_in else Right.NONE

    def _sign_in(self, request: Request) -> Response:
        """Swap the token in a link for a cookie, and take it out of the address bar."""
        is_valid = self._access.right(request.query_params["token"].strip()) is Right.ANALYST
        if not is_valid and self._right(request) is not Right.ANALYST:
            raise Refusal(401, "That token doesn't open the console.")
        rest = urlencode([item for item in request.query_params.multi_items() if item[0] != "token"])
        response = RedirectResponse(
            "/" + quote(request.scope["path"].lstrip("/")) + (rest and f"?{rest}"), 303
        )
        response.set_cookie(
            self._access.cookie,
            self._access.session,
            SESSION_SECONDS,
            httponly=True,
            secure=_is_encrypted(request),
        )
        return response


def _is_encrypted(request: Request) -> bool:
    """Whether the browser came by HTTPS, perhaps to a proxy. A false yes harms no one but whoever claims it."""
    headers = request.headers
    forwarded = f"{headers.get('x-forwarded-proto', '')} {headers.get('forwarded', '')}"
    # A proxy may say nothing. But browsers send Sec-Fetch-Site only over HTTPS, or to their own machine.
    is_implied = "sec-fetch-site" in headers and not is_loopback(request.url.hostname or "")
    return request.scope["scheme"] == "https" or "https" in forwarded.lower() or is_implied


async def _body(request: Request) -> bytes:
    too_large = Refusal(413, f"The request's body is over the limit of {BODY_BYTES // 2**20} MiB.")
    if int(request.headers.get("content-length", 0)) > BODY_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > BODY_BYTES:
            raise too_large
    try:
        if body.count(b"[") + body.count(b"{") > JSON_DEPTH:  # spares nearly every lookup the scan
            check_json(io.BytesIO(body), "The request's body")
    except InputError as error:
        raise Refusal(400, str(error)) from error
    return bytes(body)


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
