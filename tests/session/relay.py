"""A TCP relay to a server that drops its connections after a number of bytes, or when they fall silent."""

import math
import socket
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit


@contextmanager
def dropping_relay(uri, after_bytes=math.inf, idle_seconds=None, counting="requests"):
    """The address of a relay that goes dead once clients have sent `after_bytes` through it, or been
    sent them if it is `counting` answers.

    Like a load balancer, it also closes any connection on which a client has sent nothing for `idle_seconds`.
    """
    target, listener, sent = urlsplit(uri), socket.create_server(("127.0.0.1", 0)), 0
    sockets = [listener]

    def drop():
        for each in sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()

    def pump(source, sink, from_client):
        nonlocal sent
        source.settimeout(idle_seconds if from_client else None)
        with suppress(OSError):
            while data := source.recv(65_536):
                sent += len(data) * (from_client == (counting == "requests"))
                if sent > after_bytes:
                    drop()
                sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_WR)

    def accept():
        with suppress(OSError):
            while True:
                client = listener.accept()[0]
                server = socket.create_connection((target.hostname, target.port))
                sockets.extend([client, server])
                for ends in ((client, server, True), (server, client, False)):
                    threading.Thread(target=pump, args=ends, daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    try:
        yield f"bolt://127.0.0.1:{listener.getsockname()[1]}"
    finally:
        drop()
