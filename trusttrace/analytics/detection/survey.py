"""The closed groups of every scale, each with what outsiders say of it, as tables for the verdict rules."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.detection.groups import NONE, Groups, Platform, Scale, around, closed_groups
from trusttrace.analytics.detection.kin import kin_of
from trusttrace.analytics.detection.outsiders import Judgement, judge, observed_shift
from trusttrace.analytics.detection.verdicts import is_unvouched
from trusttrace.analytics.kernels.edges import marked


class Survey:
    """A worker can be in a group at each scale, so it can have several rows of `members`, the finest first.

    `groups` has workers, insiders, closedness, approval, shift, and the columns of a `Judgement` and of `Kin`.
    `members` has worker, group, share (of its decisions that are insiders' approvals), own_evidence,
    own_approvers and fringe: a group's core is tested apart, and the group's other members are that core's fringe.
    `insiders` has requester, group and own_account.
    """

    def __init__(self, platform: Platform, accused: np.ndarray) -> None:
        """`accused` marks the requesters whom a person has labelled spam or grey."""
        self.platform, self._silenced = platform, accused
        scales = list(closed_groups(platform)) or [
            around(platform, np.full(platform.approvals.shape[1], NONE))
        ]
        self._tabulate(scales)
        # Anyone can open accounts, so those of a group that nobody vouches for can't accuse another.
        self._silenced = accused | self.insiders_of(is_unvouched(self.groups), own_accounts=True)
        self._tabulate(scales)

    def insiders_of(self, groups: np.ndarray, own_accounts: bool = False) -> np.ndarray:
        """A mask of the requesters inside the marked groups."""
        chosen = groups[self.insiders["group"]] & (
            self.insiders["own_account"].to_numpy() | (not own_accounts)
        )
        return marked(self.insiders["requester"][chosen], len(self._silenced))

    def findings(self) -> pd.DataFrame:
        """`members`, with each one's group beside it."""
        return self.members.join(self.groups, on="group")

    def _tabulate(self, scales: Sequence[Scale]) -> None:
        tables: dict[str, list[pd.DataFrame]] = {"groups": [], "members": [], "insiders": []}
        for scale in scales:
            judgements = [judge(groups, self._silenced) for groups in scale]
            members = _members(scale.groups, judgements[0])
            for groups, judgement in zip(scale, judgements, strict=True):
                first = sum(map(len, tables["groups"]))
                fringe = groups.group[members["worker"]] == NONE
                rows = members.assign(group=members["group"] + first, fringe=fringe)
                tables["members"].append(rows[groups.closedness[members["group"]] > 0])
                tables["insiders"].append(_insiders(groups, first))
                tables["groups"].append(_groups(groups, judgement))
        self.groups, self.members, self.insiders = (
            pd.concat(parts, ignore_index=True) for parts in tables.values()
        )


def _members(groups: Groups, judgement: Judgement) -> pd.DataFrame:
    member = np.flatnonzero(groups.group != NONE)
    share = groups.inside_approvals[member] / groups.platform.tallies["worker"].decided[member]
    return pd.DataFrame(
        {
            "worker": member,
            "group": groups.group[member],
            "share": share,
            "own_evidence": judgement.own_evidence[member],
            "own_approvers": judgement.own_approvers[member],
        }
    )


def _insiders(groups: Groups, first: int) -> pd.DataFrame:
    ties = {
        "requester": groups.tie_requester,
        "group": first + groups.tie_group,
        "own_account": groups.own_account,
    }
    return pd.DataFrame({name: column[groups.insider] for name, column in ties.items()})


def _groups(groups: Groups, judgement: Judgement) -> pd.DataFrame:
    columns = {
        "workers": groups.of_members(np.ones(len(groups.group))),
        "insiders": groups.by_group(groups.insider),
        "closedness": groups.closedness,
        "approval": ratio(groups.by_group(groups.tie_favourable), groups.by_group(groups.tie_decided)),
        "shift": observed_shift(judgement.rejected, judgement.usual),
        **kin_of(groups, judgement)._asdict(),
    }
    return pd.DataFrame(
        columns
        | {name: values for name, values in judgement._asdict().items() if not name.startswith("own_")}
    )
