"""A verdict and a sentence for every node, built a rule at a time without a loop over the nodes."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc


class Rulings:
    """A verdict and a reason for every node. A later ruling overrides an earlier one."""

    def __init__(self, count: int, verdict: str, reason: str) -> None:
        self._latest = np.zeros(count, np.int64)
        self._verdicts, self._reasons = [pa.array([verdict])], [pa.array([reason], pa.large_string())]

    def rule(
        self, where: np.ndarray, verdict: str, *parts: str | np.ndarray | tuple[np.ndarray, str]
    ) -> None:
        """The reason joins the parts: text, a number or text for each node, or counts and their noun."""
        rows = np.flatnonzero(where)
        self._latest[rows] = sum(map(len, self._verdicts)) + np.arange(len(rows))
        texts = [pa.repeat("", len(rows))]
        for part in parts:
            if isinstance(part, tuple):
                texts += [
                    _text(part[0][rows]),
                    pc.if_else(part[0][rows].round() == 1, f" {part[1]}", f" {part[1]}s"),
                ]
            else:
                texts.append(part if isinstance(part, str) else _text(part[rows]))
        self._verdicts.append(pa.repeat(verdict, len(rows)))
        self._reasons.append(pc.binary_join_element_wise(*texts, "").cast(pa.large_string()))

    def add(self, where: np.ndarray, sentence: str) -> None:
        """Add a sentence to these nodes' reasons."""
        rows = np.flatnonzero(where)
        verdicts, reasons = (
            pa.chunked_array(each).take(self._latest[rows]).combine_chunks()
            for each in (self._verdicts, self._reasons)
        )
        self._latest[rows] = sum(map(len, self._verdicts)) + np.arange(len(rows))
        self._verdicts.append(verdicts)
        self._reasons.append(
            pc.binary_join_element_wise(
                reasons, *(pa.scalar(text, pa.large_string()) for text in (sentence, " "))
            )
        )

    def verdicts(self) -> pd.api.extensions.ExtensionArray:
        return pd.array(pa.concat_arrays(self._verdicts).take(self._latest), "str")

    def reasons(self) -> pd.api.extensions.ExtensionArray:
        return pd.array(pa.concat_arrays(self._reasons).take(self._latest), "str")


def _text(values: np.ndarray) -> pa.Array:
    return pa.array(values if values.dtype == object else values.round().astype(np.int64)).cast(pa.string())
