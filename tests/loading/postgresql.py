"""A PostgreSQL server in a temporary folder, on a free port of this machine."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import quote

PASSWORD = "s3cr@t/Zq?x#y&k=v%zz :é"
"""With every character that means something in a URL."""


class Server(NamedTuple):
    port: int
    folder: Path
    programs: Path

    @property
    def url(self):
        return f"postgresql://postgres:{quote(PASSWORD, '')}@127.0.0.1:{self.port}/postgres"

    def psql(self, command):
        """What PostgreSQL's own client prints, as CSV."""
        arguments = [
            self.programs / "psql",
            self.url,
            "--csv",
            "--no-psqlrc",
            "--quiet",
            "--command",
            command,
        ]
        return subprocess.run(arguments, check=True, stdout=subprocess.PIPE, text=True).stdout


def _programs():
    """Debian keeps the server's programs off the PATH."""
    debian = os.pathsep.join(map(str, Path("/usr/lib/postgresql").glob("*/bin")))
    found = shutil.which("initdb") or shutil.which("initdb", path=debian)
    assert found, "These tests need PostgreSQL's server programs, such as initdb."
    return Path(found).resolve().parent


@contextmanager
def running_postgresql():
    programs = _programs()
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "password").write_text(PASSWORD)
        for path in (folder, folder / "password") if user else ():
            shutil.chown(path, user)

        def run(program, *arguments):
            command = [programs / program, "--pgdata", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        login = ["--username=postgres", "--pwfile=password", "--auth=scram-sha-256"]
        run("initdb", *login, "--encoding=UTF8", "--no-locale", "--no-sync")
        options = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
        run("pg_ctl", "--log", "log", "--options", options, "--wait", "start")
        try:
            yield Server(port, folder, programs)
        finally:
            run("pg_ctl", "--mode", "immediate", "stop")
