"""The closed groups of every scale, each with what outsiders say of it, as tables for the finders."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.detection.groups import NONE, Dealings, Groups, Scale, around, closed_groups
from trusttrace.analytics.detection.identities import HONEST, SPAM, Beliefs
from trusttrace.analytics.detection.kin import kin_of
from trusttrace.analytics.detection.outsiders import Judgement, Own, judge
from trusttrace.analytics.detection.platform import Platform, approves
from trusttrace.analytics.kernels.decisions import Decisions
from trusttrace.analytics.kernels.edges import Edges, marked

CLOSED = 0.6
"""From this closedness, a group's records need the word of outsiders."""
VOUCHED = -1.5
"""The evidence at or below which they have it, if there are two outsiders or more."""


Tables = tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]


@dataclass(frozen=True, eq=False)
class Survey:
    """A worker can be in a group at each scale, so it can have several rows of `members`, the finest first.

    `groups` has workers, insiders, closedness, approval, and the columns of a `Judgement` and of `Kin`.
    `members` has worker, group, the share of its decisions that are insiders' approvals (`inside`, and `share` with
    passers-by discounted), its `links` (the insiders who deal with other members too), the columns of `Own`, and
    fringe: a group's core is tested apart, and the group's other members are that core's fringe.
    `circle` is the evidence against a member and its circle, which for one of a core lies within the core.
    `insiders` has requester, group and own_account.
    """

    platform: Platform
    silenced: np.ndarray  # the requesters who are nobody's outsider
    groups: pd.DataFrame
    members: pd.DataFrame
    insiders: pd.DataFrame

    @classmethod
    def of(cls, edges: Edges, platform: Platform, accused: np.ndarray) -> "Survey":
        """`accused` marks the requesters whom a person has labelled spam or grey."""
        silenced, tables = edges.search(partial(_at_every_scale, platform, accused))
        return cls(platform, silenced, *tables)

    def with_suspects(self, edges: Edges, beliefs: Beliefs) -> "Survey":
        """With a scale of groups around CLnet-6's suspects, as communities can bury a ring among real accounts."""
        suspects = beliefs["worker"][:, SPAM] >= 0.3
        # Bribed requesters would pass for kind outsiders. It takes a belief in that, and more than one favour.
        favours = edges.sum("requester", approves, suspects.astype(float))
        silenced = self.silenced | (beliefs["requester"][:, HONEST] < 0.5) & (favours > 1)
        more = edges.search(partial(_around_suspects, self.platform, suspects, silenced, len(self.groups)))
        return Survey(self.platform, silenced, *_joined([(self.groups, self.members, self.insiders), more]))

    @property
    def unvouched(self) -> np.ndarray:
        """A mask of the groups that are closed, and that outsiders are not shown to treat as they treat anyone."""
        groups = self.groups
        return (
            (groups["closedness"] >= CLOSED) & ((groups["evidence"] > VOUCHED) | (groups["outsiders"] < 2))
        ).to_numpy()

    def tightest(self, *columns: str) -> pd.DataFrame:
        """For every worker, these columns of `findings` for the most closed of its groups, or zeros."""
        rows = self.findings().query("~fringe").sort_values(["closedness", "workers"])
        rows = rows.drop_duplicates("worker", keep="last").set_index("worker")[list(columns)].astype(float)
        return rows.reindex(range(len(self.platform.tallies["worker"].pairs)), fill_value=0)

    def is_insider(self, requester: np.ndarray, group: np.ndarray) -> np.ndarray:
        inside = self.insiders["requester"].to_numpy(np.int64) * len(self.groups) + self.insiders["group"]
        return pd.Index(requester.astype(np.int64) * len(self.groups) + group).isin(inside)

    def insiders_of(self, groups: np.ndarray, own_accounts: bool = False) -> np.ndarray:
        """A mask of the requesters inside the marked groups."""
        chosen = groups[self.insiders["group"]] & (
            self.insiders["own_account"].to_numpy() | (not own_accounts)
        )
        return marked(self.insiders["requester"][chosen], len(self.silenced))

    def findings(self) -> pd.DataFrame:
        """`members`, with each one's group beside it."""
        return self.members.join(self.groups, on="group")


