"""What every job works with: a workspace, its settings, and the graph."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from trusttrace.errors import BusyError, DatabaseError, InputError, TrustTraceError, UnavailableError
from trusttrace.graph import schema
from trusttrace.graph.connection import Address, Graph, busy, needs_restart
from trusttrace.graph.server.managed import ManagedServer
from trusttrace.progress import log
from trusttrace.settings import read_settings
from trusttrace.workspace import Workspace

FULL_DISK_BYTES = 32 * 2**20


class _Held(threading.local):
    exclusive = False
    graph: Graph | None = None


class Context:
    """Connects at first use. One that isn't `patient`, as in a service, fails at once while Neo4j is down."""

    def __init__(
        self,
        workspace: str | Path | None = None,
        uri: str | None = None,
        patient: bool = True,
        **settings: Any,
    ) -> None:
        self.workspace = Workspace(workspace)
        self.settings = read_settings(self.workspace.settings).overridden(uri=uri, **settings)
        self.server = None if self.settings.uri else ManagedServer(self.workspace, self.settings)
        self._patient = patient
        self._graph: Graph | None = None
        self._checked = False
        self._connecting = threading.RLock()
        self._restarting = threading.Lock()
        self._held = _Held()

    @property
    def graph(self) -> Graph:
        # A writer keeps the connection that holds its lock, and fails with it.
        return self._held.graph or self._connect()

    def close(self) -> None:
        with self._connecting:
            if self._graph:
                self._graph.close()
            self._graph = None

    @contextmanager
    def using(self, **options: Any) -> Iterator[None]:
        """Let a command's options outrank the settings for the block."""
        settings, self.settings = self.settings, self.settings.overridden(**options)
        try:
            yield
        finally:
            self.settings = settings

    def has_graph(self) -> bool:
        return self.server is None or self.server.has_store()

    def require_graph(self) -> None:
        if not self.has_graph():
            raise InputError(
                f"The workspace {self.workspace.root} holds no graph. "
                "Load a file with `trusttrace screen FILE`, or name another with --workspace or --uri."
            )

    @contextmanager
    def exclusive(self, wait_seconds: float | None = None) -> Iterator[None]:
        """Keep other writers off a managed graph, whether or not its server is up. Creates the workspace."""
        if self.server is None or self._held.exclusive:
            yield
            return
        from filelock import FileLock, Timeout

        wait_seconds = self.settings.wait_seconds if wait_seconds is None else wait_seconds
        self.workspace.create()
        self.server.create_home()
        lock = FileLock(self.server.home / "writer.lock")
        try:
            try:
                lock.acquire(0)
            except Timeout:
                if wait_seconds:
                    log.info("Waiting for another job to finish writing.")
                lock.acquire(wait_seconds)
        except Timeout:
            raise busy(wait_seconds) from None
        self._held.exclusive = True
        try:
            yield
        except DatabaseError as error:
            # Neo4j's own words for a full disk rarely name it.
            if (free := shutil.disk_usage(self.workspace.root).free) < FULL_DISK_BYTES:
                raise type(error)(
                    f"The disk of {self.workspace.root} is full ({free / 1e6:.0f} MB free). "
                    f"Free some space, and run the command again. {error}"
                ) from error
            raise
        finally:
            self._held.exclusive = False
            lock.release()

    @contextmanager
    def writing(self, wait_seconds: float | None = None) -> Iterator[Graph]:
        """Be the one writer, on a graph cleared of whatever a dead writer left unfinished."""
        from trusttrace.graph.loading.recovery import recover

        if self._held.graph:
            yield self._held.graph
            return
        if not self._held.exclusive:
            self.require_graph()
        wait_seconds = self.settings.wait_seconds if wait_seconds is None else wait_seconds
        with self.exclusive(wait_seconds):
            graph = self._connect(recovering=False)
            schema.prepare(graph)
            with graph.writer_lock(wait_seconds):
                self._held.graph = graph
                try:
                    recover(graph)
                    yield graph
                finally:
                    self._held.graph = None

    def restart_when_idle(self) -> None:
        """Have the managed server restarted once no job is writing. Nothing else ends some queries."""
        if self.server:
            self.server.ask_for_restart()

    def check_again(self) -> None:
        """Look for a dead writer's work at the next use, as a new connection does."""
        self._checked = False

    def _connect(self, recovering: bool = True) -> Graph:
        try:
            graph, unfinished = self._checked_graph()
        except DatabaseError as error:
            if not (self.server and self._patient and needs_restart(error)):
                raise
            with self.exclusive():
                log.info("Restarting Neo4j, which stopped serving after an error.")
                self.server.stop(grace_seconds=0)
                graph, unfinished = self._checked_graph()
        if unfinished and recovering and self._patient:
            # If the lock is taken, the load is still under way.
            with suppress(BusyError), self.writing(wait_seconds=0):
                pass
        return graph

    def _checked_graph(self) -> tuple[Graph, bool]:
        """The connection, and whether its check found a writer's unfinished work."""
        address = self._address()
        with self._connecting:
            if not (self._graph and self._graph.address == address):
                self.close()
                self._graph = Graph(address) if self._patient else Graph(address, retry_delays=[0])
                self._checked = False
            unfinished = not self._checked and schema.check(self._graph)
            self._checked = True
            return self._graph, unfinished

    def _address(self) -> Address:
        if self.server is None:
            setting = os.environ.get
            username = setting("NEO4J_USERNAME") or "neo4j"
            return Address(
                str(self.settings.uri), username, setting("NEO4J_PASSWORD"), setting("NEO4J_DATABASE")
            )
        if not (uri := self.server.ready_uri()):
            if not self._held.exclusive:
                self.require_graph()
            if not self._patient:
                if self.server.has_crashed() and self._restarting.acquire(blocking=False):
                    threading.Thread(target=self._revive, args=[self.server], daemon=True).start()
                raise UnavailableError("Neo4j is not running. `trusttrace db start` starts it.")
            self.close()
            uri = self.server.start()
        return Address(uri, "neo4j", self.server.password, "neo4j")

    def _revive(self, server: ManagedServer) -> None:
        try:
            server.start()
        except (TrustTraceError, OSError) as error:
            log.warning("%s", error)
        finally:
            self._restarting.release()
