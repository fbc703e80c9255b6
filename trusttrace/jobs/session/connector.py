"""The connection to the graph, made at first use. It starts a managed server, and follows it to a new port."""

import os
import threading

from trusttrace.errors import TrustTraceError, UnavailableError
from trusttrace.graph.connection import RETRY_DELAYS, Address, Graph
from trusttrace.graph.server.managed import ManagedServer
from trusttrace.progress import log
from trusttrace.workspace import Workspace


class Connector:
    """To the managed `server`, or else to `uri`. Unless `patient`, it fails at once while Neo4j is down."""

    def __init__(
        self, workspace: Workspace, server: ManagedServer | None, uri: str | None, patient: bool
    ) -> None:
        self._workspace = workspace
        self._server, self._uri, self._patient = server, uri, patient
        self._graph: Graph | None = None
        self._connecting = threading.RLock()
        self._restarting = threading.Lock()

    def graph(self) -> Graph:
        address = self._managed_address(self._server) if self._server else self._own_address()
        with self._connecting:
            if not (self._graph and self._graph.address == address):
                self.close()
                self._graph = Graph(address, RETRY_DELAYS if self._patient else [0], self._workspace)
            return self._graph

    def close(self) -> None:
        with self._connecting:
            if self._graph:
                self._graph.close()
            self._graph = None

    def _own_address(self) -> Address:
        variable = os.environ.get
        username = variable("NEO4J_USERNAME") or "neo4j"
        return Address(str(self._uri), username, variable("NEO4J_PASSWORD"), variable("NEO4J_DATABASE"))

    def _managed_address(self, server: ManagedServer) -> Address:
        if not (uri := server.ready_uri()):
            if not self._patient:
                if server.has_crashed() and self._restarting.acquire(blocking=False):
                    threading.Thread(target=self._restart, args=[server], daemon=True).start()
                raise UnavailableError("Neo4j is not running. `trusttrace db start` starts it.")
            self.close()
            uri = server.start()
        return Address(uri, "neo4j", server.password, "neo4j")

    def _restart(self, server: ManagedServer) -> None:
        try:
            server.start()
        except (TrustTraceError, OSError) as error:
            log.warning("%s", error)
        finally:
            self._restarting.release()
