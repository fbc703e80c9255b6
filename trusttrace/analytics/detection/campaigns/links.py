"""Ratings that something beyond their timing ties together: a shared identifier, or copied text."""

import numpy as np
import pandas as pd

from trusttrace.analytics.detection.identifiers import personal, without_addresses
from trusttrace.analytics.kernels.blocks import Block
from trusttrace.analytics.kernels.decisions import Decisions, pair_code
from trusttrace.analytics.kernels.edges import Edges
from trusttrace.analytics.sketches import WIDESPREAD, bands
from trusttrace.options.evidence import RARE

FEWEST = 3
"""Two accounts on one device, or with one text, may be a couple's."""


def on_one_identifier(decisions: Decisions, uses: pd.DataFrame | None) -> np.ndarray:
    """The places of pairs whose requester shares one with others of that worker's requesters."""
    if uses is None:
        return np.zeros(0, int)
    uses = without_addresses(uses)
    shared = uses[(uses["role"] == "requester") & (uses["holders"] >= FEWEST)]
    pair = np.flatnonzero(np.isin(decisions.requester, shared["number"]))
    ends = pd.DataFrame({"pair": pair, "number": decisions.requester[pair], "worker": decisions.worker[pair]})
    pairs = shared[["number", "identifier", "kind", "holders"]].merge(ends)
    together = pairs.groupby(["identifier", "worker"])["pair"].transform("size")
    pairs = pairs[(together >= FEWEST) & ((pairs["holders"] <= RARE) | (2 * together > pairs["holders"]))]
    return pairs.loc[pairs["kind"].map(personal(uses, pairs)).astype(float) > 0.5, "pair"].to_numpy()


def with_copied_text(edges: Edges) -> np.ndarray:
    """The codes of pairs whose text is near-equal to others of that worker's, and is no stock phrase.

    A stock phrase is spread over the workers about as widely as any texts of its number would be.
    """
    texts = edges.sum("worker", _has_text)
    if not texts.any():
        return np.zeros(0, int)
    network = edges.around(texts > 0)
    own = np.flatnonzero(~np.isnan(network.sketch))
    pairs = pd.DataFrame(
        {"pair": pair_code(network.requester[own], network.worker[own]), "worker": network.worker[own]}
    )
    counts, workers = np.unique(texts, return_counts=True)
    sizes = np.geomspace(1, len(own) + 1, 40)
    reached = -np.expm1(-sizes[:, None] * counts / len(own)) @ workers
    copied = []
    for band in bands(network.sketch[own]):
        alike = pairs.assign(text=band)[pd.Series(band).duplicated(keep=False)]
        by_text = alike.groupby("text")
        authors = alike.groupby(["text", "worker"])["pair"].transform("size")
        spread = by_text["worker"].transform("nunique")
        usual = np.interp(by_text["pair"].transform("size"), sizes, reached)
        is_stock = (spread >= WIDESPREAD) & (spread >= usual / 3)
        copied.append(alike.loc[(authors >= FEWEST) & ~is_stock, "pair"].to_numpy())
    return np.concatenate(copied)


def _has_text(block: Block) -> np.ndarray:
    return ~np.isnan(block.sketch)
