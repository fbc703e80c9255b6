"""The parts of trusttrace whose libraries are installed only on request. pyproject.toml lists them."""

from importlib.util import find_spec
from typing import Literal, NamedTuple

from trusttrace.errors import MissingExtraError

Extra = Literal["train", "sql", "cluster", "embeddings", "nsga2", "networkx"]


class Library(NamedTuple):
    name: str
    modules: list[str]


LIBRARIES: dict[Extra, Library] = {
    "train": Library("PyTorch", ["torch"]),
    "sql": Library("the ADBC driver", ["adbc_driver_postgresql"]),
    "cluster": Library("Dask", ["dask", "distributed", "cryptography"]),
    "embeddings": Library("Sentence Transformers", ["sentence_transformers"]),
    "nsga2": Library("pymoo", ["pymoo"]),
    "networkx": Library("networkx", ["networkx"]),
}


def has_extra(extra: Extra) -> bool:
    """Asked without importing it, which can take seconds."""
    return all(map(find_spec, LIBRARIES[extra].modules))


def how_to_install(extra: Extra) -> str:
    return f"Install the extra `{extra}`: pip install 'trusttrace[{extra}]', or in a clone pip install '.[{extra}]'."


def require_extra(extra: Extra, purpose: str) -> None:
    """Call this before any work is done. `purpose` starts the message, as in `--cluster`."""
    if not has_extra(extra):
        raise MissingExtraError(f"{purpose} needs {LIBRARIES[extra].name}. {how_to_install(extra)}")
