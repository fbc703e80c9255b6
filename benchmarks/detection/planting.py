"""Groups that the simulator doesn't make, so that no model has trained on them."""

import numpy as np
import pandas as pd

from trusttrace.analytics.detection.identities import HONEST, SPAM
from trusttrace.models.simulation.pairs import fresh_ids, network_of, pairs_of
from trusttrace.models.simulation.simulator import JUDGED, World, requester_counts

LARGEST_COPY = 40


def _with_group(network, inside, outside, identity, rng):
    """The network and one new group, whose workers are numbered from 0, as are the requesters of `inside`."""
    real = len(network.requesters), len(network.workers)
    inside = inside.assign(requester=inside["requester"] + real[0])
    added = pd.concat([inside, outside]).assign(worker=lambda pairs: pairs["worker"] + real[1])
    ids, truths = [], []
    for old, role in ((network.requesters, "requester"), (network.workers, "worker")):
        ids.append(old.append(fresh_ids(added[role].max() + 1 - len(old), rng)))
        planted = np.arange(len(ids[-1])) >= len(old)
        truth = {"identity": np.where(planted, identity, HONEST), "ring": planted - 1, "planted": planted}
        truths.append(pd.DataFrame(truth, ids[-1]).assign(throwaway=False))
    grown = network_of(pd.concat([pairs_of(network), added]), *ids, network.threshold, network.same_ids)
    return World(grown, truths[1].reindex(grown.workers), truths[0].reindex(grown.requesters))


def honest_team(network, rng):
    """5 to 60 workers of 3 to 15 new requesters. Their outside work is real pairs, drawn at random."""
    pairs, workers, requesters = pairs_of(network), rng.integers(5, 61), rng.integers(3, 16)
    requester, worker = np.nonzero(rng.random((requesters, workers)) < rng.uniform(0.5, 1))
    good = pairs[network.trusted | (rng.random(len(pairs)) < 0.2)]
    inside = good.sample(len(worker), replace=True, random_state=rng)
    outside = pairs.sample(round(len(worker) * rng.uniform(0.02, 0.25)), random_state=rng)
    return _with_group(
        network,
        inside.assign(requester=requester, worker=worker),
        outside.assign(worker=rng.choice(worker, len(outside))),
        HONEST,
        rng,
    )


def copied_ring(network, rng):
    """New accounts that repeat the approvals around a real worker. Real requesters reject an eighth of the work."""
    pairs, degree = pairs_of(network), requester_counts(network)
    approvals = pairs[network.trusted]
    counts = approvals["worker"].value_counts()
    centre = rng.choice(counts.index[(counts >= 2 * JUDGED) & (degree[counts.index] <= 100)])
    near = approvals[approvals["requester"].isin(approvals.loc[approvals["worker"] == centre, "requester"])]
    inside = near[near["worker"].isin(near["worker"].value_counts().index[:LARGEST_COPY])]
    inside = inside.assign(**{role: pd.factorize(inside[role])[0] for role in ("requester", "worker")})
    outside = pairs[~network.trusted].sample(len(inside) // 7, replace=True, random_state=rng)
    outside = outside.assign(
        requester=rng.choice(network.requester, len(outside)),
        worker=rng.choice(inside["worker"], len(outside)),
    )
    return _with_group(network, inside, outside, SPAM, rng)
