"""The parts of trusttrace whose libraries are installed only on request. pyproject.toml lists them."""

from importlib.util import find_spec
from typing import Literal, NamedTuple

from trusttrace.errors import TrustTraceError

Extra = Literal["train", "sql", "cluster", "embeddings", "nsga", "networkx"]


class Library(NamedTuple):
    name: str
    modules: list[str]


LIBRARIES: dict[Extra, Library] = {
    "train": Library("PyTorch", ["torch"]),
    "sql": Library("the ADBC driver", ["adbc_driver_postgresql"]),
    "cluster": Library("Dask", ["dask", "distributed", "cryptography"]),
    "embeddings": Library("Sentence Transformers", ["sentence_transformers"]),
    "nsga": Library("pymoo", ["pymoo"]),
    "networkx": Library("networkx", ["networkx"]),
}


class MissingExtraError(TrustTraceError, ImportError):
    """A library that isn't installed by default is needed."""


def has_extra(extra: Extra) -> bool:
    """Asked without importing it, which can take seconds."""
    return all(map(find_spec, LIBRARIES[extra].modules))


def require_extra(extra: Extra, purpose: str) -> None:
    """Call this before any work is done. `purpose` starts the message, as in `--cluster`."""
    if not has_extra(extra):
        raise MissingExtraError(
            f"{purpose} needs {LIBRARIES[extra].name}. Install the extra `{extra}`: "
            f"pip install 'trusttrace[{extra}]', or in a clone pip install '.[{extra}]'."
        )
