"""Who may ask what: tokens, the browser's session, and the Host and Origin that a request must have."""

import hashlib
import hmac
import ipaddress
import json
import os
import secrets
from collections.abc import Iterable
from contextlib import suppress
from enum import Enum
from pathlib import Path
from urllib.parse import urlsplit

from trusttrace.errors import InputError
from trusttrace.workspace import Workspace, replacing

VARIABLES = {name: f"TRUSTTRACE_{name.upper()}" for name in ("token", "lookup_token", "post_token")}


class Right(Enum):
    NONE = "nothing"
    LOOKUP = "lookups"
    POST = "posting transactions"
    ANALYST = "everything"


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


class Access:
    def __init__(
        self,
        token: str,
        lookup_token: str,
        post_token: str,
        host: str = "127.0.0.1",
        allowed: Iterable[str] = (),
    ) -> None:
        self._rights = {token: Right.ANALYST, lookup_token: Right.LOOKUP, post_token: Right.POST}
        if len(self._rights) < len(VARIABLES):
            raise InputError(
                f"{', '.join(VARIABLES.values())} must all differ, or one could do another's work."
            )
        if not all(text.isascii() and text.isprintable() for text in self._rights):
            raise InputError("A token travels in an HTTP header, so it must be printable ASCII.")
        self._hosts = {"localhost", host.lower(), *(_host_name(name) for name in allowed)}
        self._is_local = is_loopback(host)
        self.session = hmac.new(token.encode(), b"session", hashlib.sha256).hexdigest()
        # Browsers share cookies between ports, and two consoles must not sign each other out.
        self.cookie = f"trusttrace-{hashlib.sha256(self.session.encode()).hexdigest()[:8]}"
        # The printed link ends up in logs, so it holds a token that lasts only as long as this process.
        self.link_token = secrets.token_urlsafe(24)
        self._rights[self.link_token] = Right.ANALYST

    def right(self, token: str) -> Right:
        return next((right for secret, right in self._rights.items() if _same(token, secret)), Right.NONE)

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
    stored = _stored_tokens(path) if path.exists() else {}
    if missing := [name for name in VARIABLES if name not in stored]:
        stored |= {name: secrets.token_urlsafe(24) for name in missing}
        # Where the workspace is missing or read-only, these last only as long as this process.
        with suppress(OSError), replacing(path, 0o600) as scratch:
            scratch.write_text(json.dumps(stored, indent=2) + "\n")
    return stored | given


def _stored_tokens(path: Path) -> dict[str, str]:
    with suppress(ValueError, AttributeError):
        stored = {name: token.strip() for name, token in json.loads(path.read_text("utf-8-sig")).items()}
        if stored and all(stored.values()) and stored.keys() <= VARIABLES.keys():
            return stored
    raise InputError(f"{path} must hold a token, a lookup_token and a post_token. Delete it to get new ones.")
