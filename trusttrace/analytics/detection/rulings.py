"""A verdict and a sentence for every node, built a rule at a time without a loop over the nodes."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

Part = str | np.ndarray | tuple[np.ndarray, str]
"""Of a sentence: text, a number or text for each node, or counts and their noun."""


class Rulings:
    """A verdict and a reason for every node. A later ruling overrides an earlier one."""

    def __init__(self, count: int, verdict: str, reason: str) -> None:
        self._latest = np.zeros(count, np.int64)
        self._verdicts, self._reasons = [pa.array([verdict])], [pa.array([reason], pa.large_string())]

    def rule(self, where: np.ndarray, verdict: str, *parts: Part) -> None:
        """The reason joins the parts."""
        rows = np.flatnonzero(where)
        self._append(rows, pa.repeat(verdict, len(rows)), _sentences(rows, parts))

    def add(self, where: np.ndarray, *parts: Part) -> None:
        """Add a sentence to these nodes' reasons."""
        rows = np.flatnonzero(where)
        verdicts, reasons = (
            pa.chunked_array(each).take(self._latest[rows]).combine_chunks()
            for each in (self._verdicts, self._reasons)
        )
        joined = pc.binary_join_element_wise(
            reasons, _sentences(rows, parts), pa.scalar(" ", pa.large_string())
        )
        self._append(rows, verdicts, pc.utf8_ltrim_whitespace(joined))

    def rule_keeping_reason(self, where: np.ndarray, verdict: str, *parts: Part) -> None:
        """Change the verdict, and add a sentence to the reason."""
        self.add(where, *parts)
        self._verdicts[-1] = pa.repeat(verdict, len(self._verdicts[-1]))

    def _append(self, rows: np.ndarray, verdicts: pa.Array, reasons: pa.Array) -> None:
        self._latest[rows] = sum(map(len, self._verdicts)) + np.arange(len(rows))
        self._verdicts.append(verdicts)
        self._reasons.append(reasons)

    def verdicts(self) -> pd.api.extensions.ExtensionArray:
        return pd.array(pa.concat_arrays(self._verdicts).take(self._latest), "str")

    def reasons(self) -> pd.api.extensions.ExtensionArray:
        return pd.array(pa.concat_arrays(self._reasons).take(self._latest), "str")


def _sentences(rows: np.ndarray, parts: tuple[Part, ...]) -> pa.Array:
    texts = [pa.repeat("", len(rows))]
    for part in parts:
        if isinstance(part, tuple):
            count, noun = part[0][rows], part[1]
            texts += [_text(count), pc.if_else(count.round() == 1, f" {noun}", f" {noun}s")]
        else:
            texts.append(part if isinstance(part, str) else _text(part[rows]))
    return pc.binary_join_element_wise(*texts, "").cast(pa.large_string())


def _text(values: np.ndarray) -> pa.Array:
    return pa.array(values if values.dtype == object else values.round().astype(np.int64)).cast(pa.string())
