"""The words for what became of a piece of work."""

from collections.abc import Mapping

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from trusttrace.errors import InputError
from trusttrace.ingest.names import folded
from trusttrace.ingest.text import NOTHING, arrow, quoted

# "Completed" and "done" are left out on purpose: some platforms mean approved by them, and some submitted.
_WORDS = {
    "approved": "approve accepted accept autoapproved autoaccepted partiallyapproved paid ok pass passed "
    "success successful good valid positive true t yes y 1",
    "rejected": "reject declined decline denied deny refused disapproved notapproved fail failed bad invalid "
    "negative false f no n 0",
    "pending": "submitted awaitingreview pendingreview pendingapproval inreview underreview unreviewed "
    "undecided waiting",
    "started": "active reserved inprogress open new",  # not handed in, so there is nothing to approve
    "returned": "skipped cancelled canceled withdrawn abandoned screenedout",
    "expired": "timedout timeout",
}
_STATUS_OF = {word: status for status, words in _WORDS.items() for word in (status, *words.split())}
_SIGNS = {"+": "approved", "1.0": "approved", "0.0": "rejected"}


def status_of(word: str, own_words: Mapping[str, str] | None = None) -> str | None:
    """One of our statuses, or None for a word that we don't know."""
    for theirs, ours in (own_words or {}).items():
        if theirs.strip().casefold() == word.casefold():
            return _STATUS_OF[folded(ours)]
    if word.casefold() in NOTHING:
        return "pending"
    if any(letter.isdigit() for letter in word):  # folding would drop a minus sign or a point
        return _SIGNS.get(word) or _STATUS_OF.get(word)
    return _SIGNS.get(word) or _STATUS_OF.get(folded(word))


def check_own_words(own_words: Mapping[str, str]) -> None:
    for ours in own_words.values():
        if folded(ours) not in _STATUS_OF:
            raise InputError(f"--statuses: {quoted(ours)} is not one of {', '.join(_WORDS)}.")


def outcomes_of(status: pd.Series) -> pd.Series:
    position = pc.index_in(arrow(status), pa.array(["rejected", "approved"], pa.large_string()))
    return pd.Series(position.cast(pa.float64()).to_numpy(zero_copy_only=False), status.index)
