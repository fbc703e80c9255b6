"""Who may ask what: tokens, the browser's session, and the Host and Origin that a request must have."""

import hashlib
import hmac
import ipaddress
import json
import os
import secrets
from collections.abc import Iterable
from contextlib import suppress
from enum import IntEnum
from urllib.parse import urlsplit

from trusttrace.errors import InputError
from trusttrace.workspace import Workspace, replacing

VARIABLES = {"token": "TRUSTTRACE_TOKEN", "lookup_token": "TRUSTTRACE_LOOKUP_TOKEN"}


class Right(IntEnum):
    NONE = 0
    LOOKUP = 1
    ANALYST = 2


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


class Access:
    def __init__(
        self, token: str, lookup_token: str, host: str = "127.0.0.1", allowed: Iterable[str] = ()
    ) -> None:
        if token == lookup_token:
            raise InputError(f"{' and '.join(VARIABLES.values())} are the same, so lookups could label too.")
        if not all(text.isascii() and text.isprintable() for text in (token, lookup_token)):
            raise InputError("A token travels in an HTTP header, so it must be printable ASCII.")
        self._token, self._lookup_token = token, lookup_token
        self._hosts = {"localhost", host.lower(), *(_host_name(name) for name in allowed)}
        self._is_local = is_loopback(host)
        self.session = hmac.new(token.encode(), b"session", hashlib.sha256).hexdigest()
        # Browsers share cookies between ports, and two consoles must not sign each other out.
        self.cookie = f"trusttrace-{hashlib.sha256(self.session.encode()).hexdigest()[:8]}"
        # The printed link ends up in logs, so it holds a token that lasts only as long as this process.
        self.link_token = secrets.token_urlsafe(24)

    def right(self, token: str) -> Right:
        if _same(token, self._lookup_token):
            return Right.LOOKUP
        return Right.ANALYST if _same(token, self._token) or _same(token, self.link_token) else Right.NONE

    def is_session(self, cookie: str) -> bool:
        return _same(cookie, self.session)

    def is_our_host(self, header: str) -> bool:
        """Another site can point its own name at us. It can't do that with a bare address."""
        name = _host_name(header)
        with suppress(ValueError):
            return name in self._hosts or ipaddress.ip_address(name).is_loopback or not self._is_local
        return False


def _host_name(text: str) -> str:
    with suppress(ValueError):
        return urlsplit(text if "//" in text else f"//{text}").hostname or ""
    return ""


def tokens(workspace: Workspace) -> dict[str, str]:
    """Each token from its variable, or else from the workspace's file, where it is generated at first use."""
    given = {name: value for name, key in VARIABLES.items() if (value := os.environ.get(key, "").strip())}
    if len(given) == len(VARIABLES):
        return given
    path = workspace.root / "tokens.json"
    if not path.exists():
        generated = {name: secrets.token_urlsafe(24) for name in VARIABLES}
        if not workspace.root.is_dir():
            return generated | given
        with replacing(path, 0o600) as scratch:
            scratch.write_text(json.dumps(generated, indent=2) + "\n")
    with suppress(ValueError, KeyError, TypeError, AttributeError):
        stored = json.loads(path.read_text("utf-8-sig"))
        if all(found := [stored[name].strip() for name in VARIABLES]):
            return dict(zip(VARIABLES, found, strict=True)) | given
    raise InputError(f"{path} must hold a token and a lookup_token. Delete it to get new ones.")
