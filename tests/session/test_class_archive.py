import lzma
import os
import subprocess
import zipfile

import pytest

from trusttrace.graph.server import class_archive, jars
from trusttrace.graph.server.class_archive import ClassArchive
from trusttrace.graph.server.java import java_command

SIGNED_CLASS = "org/eclipse/collections/api/factory/Lists"


@pytest.fixture
def archive(tmp_path, monkeypatch):
    """Of one class, from one of Neo4j's signed jars."""
    (signed,) = jars.library(os.getenv("TRUSTTRACE_JARS")).glob("eclipse-collections-api-*")
    (library := tmp_path / "a cache" / "lib").mkdir(parents=True)
    (library / signed.name).write_bytes(signed.read_bytes())
    zipfile.ZipFile(library / "other.jar", "w").close()
    monkeypatch.setattr(class_archive, "CLASSES", tmp_path / "classes.txt.xz")
    class_archive.CLASSES.write_bytes(lzma.compress(f"{SIGNED_CLASS}\n".encode()))
    return ClassArchive(library)


def comes_from_the_archive(archive):
    command = java_command(archive.library, SIGNED_CLASS, ["-Xlog:class+load"])
    loaded = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    (line,) = (line for line in loaded if f"{SIGNED_CLASS.replace('/', '.')} source:" in line)
    return "shared objects file" in line


def test_java_uses_a_whole_archive_and_never_a_damaged_one(archive):
    assert not comes_from_the_archive(archive)
    archive.build()
    assert comes_from_the_archive(archive)

    with (archive.folder / "classes.jsa").open("r+b") as file:
        file.truncate(100_000)
    (archive.folder / ".abandoned.jar").write_bytes(b"half")
    assert not comes_from_the_archive(archive)
    archive.build()
    assert comes_from_the_archive(archive)

    (copy,) = archive.folder.glob("*.jar")
    copy.write_bytes(b"damaged")
    assert not comes_from_the_archive(archive)  # but from the checked jar
    archive.build()

    os.utime(archive.library / "other.jar", (0, 0))  # as when it is fetched again, which Java would notice
    assert not archive.is_whole()
