"""How much memory and how many cores this machine, or the container around us, has."""

import math
import os
import platform
from pathlib import Path

MIB = 2**20
GIB = 2**30

CGROUP = Path("/sys/fs/cgroup")


def _read(*names: str) -> list[str]:
    """The words in those of the container's files that exist. Versions 1 and 2 of cgroups name them apart."""
    return [
        word for name in names if (CGROUP / name).exists() for word in (CGROUP / name).read_text().split()
    ]


def total_memory() -> int:
    import psutil

    limits = _read("memory.max", "memory/memory.limit_in_bytes")
    return min([psutil.virtual_memory().total, *(int(limit) for limit in limits if limit.isdigit())])


def release_memory() -> None:
    """Hand freed memory back. Arrow's allocator and NumPy's each keep it, and neither can use the other's."""
    import ctypes

    import pyarrow as pa

    pa.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count() -> int:
    """The cores that this process may use, or OMP_NUM_THREADS, which torch and BLAS obey too."""
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdigit():
        return max(int(asked), 1)
    # A container sees all of its host's cores, and is throttled if it runs on more than its quota.
    quota, period, *_ = _read("cpu.max", "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us") or ["max", ""]
    return min(_cores(), math.ceil(int(quota) / int(period))) if quota.isdigit() else _cores()


def limit_threads() -> None:
    """Hold torch, BLAS and Arrow to the container's quota too. They read it when they are imported."""
    if thread_count() < _cores():
        os.environ.setdefault("OMP_NUM_THREADS", str(thread_count()))
