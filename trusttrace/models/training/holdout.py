"""Setting labels aside to test a model on. Ring mates stay together, or the test would only show that it knows them."""

import numpy as np

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.detection.identities import GREY, HONEST, SPAM
from trusttrace.analytics.detection.ties import strongest, tied_together
from trusttrace.analytics.kernels.edges import Edges


def ring_mates(edges: Edges, labels: np.ndarray, suspected: np.ndarray | bool = False) -> np.ndarray:
    """A group for each worker. Labelled colluders with accomplices in common share one, detected or not.

    An accomplice is a requester who is `suspected`, or who trusts more labelled colluders than honest workers.
    """
    colluding = labels >= GREY
    kinds = np.column_stack([colluding, labels == HONEST, np.ones(len(labels))])
    bad, good, trusted = edges.sum("requester", "trusted", kinds).T
    accomplices = suspected | ((bad >= 2) & (bad > good) & (ratio(bad, trusted) >= 0.1))
    # A grey worker's honest requesters may be another ring's bribed ones, so it joins no rings together.
    near, workers = edges.around(colluding), len(labels)
    bought = near.trusted & accomplices[near.requester]
    core, grey = bought & (labels[near.worker] == SPAM), bought & (labels[near.worker] == GREY)
    group = tied_together(
        near.worker[core], workers + near.requester[core], np.ones(core.sum()), workers + len(bad)
    )
    grey &= np.isin(near.requester, near.requester[core])
    nearest = strongest(near.worker[grey], group[workers + near.requester[grey]], near.favourable[grey])
    group[nearest.index] = nearest
    return group[:workers]


def held_out_groups(identity: np.ndarray, group: np.ndarray, share: float, seed: int) -> np.ndarray:
    """A mask of about `share` of each identity, in whole groups. No more than half of any is held out.

    >>> identity, group = np.repeat([HONEST, SPAM], 4), np.array([0, 1, 2, 3, 4, 4, 5, 5])
    >>> np.bincount(identity[held_out_groups(identity, group, 0.25, seed=0)]).tolist()
    [1, 0, 2]
    """
    _, group = np.unique(group, return_inverse=True)
    members = np.zeros((group.max() + 1, SPAM + 1), int)
    np.add.at(members, (group, identity), 1)
    worst = SPAM - (members[:, ::-1] > 0).argmax(axis=1)
    everyone, held, chosen = members.sum(axis=0), np.zeros(SPAM + 1, int), np.zeros(len(members), bool)
    order = np.random.default_rng(seed).permutation(len(members))
    for kind in (SPAM, GREY, HONEST):
        for each in order[worst[order] == kind]:
            if held[kind] >= share * everyone[kind]:
                break
            if held[kind] + members[each, kind] <= everyone[kind] / 2:
                held, chosen[each] = held + members[each], True
    return chosen[group]
