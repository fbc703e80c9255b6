"""Neo4j's jars. They are GPL, so they are fetched at first use and never shipped."""

import hashlib
import shutil
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from filelock import FileLock
from platformdirs import user_cache_path

from trusttrace.errors import DatabaseError
from trusttrace.progress import advance, log, step

NEO4J_VERSION = "5.26.30"
PINNED = Path(__file__).with_name("jars.txt")
ATTEMPTS = 3


class Jar(NamedTuple):
    sha256: str
    group: str
    artifact: str
    version: str
    classifier: str = ""

    @property
    def name(self) -> str:
        return "-".join(filter(None, [self.artifact, self.version, self.classifier])) + ".jar"

    def is_at(self, path: Path) -> bool:
        return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256


def library(source: str | None = None, pinned: Path = PINNED) -> Path:
    """A folder with the pinned jars and no others, all checked. `source` is a Maven mirror or a folder."""
    listing = pinned.read_text()
    jars = [Jar(*line.replace(":", " ").split()) for line in listing.splitlines()]
    home = user_cache_path("trusttrace") / f"neo4j-{hashlib.sha256(listing.encode()).hexdigest()[:12]}"
    folder = home / "lib"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(home / "lock"), ThreadPoolExecutor(8) as pool:
        are_whole = pool.map(lambda jar: jar.is_at(folder / jar.name), jars)
        if missing := [jar for jar, is_whole in zip(jars, are_whole, strict=True) if not is_whole]:
            log.info("Fetching Neo4j Community (%d jars) into %s. This happens once.", len(missing), home)
            with step("Fetching Neo4j"):
                for done, _ in enumerate(pool.map(lambda jar: _fetch(jar, folder, source), missing), 1):
                    advance(done, len(missing))
        for stray in set(folder.iterdir()) - {folder / jar.name for jar in jars}:
            stray.unlink()
    return folder


def _fetch(jar: Jar, folder: Path, source: str | None) -> None:
    target = folder / jar.name
    for _ in range(ATTEMPTS):
        try:
            if source and "://" not in source:
                shutil.copyfile(Path(source, jar.name), target)
            else:
                target.write_bytes(_downloaded(jar, source))
        except (OSError, ValueError) as error:
            cause = str(error)
            continue
        if jar.is_at(target):
            return
        target.unlink()
        cause = "its SHA-256 is not the one that this release pins"
    raise DatabaseError(
        f"Could not download Neo4j's {jar.name}: {cause}. Check the network, or set TRUSTTRACE_JARS to a "
        "Maven mirror or a folder of jars, or use your own server with --uri."
    )


def _downloaded(jar: Jar, mirror: str | None) -> bytes:
    from jgo.constants import MAVEN_CENTRAL_URL
    from jgo.util import http

    # The user and password leave the address, which errors repeat. People don't escape an @ or / in them.
    scheme, _, rest = (mirror or MAVEN_CENTRAL_URL).rstrip("/").partition("://")
    credentials, _, place = rest.rpartition("@")
    user, _, password = map(unquote, credentials.partition(":"))
    repository = f"{scheme}://{place}"
    address = "/".join([repository, *jar.group.split("."), jar.artifact, jar.version, jar.name])
    response = http.get(address, auth=(user, password) if credentials else None, timeout=30)
    if response.status_code in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        raise DatabaseError(
            f"The Maven repository {repository} refused {f'the password of {user}' if password else 'access'} "
            f"(HTTP {response.status_code}). Set TRUSTTRACE_JARS to {scheme}://USER:PASSWORD@{place}."
        )
    response.raise_for_status()
    return response.content