def _at_every_scale(platform: Platform, accused: np.ndarray, pairs: Decisions) -> tuple[np.ndarray, Tables]:
    dealings = Dealings(platform, pairs)
    scales = list(closed_groups(dealings)) or [around(dealings, np.full(dealings.approvals.shape[1], NONE))]
    first = Survey(platform, accused, *_tables(scales, accused))
    # Anyone can open accounts, so those of a group that nobody vouches for can't accuse another.
    silenced = accused | first.insiders_of(first.unvouched, own_accounts=True)
    return silenced, _tables(scales, silenced)


def _around_suspects(
    platform: Platform, suspects: np.ndarray, silenced: np.ndarray, first: int, pairs: Decisions
) -> Tables:
    dealings = Dealings(platform, pairs)
    return _tables([around(dealings, dealings.joined_by_approvers(suspects))], silenced, first)


def _tables(scales: Sequence[Scale], silenced: np.ndarray, first: int = 0) -> Tables:
    """The groups are numbered from `first`."""
    parts = []
    for scale in scales:
        judgements, own = zip(*(judge(groups, silenced) for groups in scale), strict=True)
        members = _members(scale.groups, own[0])
        for groups, judgement, inner in zip(scale, judgements, own, strict=True):
            fringe = groups.group[members["worker"]] == NONE
            circles = [
                (each.near_evidence + each.own_evidence)[members["worker"]] for each in (own[0], inner)
            ]
            rows = members.assign(
                group=members["group"] + first, fringe=fringe, circle=np.where(fringe, *circles)
            )
            parts.append(
                (
                    _groups(groups, judgement),
                    rows[groups.closedness[members["group"]] > 0],
                    _insiders(groups, first),
                )
            )
            first += groups.count
    return _joined(parts)


def _joined(parts: Sequence[Tables]) -> Tables:
    groups, members, insiders = (pd.concat(each, ignore_index=True) for each in zip(*parts, strict=True))
    return groups, members, insiders


def _members(groups: Groups, own: Own) -> pd.DataFrame:
    member, decided = np.flatnonzero(groups.group != NONE), groups.platform.tallies["worker"].decided
    inside = groups.by_worker(groups.favourable * groups.insider[groups.tie_of_pair])
    shares = {"share": ratio(groups.inside_approvals, decided), "inside": ratio(inside, decided)}
    links = groups.by_worker((groups.insider & (groups.tie_pairs > 1))[groups.tie_of_pair])
    columns = {
        "links": links,
        "worker": np.arange(len(decided)),
        "group": groups.group,
        **shares,
        **own._asdict(),
    }
    return pd.DataFrame({name: each[member] for name, each in columns.items()})


def _insiders(groups: Groups, first: int) -> pd.DataFrame:
    ties = {
        "requester": groups.tie_requester,
        "group": first + groups.tie_group,
        "own_account": groups.own_account,
    }
    return pd.DataFrame({name: column[groups.insider] for name, column in ties.items()})


def _groups(groups: Groups, judgement: Judgement) -> pd.DataFrame:
    inside, approved = groups.insider * groups.tie_decided, groups.insider * groups.tie_favourable
    columns = {
        "workers": groups.of_members(np.ones(len(groups.group))),
        "insiders": groups.by_group(groups.insider),
        "closedness": groups.closedness,
        "approval": ratio(groups.by_group(groups.tie_favourable), groups.by_group(groups.tie_decided)),
        "inside_rejected": ratio(groups.by_group(inside - approved), groups.by_group(inside)).clip(0),
        **kin_of(groups, judgement)._asdict(),
    }
    return pd.DataFrame(columns | judgement._asdict())
