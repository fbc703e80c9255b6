"""The geometry of the timeline and the heat map."""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import numpy as np

MOST_BARS = 60
_FEWEST_BARS = 12
_SPANS = {
    1: "an hour",
    6: "6 hours",
    24: "a day",
    72: "3 days",
    168: "a week",
    336: "2 weeks",
    720: "30 days",
}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Timeline(NamedTuple):
    bars: list[tuple[str, Counter[str]]]  # when each starts, and its transactions of each kind
    span: str
    peak: int
    kinds: set[str]


def timeline(rows: Iterable[Mapping[str, Any]]) -> Timeline | None:
    """Counts by `hour` and `kind`, in bars of a round length."""
    if not (rows := list(rows)):
        return None
    first, last = min(row["hour"] for row in rows), max(row["hour"] for row in rows)
    least = (last - first) // (MOST_BARS - 1) + 1
    hours = next((span for span in _SPANS if span >= least), -(-least // 720) * 720)
    slots = range(first // hours, max(last // hours + 1, first // hours + _FEWEST_BARS))
    counts: dict[int, Counter[str]] = {slot: Counter() for slot in slots}
    for row in rows:
        counts[row["hour"] // hours][row["kind"]] += row["transactions"]
    layout = "%Y-%m-%d %H:%M" if hours < 24 else "%Y-%m-%d"
    bars = [(f"{_EPOCH + timedelta(hours=slot * hours):{layout}}", kinds) for slot, kinds in counts.items()]
    peak = max(kinds.total() for kinds in counts.values())
    return Timeline(bars, _SPANS.get(hours, f"{hours // 24} days"), peak, {row["kind"] for row in rows})


def heat(matrix: np.ndarray) -> list[list[tuple[float, float]]]:
    """Each cell's value, and a shade from 0 to 1. Traces shrink with each hop, so a row has its own scale."""
    size = np.abs(matrix.astype(float))
    shades = np.sqrt(size / np.maximum(size.max(axis=1, keepdims=True), 1e-300))
    return [list(zip(*row, strict=True)) for row in zip(matrix.tolist(), shades.tolist(), strict=True)]


def headings(groups: Iterable[str]) -> list[list[tuple[str, int]]]:
    """Two rows of headings, each with the columns that it spans, for names such as `reach_low_busy`."""
    parts = [name.rsplit("_", 1) for name in groups]
    bands = Counter(band.replace("_", ": ") for band, _ in parts)
    return [[(size, 1) for _, size in parts], list(bands.items())]
