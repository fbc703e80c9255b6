"""Plants rings in any network, and keeps the truth.

A planted pair copies its ratings, counts, pay and times from a real pair of the same sign, and planted
ids are random, so only a ring's place in the network gives it away, and its timing if it has a schedule.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from trusttrace.analytics.detection.identities import GREY, HONEST, SPAM
from trusttrace.analytics.network.bipartite import Network
from trusttrace.models.simulation.attacks import Farm, Ring, draw, spread
from trusttrace.models.simulation.pairs import SUMS, counted_pairs, fresh_ids, network_of, pairs_of
from trusttrace.models.simulation.timing import scheduled

JUDGED = 5
"""Accuracy is judged on workers with at least this many requesters."""


@dataclass(frozen=True, eq=False)
class World:
    """A network and the truth about each node.

    Columns: `identity`, `ring` (-1 for none), `planted`, `targeted` (approved or rejected by a ring unasked)
    and `throwaway` (made only so that a shill looks busy).
    """

    network: Network
    workers: pd.DataFrame
    requesters: pd.DataFrame

    @property
    def arranged(self) -> np.ndarray:
        """A mask of the network's pairs."""
        requester, worker = self.network.requester, self.network.worker
        ring = self.requesters["ring"].to_numpy()[requester]
        is_shill = self.requesters["identity"].to_numpy()[requester] == SPAM
        return is_shill | (ring >= 0) & (ring == self.workers["ring"].to_numpy()[worker])


def requester_counts(network: Network) -> np.ndarray:
    return np.bincount(network.worker, minlength=len(network.workers))


