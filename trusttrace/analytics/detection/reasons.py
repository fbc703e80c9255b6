"""Each account's verdict with its reason: the policy's verdicts, on top of those by the record."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from trusttrace.analytics.detection.detect import Detection
from trusttrace.analytics.detection.findings import Scene, Support
from trusttrace.analytics.detection.policy import LIKELY
from trusttrace.analytics.detection.rulings import Rulings, sentences
from trusttrace.analytics.kernels.decisions import account_of
from trusttrace.analytics.kernels.edges import Edges
from trusttrace.analytics.network.bipartite import ROLES, opposite
from trusttrace.options import Role


def rule_suspects(rulings: Rulings, role: Role, scene: Scene, detection: Detection) -> None:
    """Each gets a sentence for every finding that bears on its verdict."""
    judged = detection.judged[role]
    unsettled = judged.doubted & ~(judged.spam | judged.grey)
    for verdict, where in (("unknown", unsettled), ("grey", judged.grey), ("spam", judged.spam)):
        rulings.rule(where, verdict)
    for each in (each for each in detection.weighed if each.findings.role == role):
        account, shown = each.said["account"], each.said["supports"].to_numpy() > Support.DOUBT
        if len(rows := each.said[unsettled[account] | shown & (judged.grey | judged.spam)[account]]):
            rulings.add_each(rows["account"].to_numpy(), sentences(len(rows), each.findings.sentence(rows)))
    if role == "worker":
        gained, approvals = detection.gained, scene.platform.tallies[role].favourable
        gain = "Approvals that look arranged are ", gained, " of its ", approvals
        rulings.add(judged.grey & (gained > 0), *gain, ", which does not show that it arranged them.")
        _add_attacks(rulings, detection)
    rulings.add(unsettled, "The evidence does not settle whether its dealings are independent.")


def grounds(role: Role, detection: Detection) -> pd.api.extensions.ExtensionArray:
    """For each suspect, the kinds of the findings that can be shown, parted by commas."""
    judged, kinds = detection.judged[role], dict[int, set[str]]()
    for each in (each for each in detection.weighed if each.findings.role == role):
        shown = each.said.loc[each.said["supports"] > Support.DOUBT, "account"]
        for account in shown[(judged.grey | judged.spam)[shown]].tolist():
            kinds.setdefault(account, set()).add(each.findings.kind)
    joined = pd.Series({account: ",".join(sorted(own)) for account, own in kinds.items()}, dtype="str")
    return joined.reindex(range(len(judged.spam))).array


def _add_attacks(rulings: Rulings, detection: Detection) -> None:
    attacked, attacks = detection.attacked, detection.attacks
    disputed = np.bincount(account_of(detection.disputed["pair"], "worker"), minlength=len(attacks))
    shown = attacks - disputed
    rulings.add(
        attacked & (shown > 0),
        "The low ratings of ",
        (shown, "requester"),
        " look arranged, and are left out.",
    )
    rulings.add(
        attacked & (disputed > 0), "A surge of low ratings by ", (disputed, "requester"),
        " may be an attack or an outcry, and counts unless a person confirms an attack.",
    )  # fmt: skip


def rule_cleared_by_answers(rulings: Rulings, ids: pd.Index, findings: pd.DataFrame) -> None:
    """Where the network says too little, sound answers clear a worker."""
    found = findings.reindex(ids)
    reason = found["reason"].fillna("").to_numpy(object)
    is_sound = (found["probability"] < LIKELY).to_numpy(bool, na_value=False)
    rulings.rule((rulings.verdicts() == "unknown") & is_sound, "honest", reason)


def add_other_role(rulings: dict[Role, Rulings], edges: Edges, labels: Mapping[Role, pd.Series]) -> None:
    """One person is both worker and requester, so each role's reason says what counts against the other."""
    verdicts = {role: pd.Series(rulings[role].verdicts(), edges.ids(role)) for role in ROLES}
    for role in ROLES:
        side = opposite(role)
        verdicts[side].update(labels.get(side, pd.Series(dtype="str")))
        for verdict in ("spam", "grey", "distrusted"):
            theirs = verdicts[side].index[verdicts[side] == verdict]
            rulings[role].add(edges.ids(role).isin(theirs), f"As a {side} it is {verdict}.")
