import pytest

from trusttrace import machine
from trusttrace.analytics.kernels.compiled import source_digest


@pytest.mark.parametrize(
    ("files", "threads"),
    [
        ({}, 64),
        ({"cpu.max": "max 100000"}, 64),
        ({"cpu.max": "150000 100000"}, 2),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
        ({"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, 1),
    ],
)
def test_threads_keep_to_a_containers_quota(tmp_path, monkeypatch, files, threads):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(machine, "CGROUP", tmp_path)
    monkeypatch.setattr(machine, "_cores", lambda: 64)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert machine.thread_count() == threads


def test_a_kernel_is_compiled_anew_when_anything_that_it_imports_changes(tmp_path):
    def digest(release, **changed):
        (package := tmp_path / release / "trusttrace").mkdir(parents=True)
        modules = {
            "kernel": "from trusttrace import (\n    helper,\n)",
            "helper": "from trusttrace.sizes import LANES",
            "sizes": "LANES = 8",
            "other": "",
        }
        for name, text in (modules | changed).items():
            (package / f"{name}.py").write_text(text)
        return source_digest(package / "kernel.py", package.parent)

    assert digest("1") == digest("2", other="# changed") != digest("3", sizes="LANES = 4")