def plan(
    network: Network, families: Sequence[str], share: float, rng: np.random.Generator, mixed: float = 0.0
) -> list[Ring]:
    """Rings whose workers number about `share` of the judged workers. `mixed` of them mix families."""
    judged = int((requester_counts(network) >= JUDGED).sum())
    left = max(round(share * judged), 4) if share else 0
    rings = []
    while left > 0:
        ring = draw(rng.choice(families, rng.integers(2, 5) if rng.random() < mixed else 1).tolist(), rng)
        rings.append(replace(ring, workers=min(ring.workers, max(2 * left, 12), max(judged // 2, 4))))
        left -= rings[-1].workers
    return rings


def plant(network: Network, rings: Sequence[Ring | Farm], rng: np.random.Generator) -> World:
    """A copy of the network with these rings in it."""
    planter = _Planter(network, rng)
    for number, ring in enumerate(rings):
        if isinstance(ring, Ring):
            planter.add(number, ring)
        else:
            planter.add_farm(number, ring)
    return planter.world(rings)


class _Role:
    """One side of the network while it grows."""

    def __init__(self, ids: pd.Index, ends: np.ndarray, rng: np.random.Generator) -> None:
        self.ids, self.rng, self.count = ids, rng, len(ids)
        self.degree = np.bincount(ends, minlength=len(ids))
        self.free = self.degree > 0
        self.marks: list[tuple[np.ndarray, int, int]] = []
        self.targeted = np.zeros(len(ids), bool)
        self.throwaways: list[int] = []

    def create(self, count: int, ring: int) -> np.ndarray:
        nodes = np.arange(self.count, self.count + count)
        self.count += count
        self.marks.append((nodes, SPAM, ring))
        return nodes

    def recruit(self, count: int, eligible: np.ndarray, power: float, identity: int, ring: int) -> np.ndarray:
        """Distinct real nodes that no ring has yet. Most of the network always stays honest."""
        pool = np.flatnonzero(self.free & eligible)
        keys = self.rng.exponential(size=len(pool)) / self.degree[pool].astype(float) ** power
        nodes = pool[np.argsort(keys)[: min(count, len(pool) // 4)]]
        self.free[nodes] = False
        self.marks.append((nodes, identity, ring))
        return nodes

    def bystanders(self, count: int, power: float) -> np.ndarray:
        weight = self.free * np.maximum(self.degree, 1.0) ** power
        return self.rng.choice(len(weight), count, p=weight / weight.sum())

    def truth(self) -> pd.DataFrame:
        identity, ring = np.full(self.count, HONEST), np.full(self.count, -1)
        for nodes, marked, number in self.marks:
            identity[nodes], ring[nodes] = marked, number
        new = self.count - len(self.ids)
        columns = {
            "identity": identity,
            "ring": ring,
            "planted": np.arange(self.count) >= len(self.ids),
            "throwaway": np.isin(np.arange(self.count), self.throwaways),
            "targeted": np.pad(self.targeted, (0, new)),
        }
        return pd.DataFrame(columns, self.ids.append(fresh_ids(new, self.rng)))


class _Planter:
    def __init__(self, network: Network, rng: np.random.Generator) -> None:
        self.network, self.rng = network, rng
        self.requesters = _Role(network.requesters, network.requester, rng)
        self.workers = _Role(network.workers, network.worker, rng)
        approvals = np.bincount(network.worker, network.trusted, len(network.workers))
        self.in_good_standing = approvals >= 0.75 * self.workers.degree
        self.repeats = network.decided.mean() > 1.5
        self.links: list[np.ndarray] = []
        self.glowing = False

    def link(self, requester: np.ndarray, worker: np.ndarray | int, approve: bool, times: int = 0) -> None:
        """Add pairs, each with `times` transactions, or else with those of a real pair."""
        links = np.empty((5, len(requester)), int)
        links[0], links[1], links[2:] = requester, worker, [[approve], [times], [approve and self.glowing]]
        self.links.append(links)

    def add(self, number: int, ring: Ring) -> None:
        rng, degree, self.glowing = self.rng, self.workers.degree, ring.glowing
        real = degree[degree >= min(ring.fewest_requesters, degree.max())]
        degrees = rng.choice(real, ring.workers)
        if ring.requesters_each:
            degrees[:] = ring.requesters_each
        # A ring needs enough accomplices to give its ordinary workers their records.
        usual = np.quantile(degrees, 0.7) / ring.cell
        shill_count = max(ring.shills * ring.workers, usual * (1 - ring.attack_edges), 1)
        shills = self.requesters.create(ring.patrons or round(shill_count), number)
        bribed_count = np.ceil(max(ring.bribed * ring.workers, usual * ring.attack_edges))
        active = self.requesters.degree >= rng.choice([1, 3, 5])
        bribed = self.requesters.recruit(int(bribed_count), active, ring.bribed_activity, GREY, number)
        short = degree < JUDGED
        old = self.workers.recruit(round(ring.taken_over * ring.workers), short, 0.5, SPAM, number)
        workers = np.concatenate([old, self.workers.create(ring.workers - len(old), number)])
        degrees[: len(old)] = np.maximum(degrees[: len(old)] - degree[old], 2 * degree[old])

        inside = self._build_records(number, ring, workers, degrees, shills, bribed)
        if ring.fake_activity:
            inside += self._fake_activity(number, ring, workers, shills)
        self._involve_real_workers(number, ring, shills, bribed, max(inside // ring.workers, 2))
        for amount, approve in ((ring.praise, True), (ring.smear, False)):
            targets = self.workers.bystanders(round(amount * inside), ring.target_activity)
            self.workers.targeted[targets] = True
            self.link(rng.choice(shills, len(targets)), targets, approve)

    def add_farm(self, number: int, farm: Farm) -> None:
        rng, real, self.glowing = self.rng, self.requesters.degree > 0, True
        clients = self.workers.recruit(
            farm.clients, self.workers.degree >= 2, rng.uniform(0, 1), GREY, number
        )
        raters = (
            self.requesters.recruit(farm.raters, real, 0, GREY, number)
            if farm.recruited
            else self.requesters.create(farm.raters, number)
        )
        rater, client = np.nonzero(rng.random((len(raters), len(clients))) < farm.each)
        self.link(raters[rater], clients[client], True, 1)
        self.glowing = False
        cover = rng.integers(len(self.network.worker), size=round(farm.cover * len(rater)))
        for approve in (True, False):
            workers = self.network.worker[cover[self.network.trusted[cover] == approve]]
            self.link(rng.choice(raters, len(workers)), workers, approve)

    def _build_records(
        self,
        number: int,
        ring: Ring,
        workers: np.ndarray,
        degrees: np.ndarray,
        shills: np.ndarray,
        bribed: np.ndarray,
    ) -> int:
        """Give each spam worker its requesters, and return how many approvals came from shills."""
        rng = self.rng
        activity = rng.lognormal(0, ring.skew, len(shills))
        honest = self.requesters.bystanders(int(degrees.sum()) + 1, ring.victim_activity)
        padded = ring.patrons > 0 or (ring.padding and self.repeats)
        exposure = rng.uniform(0.2, 0.6)
        inside = 0
        for worker, degree in zip(workers, degrees, strict=True):
            place, approval = rng.random(), rng.uniform(*ring.approval)
            failing = exposure if padded else 1 - approval
            bought = self._near(bribed, np.ones(len(bribed)), place, ring.cell)
            bought = bought[: self._rounded(degree * min(ring.attack_edges, 1 - failing))]
            wanted = max(degree - len(bought) - self._rounded(degree * failing), int(not len(bought)))
            fooled = rng.binomial(max(wanted - 1, 0), ring.fooled)
            reach = self._near(shills, activity, place, ring.cell)
            own, spare = reach[: wanted - fooled], reach[wanted - fooled :]
            if puppets := rng.binomial(wanted - fooled, ring.puppets):
                own = np.append(own[: wanted - fooled - puppets], self.requesters.create(puppets, number))
            approvals = len(own) + len(bought) + fooled
            rejections = self._rounded(approvals * failing / (1 - failing))
            if ring.patrons:
                rejections = max(rejections, min(degree, 8) - approvals)
            staged = spare[: rng.binomial(rejections, ring.staged)]
            tries = int(rng.integers(1, 4)) if padded else 0
            times = int(np.ceil(tries * max(rejections, 1) * approval / max(1 - approval, 0.02) / approvals))
            times, tries = times or ring.repeats, tries or ring.repeats
            self.link(np.concatenate([own, bought]), worker, True, times)
            self.link(rng.choice(honest, fooled), worker, True, tries)
            self.link(
                np.concatenate([staged, rng.choice(honest, rejections - len(staged))]), worker, False, tries
            )
            inside += len(own)
        return inside

    def _near(self, pool: np.ndarray, activity: np.ndarray, place: float, cell: float) -> np.ndarray:
        """The accomplices within a worker's cell, in a random order that favours the active."""
        window = (int(place * len(pool)) + np.arange(np.ceil(cell * len(pool)), dtype=int)) % max(
            len(pool), 1
        )
        return pool[window[np.argsort(self.rng.exponential(size=len(window)) / activity[window])]]

    def _rounded(self, amount: float) -> int:
        return int(amount + self.rng.random())

    def _fake_activity(self, number: int, ring: Ring, workers: np.ndarray, shills: np.ndarray) -> int:
        """Make some shills the network's busiest requesters, on throwaway workers or on real ones."""
        rng = self.rng
        busy = shills[: rng.integers(3, 40)]
        activity = int(ring.fake_activity * np.sort(self.requesters.degree)[-10:].mean()) + 1
        on_real = rng.random() < 0.3
        crowd = 0 if on_real else round(activity * max(len(busy) / rng.uniform(1, 4), 1))
        throwaways = self.workers.create(crowd, number)
        self.workers.throwaways += throwaways.tolist()
        for shill in busy:
            if on_real:
                targets = self.workers.bystanders(activity, ring.target_activity)
                self.workers.targeted[targets] = True
            else:
                targets = rng.choice(throwaways, activity, replace=False)
            self.link(np.full(activity, shill), targets, True)
        return 0 if on_real else min(activity * len(busy), 10 * len(workers))

    def _involve_real_workers(
        self, number: int, ring: Ring, shills: np.ndarray, bribed: np.ndarray, usual: int
    ) -> None:
        """Grey workers take shadow tasks. Framed ones get the same approvals, or rejections, unasked."""
        rng, degree = self.rng, self.workers.degree
        established = self.in_good_standing & (degree >= JUDGED)
        most = spread(rng, 3, max(1.5 * usual, 6))
        accomplices = np.concatenate([shills, bribed]) if rng.random() < 0.3 else shills
        count = round(ring.grey_workers * ring.workers)
        for worker in self.workers.recruit(count, established, rng.uniform(0, 0.5), GREY, number):
            self.link(rng.permutation(accomplices)[: max(round(rng.uniform(0.5, 1) * most), 2)], worker, True)
        for approve in (True, False):
            # Nothing tells a worker framed by approvals from a grey one, so the truth calls both grey.
            count = round(ring.framed * ring.workers / 2)
            framed = self.workers.recruit(
                count, degree >= ring.fewest_framed, 0, GREY if approve else HONEST, -1
            )
            self.workers.targeted[framed] = True
            for worker in framed:
                self.link(rng.permutation(shills)[: round(spread(rng, 3, 3 * usual + 10))], worker, approve)
        # Nor is a poor record, left poor by a few such approvals, the ring's work.
        poor = ~self.in_good_standing & (degree >= JUDGED)
        for worker in self.workers.recruit(round(ring.framed * ring.workers / 4), poor, 0, GREY, -1):
            self.workers.targeted[worker] = True
            self.link(
                rng.permutation(shills)[: round(spread(rng, 2, min(int(degree[worker]), 15)))], worker, True
            )

    def _schedule(self, planted: pd.DataFrame, ring: np.ndarray, plans: Sequence[Ring | Farm]) -> None:
        """Time the approvals that each ring's members get. `ring` has an entry for each planted pair."""
        if np.isnan(self.network.first_time).all():
            return
        span, rng = (
            (np.nanmin(self.network.first_time), np.nanmax(self.network.last_time)),
            self.rng.spawn(1)[0],
        )
        for number, plan in enumerate(plans):
            own = ring == number
            planted.loc[own, ["first_time", "last_time"]] = scheduled(planted[own], plan.schedule, span, rng)
            if isinstance(plan, Ring):
                planted.loc[own, ["seconds", "delay"]] *= [plan.haste, plan.haste ** rng.uniform(0, 3)]

    def world(self, plans: Sequence[Ring | Farm]) -> World:
        network, real = self.network, pairs_of(self.network)
        requester, worker, approve, times, glowing = np.hstack([np.zeros((5, 0), int), *self.links])
        counts = np.maximum(times, 1)
        planted = counted_pairs(requester, worker, approve * counts, counts)
        for sign, kind in ((1, network.direct_trust > max(network.threshold, 0.5)), (0, ~network.trusted)):
            rows = np.flatnonzero((approve == sign) & (times == 0))
            if kind.any():
                planted.iloc[rows, 2:] = real.iloc[self.rng.choice(np.flatnonzero(kind), len(rows)), 2:]
        rows, copied = np.flatnonzero(times > 0), SUMS[-4:]
        planted.loc[rows, copied] = real[copied].to_numpy()[
            self.rng.spawn(1)[0].integers(len(real), size=len(rows))
        ]
        for name in ("approved", "favourable"):
            planted[name] = planted[name].mask(glowing == 1, planted["decided"])
        requesters, workers = self.requesters.truth(), self.workers.truth()
        farms = [number for number, plan in enumerate(plans) if isinstance(plan, Farm)]
        inside = ((workers["identity"] == SPAM) | workers["ring"].isin(farms)).to_numpy()
        idle = ~np.isin(np.arange(len(requesters)), requester[(approve == 1) & inside[worker]])
        requesters.loc[idle & ~requesters["planted"], ["identity", "ring"]] = [HONEST, -1]
        late = (workers["targeted"] & (workers["identity"] == GREY)).to_numpy()[worker] & (worker % 2 == 0)
        planted.loc[late, ["first_time", "last_time"]] = np.fmax.reduce(
            network.last_time
        )  # after their real work
        self._schedule(planted, np.where(approve == 1, workers["ring"].to_numpy()[worker], -1), plans)
        grown = network_of(
            pd.concat([real, planted]), requesters.index, workers.index, network.threshold, network.same_ids
        )
        return World(grown, workers.reindex(grown.workers), requesters.reindex(grown.requesters))
