"""The closed groups of every scale, each with what outsiders say of it, as tables for the verdict rules."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.detection.groups import Groups, Platform, closed_groups
from trusttrace.analytics.detection.outsiders import judge, observed_shift
from trusttrace.analytics.detection.verdicts import is_unvouched
from trusttrace.analytics.kernels.edges import marked


class Survey:
    """A worker can be in a group at each scale, so it can have several rows of `members`, the finest first.

    `groups` has workers, insiders, closedness, approval, shift, and the columns of a `Judgement`.
    `members` has worker, group, share (of its decisions that are insiders' approvals) and own_evidence.
    `insiders` has requester, group and own_account.
    """

    def __init__(self, platform: Platform, accused: np.ndarray) -> None:
        """`accused` marks the requesters whom a person has labelled spam or grey."""
        self.platform, self._silenced = platform, accused
        scales = list(closed_groups(platform)) or [Groups(platform, np.full(platform.approvals.shape[1], -1))]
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

    def _tabulate(self, scales: Sequence[Groups]) -> None:
        firsts = np.cumsum([0, *(groups.count for groups in scales)])
        tables = [
            _tables(groups, self._silenced, first) for groups, first in zip(scales, firsts, strict=False)
        ]
        self.groups, self.members, self.insiders = (
            pd.concat(parts, ignore_index=True) for parts in zip(*tables, strict=True)
        )


def _tables(groups: Groups, silenced: np.ndarray, first: int) -> tuple[pd.DataFrame, ...]:
    """One scale's part of each table, with its groups numbered from `first`."""
    judgement, member, inside = (
        judge(groups, silenced)._asdict(),
        np.flatnonzero(groups.group >= 0),
        groups.insider,
    )
    members = {
        "worker": member,
        "group": first + groups.group[member],
        "share": groups.inside_approvals[member] / groups.platform.tallies["worker"].decided[member],
        "own_evidence": judgement.pop("own_evidence")[member],
    }
    insiders = {
        "requester": groups.tie_requester[inside],
        "group": first + groups.tie_group[inside],
        "own_account": groups.own_account[inside],
    }
    shapes = {
        "workers": groups.of_members(np.ones(len(groups.group))),
        "insiders": groups.by_group(inside),
        "closedness": groups.closedness,
        "approval": ratio(groups.by_group(groups.tie_favourable), groups.by_group(groups.tie_decided)),
        "shift": observed_shift(judgement["rejected"], judgement["usual"]),
    }
    return pd.DataFrame(shapes | judgement), pd.DataFrame(members), pd.DataFrame(insiders)
