"""A verdict and a sentence for every node, built a rule at a time without a loop over the nodes."""

from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_AT_ONCE = 50_000

Part: TypeAlias = str | pa.Array | np.ndarray | pd.Series | tuple[np.ndarray | pd.Series, str]
"""Of a sentence: text, a number or text for each node, or counts and their noun."""


class Rulings:
    """A verdict and a reason for every node. A later ruling overrides an earlier one."""

    def __init__(self, count: int, verdict: str, reason: str) -> None:
        self._verdicts, self._verdict = [verdict], np.zeros(count, np.uint8)
        self._reasons: list[tuple[Part, ...]] = [(reason,)]
        self._reason = np.zeros(count, np.uint8)
        self._added = pd.Series(index=np.zeros(0, int), dtype="str")  # by node, what follows its reason

    def rule(self, where: np.ndarray, verdict: str, *parts: Part) -> None:
        """The reason joins the parts. That waits, since most rulings are overridden."""
        self._give(where, verdict)
        self._reason[where] = len(self._reasons)
        self._reasons.append(parts)
        self._added = self._added[~where[self._added.index]]

    def _give(self, where: np.ndarray, verdict: str) -> None:
        self._verdict[where] = len(self._verdicts)
        self._verdicts.append(verdict)

    def add(self, where: np.ndarray, *parts: Part) -> None:
        """Add a sentence to these nodes' reasons."""
        rows = np.flatnonzero(where)
        self.add_each(rows, sentences(len(rows), parts, rows))

    def add_each(self, rows: np.ndarray, texts: pa.Array) -> None:
        """Likewise, with a finished sentence for each of these numbered nodes."""
        joined = _followed_by(
            self._added.reindex(rows, fill_value=""), pd.Series(pd.array(texts, "str"), rows)
        )
        self._added = pd.concat([self._added.drop(rows, errors="ignore"), joined])

    def rule_keeping_reason(self, where: np.ndarray, verdict: str, *parts: Part) -> None:
        """Change the verdict, and add a sentence to the reason."""
        self.add(where, *parts)
        self._give(where, verdict)

    def verdicts(self) -> pd.api.extensions.ExtensionArray:
        return pd.array(self._verdicts, "str").take(self._verdict)

    def reasons(self) -> pd.api.extensions.ExtensionArray:
        pieces = np.split(np.arange(len(self._reason)), range(_AT_ONCE, len(self._reason), _AT_ONCE))
        return pd.concat(map(self._worded, pieces)).array

    def _worded(self, nodes: np.ndarray) -> pd.Series:
        reason = self._reason[nodes]
        texts = [
            sentences(len(own := nodes[reason == number]), parts, own)
            for number, parts in enumerate(self._reasons)
        ]
        in_order = pa.concat_arrays(texts).take(np.argsort(np.argsort(reason, kind="stable")))
        return _followed_by(
            pd.Series(pd.array(in_order, "str"), nodes), self._added.reindex(nodes, fill_value="")
        )


def _followed_by(text: pd.Series, more: pd.Series) -> pd.Series:
    return (text + " " + more).str.strip()


def sentences(count: int, parts: tuple[Part, ...], rows: np.ndarray | slice = slice(None)) -> pa.Array:
    """The joined parts, for the `count` entries that `rows` picks."""
    texts = [pa.repeat("", count)]
    for part in parts:
        if isinstance(part, tuple):
            number, noun = np.asarray(part[0])[rows], part[1]
            texts += [_text(number), pc.if_else(number.round() == 1, f" {noun}", f" {noun}s")]
        else:
            texts.append(part if isinstance(part, str | pa.Array) else _text(np.asarray(part)[rows]))
    return pc.binary_join_element_wise(*texts, "").cast(pa.large_string())


def only(where: pd.Series, *parts: Part) -> pa.Array:
    """A part of a sentence that is said only of some."""
    return pc.if_else(where.to_numpy(), sentences(len(where), parts).cast(pa.string()), "")


def _text(values: np.ndarray) -> pa.Array:
    return pa.array(values if values.dtype == object else values.round().astype(np.int64)).cast(pa.string())
