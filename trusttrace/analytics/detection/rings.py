"""Rings: suspects grouped by who approves whom.

Every group joins the neighbour that it is most tied to, round after round, for as long as a fair share of its
ties lead outside. So a long, thin ring stays whole, and a few stray approvals don't join two rings.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from trusttrace.analytics.network.bipartite import Network
from trusttrace.options.evidence import RARE

LOOSE = 0.12
"""A group with a smaller share of its ties outside is complete."""
BRIBED_TIE = 0.3
"""A bribed requester also approves honest work, and may serve several rings. A shill's tie counts 1."""
IDENTIFIER_TIE = 3.0
FEWEST_RATERS = 3


class Suspects(NamedTuple):
    """Masks over workers, and over requesters."""

    spam: np.ndarray
    grey: np.ndarray
    shills: np.ndarray
    bribed: np.ndarray


class Rings(NamedTuple):
    worker: np.ndarray  # each worker's ring, or -1. A grey worker's is the ring that approves it most
    requester: np.ndarray
    table: pd.DataFrame  # by ring: workers, shills, bribed, approvals, pay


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
        choice = _strongest(one[joining], other[joining], weights[joining] / np.sqrt(volume[other[joining]]))
        joins = sparse.coo_array((np.ones(len(choice)), (choice.index, choice)), shape=(nodes, nodes))
        group = connected_components(joins, directed=False)[1][group]


def _strongest(node: np.ndarray, option: np.ndarray, weight: np.ndarray) -> pd.Series:
    """For each node that has any, the option with the most summed weight."""
    ties = pd.DataFrame({"node": node, "option": option, "weight": weight})
    summed = ties.groupby(["node", "option"], as_index=False).sum().sort_values("weight", kind="stable")
    return summed.drop_duplicates("node", keep="last").set_index("node")["option"]


def _identifier_ties(network: Network, identifiers: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Each holder of a rare identifier, with workers numbered first, and the identifier's number."""
    number = identifiers.groupby(["kind", "hash"]).ngroup().to_numpy()
    worker = (identifiers["role"] == "worker").to_numpy()
    ids = identifiers["id"]
    place = np.where(worker, network.workers.get_indexer(ids), network.requesters.get_indexer(ids))
    rare = (place >= 0) & (np.bincount(number)[number] <= RARE)
    return (place + ~worker * len(network.workers))[rare], number[rare]


def find_rings(network: Network, suspects: Suspects, identifiers: pd.DataFrame | None = None) -> Rings:
    """`network` needs only the pairs of the suspected workers."""
    workers, accounts = len(network.workers), len(network.workers) + len(network.requesters)
    accomplice = suspects.shills | suspects.bribed
    bought = network.trusted & accomplice[network.requester]
    core = bought & suspects.spam[network.worker]
    first, second = network.worker[core], network.requester[core] + workers
    weight = np.where(suspects.shills[network.requester[core]], 1, BRIBED_TIE)
    tied = np.bincount(np.append(first, second), minlength=accounts) > 0
    if identifiers is not None and len(identifiers):
        holder, number = _identifier_ties(network, identifiers)
        first, second = (
            np.append(first, holder[tied[holder]]),
            np.append(second, accounts + number[tied[holder]]),
        )
        weight = np.append(weight, np.full(len(first) - len(weight), IDENTIFIER_TIE))
    nodes, ends = np.unique(np.append(first, second), return_inverse=True)
    group = tied_together(ends[: len(first)], ends[len(first) :], weight, len(nodes))
    ring = np.full(accounts, -1)
    ring[tied], found = pd.factorize(group[nodes < accounts])
    worker, requester = ring[:workers], ring[workers:]

    inside = core & (worker[network.worker] == requester[network.requester])
    table = pd.DataFrame(
        {
            "workers": np.bincount(worker[worker >= 0], minlength=len(found)),
            "shills": np.bincount(requester[(requester >= 0) & suspects.shills], minlength=len(found)),
            "bribed": np.bincount(requester[(requester >= 0) & suspects.bribed], minlength=len(found)),
            "approvals": np.bincount(worker[network.worker[inside]], network.favourable[inside], len(found)),
            "pay": np.bincount(worker[network.worker[inside]], network.pay[inside], len(found)).round(2),
        }
    )
    fringe = bought & suspects.grey[network.worker] & (requester[network.requester] >= 0)
    nearest = _strongest(
        network.worker[fringe], requester[network.requester[fringe]], network.favourable[fringe]
    )
    worker[nearest.index] = nearest
    return Rings(worker, requester, table.assign(approvals=table["approvals"].round().astype(int)))


def rater_rings(
    first: np.ndarray, second: np.ndarray, similarity: np.ndarray, suspect: np.ndarray
) -> np.ndarray:
    """Each requester's ring, or -1, from the ties between suspects who are alike. No worker need be suspect."""
    tied = suspect[first] & suspect[second]
    nodes, ends = np.unique(np.append(first[tied], second[tied]), return_inverse=True)
    group = tied_together(ends[: tied.sum()], ends[tied.sum() :], similarity[tied].astype(float), len(nodes))
    large = np.bincount(group)[group] >= FEWEST_RATERS
    ring = np.full(len(suspect), -1)
    ring[nodes[large]] = pd.factorize(group[large])[0]
    return ring
