"""The ratings that are beyond doubt: those of rings that people have decided on, and a shop's own copies."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from trusttrace.analytics.kernels.blocks import Block
from trusttrace.analytics.kernels.decisions import grade
from trusttrace.analytics.kernels.edges import Edges


class Settled(NamedTuple):
    """The pairs' codes."""

    confirmed: np.ndarray = np.zeros(0, int)
    cleared: np.ndarray = np.zeros(0, int)


def settled_pairs(edges: Edges, members: pd.DataFrame | None) -> Settled:
    """`members` has ring, decision, role, id and part, for each ring as it was when it was decided on.

    A decision covers its requesters' praise of its gainers, and their complaints of its targets. A witness's
    complaint always counts.
    """
    copies = _copies(edges)
    if members is None or members.empty:
        return Settled(cleared=copies)
    raters, rated = (
        members.assign(number=edges.ids(role).get_indexer(members["id"])).query(
            "role == @role and number >= 0"
        )
        for role in ("requester", "worker")
    )
    row, own = edges.pairs_of("requester", raters["number"].to_numpy())
    pairs = raters.iloc[row].assign(code=own.code, number=own.worker, rater=lambda table: table["part"])
    pairs["part"] = np.where(own.favourable > 0, "gainer", "target")
    pairs = pairs.merge(rated[["ring", "number", "part"]])
    confirmed = pairs.query("decision == 'spam' and rater != 'witness'")
    cleared = pairs.loc[pairs["decision"] == "honest", "code"]
    return Settled(confirmed["code"].to_numpy(), np.union1d(cleared, copies))


def _copies(edges: Edges) -> np.ndarray:
    """A shop may show each review under every size and colour of a product, which makes its raters look like a ring.

    Such workers have the very same raters, times and ratings, and those ratings differ, as a ring's would not.
    """
    *sums, varies = edges.run("worker", _rating_sums, other=[np.arange(len(edges.requesters))])
    records = pd.DataFrame(np.column_stack([each[varies] for each in sums]), np.flatnonzero(varies)).dropna()
    return edges.pairs_of("worker", records.index[records.duplicated(keep=False)].to_numpy())[1].code


def _rating_sums(block: Block, requester: np.ndarray) -> tuple[np.ndarray, ...]:
    grades = grade(block.approved, block.decided)
    total, squares = block.sum(grades), block.sum(grades**2)
    sums = block.sum(requester[block.other]), block.sum(block.first_time.astype(np.float32))
    return block.degree, *sums, total, squares, squares * block.degree > total**2
