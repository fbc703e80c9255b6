"""Grouping accounts by weighted ties.

Every group joins the neighbour that it is most tied to, round after round, for as long as a fair share of its
ties lead outside. So a long, thin ring stays whole, and a few stray approvals don't join two rings.
"""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

LOOSE = 0.12
"""A group with a smaller share of its ties outside is complete."""


def tied_together(first: np.ndarray, second: np.ndarray, weight: np.ndarray, nodes: int) -> np.ndarray:
    """Each node's group, given the two ends and the weight of every tie."""
    group = np.arange(nodes)
    while True:
        one, other = np.append(group[first], group[second]), np.append(group[second], group[first])
        weights, outside = np.tile(weight, 2), one != other
        volume = np.bincount(one, weights, nodes)
        loose = np.bincount(one, weights * outside, nodes) > LOOSE * volume
        if not loose.any():
            return group
        joining = outside & loose[one]
        choice = strongest(one[joining], other[joining], weights[joining] / np.sqrt(volume[other[joining]]))
        joins = sparse.coo_array((np.ones(len(choice)), (choice.index, choice)), shape=(nodes, nodes))
        group = connected_components(joins, directed=False)[1][group]


def strongest(node: np.ndarray, option: np.ndarray, weight: np.ndarray) -> pd.Series:
    """For each node that has any, the option with the most summed weight."""
    ties = pd.DataFrame({"node": node, "option": option, "weight": weight})
    summed = ties.groupby(["node", "option"], as_index=False).sum().sort_values("weight", kind="stable")
    return summed.drop_duplicates("node", keep="last").set_index("node")["option"]
