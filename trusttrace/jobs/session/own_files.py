"""A backup's settings, secrets, models and queries. They travel inside its store, so that one rename commits both."""

import shutil
from pathlib import Path

from trusttrace.graph.server.store import Store
from trusttrace.workspace import Workspace, flush, replacing


def _waiting(store: Store) -> Workspace:
    return Workspace(store.folder / "own-files")


def pack_into(store: Store, source: Workspace) -> None:
    (folder := _waiting(store).root).mkdir()
    for path in source.own_files():
        _copy(path, folder / path.relative_to(source.root))


def are_waiting(store: Store) -> bool:
    return _waiting(store).root.exists()


def put_in_place(store: Store, workspace: Workspace) -> None:
    """Can be repeated until its last step."""
    if not are_waiting(store):
        return
    waiting = _waiting(store)
    restored = {workspace.root / path.relative_to(waiting.root): path for path in waiting.own_files()}
    # Without the salt, an erased worker's e-mail address would give a new id, which has no tombstone.
    # With a new webhook secret, the receiver would refuse every alert.
    for stale in set(workspace.own_files()) - {*restored, workspace.salt, workspace.webhook_secret}:
        stale.unlink()
    for target, path in restored.items():
        _copy(path, target)
    shutil.rmtree(used := waiting.root.with_suffix(".used"), ignore_errors=True)
    waiting.root.rename(used)
    flush(store.folder)
    shutil.rmtree(used)


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with replacing(target, 0o600) as partial:
        shutil.copyfile(source, partial)
