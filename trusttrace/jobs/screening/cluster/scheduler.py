"""Reaching a Dask cluster or starting one here, and what its failures mean to the user."""

import asyncio
import logging
import sys
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from importlib.metadata import PackageNotFoundError, version
from tempfile import TemporaryDirectory
from types import ModuleType

import dask
from distributed import Client, KilledWorker, LocalCluster
from distributed.comm import CommClosedError

from trusttrace.analytics.kernels.dask_edges import Cluster
from trusttrace.errors import InputError, TrustTraceError
from trusttrace.machine import thread_count
from trusttrace.progress import log

CONNECT_SECONDS = 10
WORKERS_SECONDS = 60
_CONFIG = {
    # What the client sends travels inside the tasks on purpose: scattered data would die with its machine.
    "distributed.admin.large-graph-warning-threshold": "1 TB",
}


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    """The cluster whose scheduler is at `address`, or for `local` one that ends with the block."""
    with ExitStack() as stack:
        stack.enter_context(dask.config.set(_CONFIG))
        local = address.strip().lower() == "local"
        client = stack.enter_context(_client(stack.enter_context(_local_cluster()) if local else address))
        try:
            _check_machines(client, address)
            yield Cluster(client)
        except KilledWorker as error:
            raise TrustTraceError(
                "Dask workers kept dying on one task, most likely for lack of memory. Give each more memory "
                "or fewer threads. The last verdicts stay."
            ) from error
        except (CancelledError, asyncio.CancelledError, CommClosedError, OSError) as error:
            if (
                isinstance(error, OSError)
                and client.status == "running"
                and not isinstance(error, CommClosedError)
            ):
                raise
            raise TrustTraceError(
                f"Lost the Dask scheduler at {address}. The last verdicts stay; run the command again once it is up."
            ) from error


def _client(address: str | LocalCluster) -> Client:
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (ValueError, TypeError) as error:
        raise InputError(
            f"--cluster takes `local` or an address such as tcp://host:8786, not {address!r}: {error}"
        ) from error
    except OSError as error:
        raise TrustTraceError(
            f"No Dask scheduler answered at {address} within {CONNECT_SECONDS} s. The last verdicts stay. "
            "Start one with `dask scheduler`, or use --cluster local."
        ) from error


@contextmanager
def _local_cluster() -> Iterator[LocalCluster]:
    # A spawned process runs the main script again, and a user's script would then screen once more in each.
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        with (
            TemporaryDirectory(prefix="trusttrace-dask-") as spill,
            LocalCluster(
                n_workers=max(thread_count(), 2),
                threads_per_worker=1,
                host="127.0.0.1",
                security=True,  # throw-away keys, or any user of this machine could run code as us
                dashboard_address=None,
                scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                local_directory=spill,
                silence_logs=logging.CRITICAL,
            ) as cluster,
        ):
            yield cluster
    finally:
        sys.modules["__main__"] = main


def _check_machines(client: Client, address: str) -> None:
    if not client.nthreads():
        log.info("Waiting for a Dask worker to join %s.", address)
    try:
        client.wait_for_workers(1, timeout=WORKERS_SECONDS)
    except TimeoutError:
        raise TrustTraceError(
            f"The Dask scheduler at {address} has no workers. Start some with `dask worker {address}`."
        ) from None

    def installed() -> str:  # nested, so that it is sent whole to a machine that can't import it
        try:
            return version("trusttrace")
        except PackageNotFoundError:
            return "none"

    found = {"the scheduler": client.run_on_scheduler(installed), **client.run(installed, on_error="ignore")}
    for machine, theirs in found.items():
        if theirs != installed():
            raise TrustTraceError(
                f"Every Dask process needs trusttrace {installed()}, as here, and {machine} has {theirs}."
            )
