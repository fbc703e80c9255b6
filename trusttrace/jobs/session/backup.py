"""A backup is a zip file: a manifest, Neo4j's dump of the graph, and the workspace's own files."""

import json
import shutil
import zipfile
import zlib
from pathlib import Path

from trusttrace.errors import InputError
from trusttrace.graph import schema
from trusttrace.graph.server.jars import NEO4J_VERSION
from trusttrace.graph.server.java import run_admin
from trusttrace.jobs.session.context import Context
from trusttrace.jobs.session.database import managed_server
from trusttrace.progress import log, step
from trusttrace.workspace import Workspace, replacing, require_folder

_MANIFEST, _DUMP = "trusttrace-backup.json", "neo4j.dump"


def _own_files(workspace: Workspace) -> list[Path]:
    parts = [workspace.settings, workspace.salt, *workspace.models.rglob("*"), *workspace.queries.rglob("*")]
    return [path for path in parts if path.is_file()]


def backup(context: Context, file: str | Path) -> None:
    """Neo4j Community has no online backup, so the server is down while it is dumped."""
    server, workspace, file = managed_server(context), context.workspace, Path(file)
    context.require_graph()
    if file.exists() and not _manifest(file):
        raise InputError(
            f"{file} exists and is not a trusttrace backup, so it is left alone. Choose another name."
        )
    require_folder(file)
    with context.exclusive(), server.scratch_home() as scratch, step("Backing up"):
        was_running = server.ready_uri() is not None
        with context.writing():  # a dump needs a recovered store, and should hold no half-done load
            pass
        context.close()
        try:
            with server.offline():
                arguments = ["database", "dump", "neo4j", f"--to-path={scratch}"]
                run_admin(server.library(), server.home, arguments, "dump the graph")
        finally:
            if was_running:
                server.start()
        # It holds personal data and the salt, so only its owner may read it.
        with (
            replacing(file, 0o600) as partial,
            zipfile.ZipFile(partial, "w", strict_timestamps=False) as archive,
        ):
            archive.writestr(
                _MANIFEST, json.dumps({"format_version": schema.FORMAT_VERSION, "neo4j": NEO4J_VERSION})
            )
            archive.write(scratch / _DUMP, _DUMP)
            for path in _own_files(workspace):
                archive.write(path, path.relative_to(workspace.root))
    log.info("Saved %s (%.1f MB).", file, file.stat().st_size / 1e6)


def restore(context: Context, file: str | Path, force: bool = False) -> None:
    """What the workspace holds is replaced only with `force`, and only once the backup has proved whole."""
    server, workspace, file = managed_server(context), context.workspace, Path(file)
    if not (manifest := _manifest(file)):
        raise InputError(
            f"{file} is not a whole trusttrace backup." if file.exists() else f"There is no file {file}."
        )
    schema.check_version(manifest["format_version"])
    with context.exclusive():
        if not force and (server.has_store() or _own_files(workspace)):
            raise InputError(
                f"The workspace {workspace.root} is in use. Restore into another with --workspace, "
                "or replace its graph, models, queries and settings with --force."
            )
        with server.scratch_home() as scratch, step("Restoring"):
            unpacked = Workspace(scratch / "backup")
            try:
                with zipfile.ZipFile(file) as archive:
                    archive.extractall(unpacked.root)
            except (zipfile.BadZipFile, zlib.error, EOFError) as error:
                raise InputError(f"{file} is damaged: {error}. Nothing was changed.") from error
            arguments = ["database", "load", "neo4j", f"--from-path={unpacked.root}"]
            run_admin(server.library(), scratch, arguments, "read the backup")
            was_running = server.ready_uri() is not None
            context.close()
            server.adopt(scratch)
            restored = {
                workspace.root / path.relative_to(unpacked.root): path for path in _own_files(unpacked)
            }
            for stale in set(_own_files(workspace)) - set(restored):
                stale.unlink()
            for target, path in restored.items():
                target.parent.mkdir(parents=True, exist_ok=True)
                with replacing(target, 0o600) as partial:
                    shutil.copyfile(path, partial)
        if was_running:
            server.start()
    log.info("Restored %s into %s.", file, workspace.root)


def _manifest(file: Path) -> dict | None:
    try:
        with zipfile.ZipFile(file) as archive:
            manifest = json.loads(archive.read(_MANIFEST))
    except (FileNotFoundError, zipfile.BadZipFile, KeyError, ValueError):
        return None
    return (
        manifest if isinstance(manifest, dict) and isinstance(manifest.get("format_version"), int) else None
    )
