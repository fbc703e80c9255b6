"""The verdict rules, with all their thresholds. Each verdict comes with the evidence that decided it.

`spam` needs evidence that can be shown: a closed group made the worker's record, and outsiders reject that group.
`honest` needs independent evidence too. A ring and a team have the same shape, so shape and the model's belief only
say how much evidence it takes:

    chance of spam     = chance that the group is a ring x chance that the worker belongs to it
    log-odds of a ring = prior from the group's shape, its look-alikes and the model's belief + outsiders' evidence

Where nobody has rejected anything, the evidence is that accounts act as one: see `coordinated`.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from trusttrace.analytics.arithmetic import ratio
from trusttrace.analytics.detection.coordination import reasons
from trusttrace.analytics.detection.coordination.findings import Coordination
from trusttrace.analytics.detection.coordination.lockstep import Lockstep
from trusttrace.analytics.detection.coordination.neighbours import CLOSE
from trusttrace.analytics.detection.groups import MEMBER
from trusttrace.analytics.detection.identities import GREY, HONEST, SPAM
from trusttrace.analytics.detection.rings import Suspects
from trusttrace.analytics.detection.rulings import Rulings
from trusttrace.analytics.kernels.edges import Edges
from trusttrace.analytics.network.bipartite import ROLES, opposite
from trusttrace.analytics.trust.credibility import Credibility
from trusttrace.analytics.trust.records import Record
from trusttrace.analytics.trust.tallies import Tally
from trusttrace.options import Role

# Accusing a closed group. Evidence and priors are natural log-odds.
FEWEST_REQUESTERS = 3
"""With fewer there are no others to compare a requester with, so the graph says nothing of collusion."""
PRIOR_IF_BELIEVED = -1.0
"""The prior for a group that the model is sure of. It is below 0, so belief alone is never spam."""
PRIOR_BY_SHAPE, TYPICAL_RING, STEEPNESS = -4.0, 0.9, 16.0
"""Where the model suspects nothing: the prior at this closedness and approval rate, and how it falls with them."""
GOOD_RECORD, POOR_RECORD_STEEPNESS = 0.8, 30.0
"""A ring buys a good record, so the prior falls for a group whose approval rate is under this, insiders and all."""
SELF_CONTAINED = 0.85
"""A group this closed answers for itself: unless its own evidence is against it, no larger group's counts."""
FEWEST_REJECTERS, ONE_REJECTER = 2, 0.7
"""Where most groups of its shape are rings, one rejecter will do, if the evidence is this strong."""
UNPROVEN = 0.25
"""The highest `spam_probability` for which there is no evidence to show."""

# Belonging to it, since a ring's group can sweep in the real workers around its bribed requesters.
BELONGING, BELONGING_IF_BELIEVED = 2.2, 5.2
LOOSER_TIE = 10.0
"""How the log-odds fall as insiders made less of the worker's record than of the group's."""
LESSER_BELIEF = 3.0
"""And as the model suspects it less than the group."""
FRAMED = 4.0
"""And as it takes the worker for a real one, whom the ring may have approved unasked."""
OWN_LIFE, FEW_FELLOWS = 2, 1 / 3
"""A worker whom this many outsiders approve is only grey, if under this share of the accused have any such approval."""
FRINGE = 6.0
"""A core's evidence reaches the rest of its group only where the model believes that they belong."""
MOST_A_MEMBER = 2.0
"""What one member's own record can say for or against its fellows."""

# Vouching for a closed group.
CLOSED = 0.6
"""From this closedness, a group's records count only if outsiders vouch for it."""
BELIEVED = 0.5
FEWEST_OUTSIDERS = 2
CLEARING, CLEARING_IF_BELIEVED = -1.5, -2.3
"""The evidence at or below which they do."""
NORMAL_SHIFT, NORMAL_REJECTED = 0.75, 0.15
"""Nor do they if they reject more than this share of its work, with over about twice their usual odds."""
TOO_KIND_SHIFT, TOO_KIND_MISSING = -2.0, 4.0
"""Nor if they spare it this many rejections that their habits predict, and nearly all: they may have been bought."""
DOUBTED, TIGHT = 0.7, 0.85
"""The belief from which a worker is not called honest, unless it is in a group this closed."""
OWN_RECORD = -5.0
"""A member whose own evidence is this good needs no group's: about three outsiders' approvals."""

# Accomplices, and workers who deal with them.
FEWEST_FAVOURS = 2
"""An accomplice approves this many spam workers, unless the model knows it for a puppet."""
FEWEST_ACCOMPLICES, MANY_ACCOMPLICES, LARGE_PART = 2, 3, 0.3
"""A worker is grey if two of these hold: the model believes it, its accomplices are many, they are a large part."""

# Coordination: lockstep, timing and self-dealing. The strengths of signs are in nats.
TOGETHER = 6.0
"""Synchrony or a joint arrival counts from a Bayes factor of 400."""
UNUSUAL = 2.3
"""A burst, quick work or quick decisions count if at most a tenth of comparable accounts show them."""
MOST_FOR_A_SIGN, PRIOR_BY_TIMING = 4.0, -4.0
"""No sign of timing counts for more, so spam takes two."""
TEAM, LARGEST_TEAM, SOME_REJECTED = 0.75, 20, 0.02
"""A group this closed, of at most so many requesters, is cleared by outsiders who reject this much of other work."""
REPEAT_BUSINESS = 2.0
"""With this many approvals for each partner, requesters who act on the same days are colleagues."""
SELF_DEALING = 0.8
"""The least belief, that a kind of identifier is not shared by chance, on which paying oneself is spam."""
CERTAIN = 0.99
FOR_REVIEW = 0.45
"""The highest `spam_probability` from lockstep alone, a model of raters or a possible frame. None makes anyone spam."""
LIKE_LABELLED = 0.8
"""A rater is grey if the model that `train` fitted is this sure of it."""

# Everyone else.
ENOUGH_PAIRS = 3
ENOUGH_TO_DISTRUST, ENOUGH_TO_CLEAR = 5, 20
"""Decided transactions that will do where there are fewer pairs."""
CREDIBLE = 0.25
"""The least summed credibility on which an approval rate is believed."""
MOSTLY = 0.5


class Coordinated(NamedTuple):
    """What the evidence of coordination says of one role's accounts."""

    spam: np.ndarray
    grey: np.ndarray
    chance: np.ndarray  # of being spam
    lockstep: np.ndarray  # masks of those that each kind of evidence counts against
    self_dealing: np.ndarray
    signs: dict[str, np.ndarray]  # of timing


class Collusion(NamedTuple):
    """What the evidence says of collusion, for every node."""

    worker_chance: np.ndarray  # of being spam
    requester_chance: np.ndarray
    suspects: Suspects  # by the evidence alone
    known: Suspects  # with people's labels in its place
    doubted: np.ndarray  # workers whom only the model suspects
    unvouched_workers: np.ndarray  # in a closed group that outsiders don't vouch for
    unvouched_insiders: np.ndarray  # the requesters inside those groups
    unvouched_requesters: np.ndarray  # those of them that do little else
    partners: dict[Role, np.ndarray]  # each worker's approvers, and the workers that each requester approves
    suspect_partners: dict[Role, np.ndarray]  # the accomplices, and the spam workers, among them
    group: pd.DataFrame  # for each worker: its row of `Survey.findings` that matters most, or zeros
    coordinated: Mapping[Role, Coordinated] = {}  # `known` and the chances include it, and `suspects` doesn't
    like_labelled: np.ndarray | float = 0.0  # each worker's belief, if the model learnt from people's labels


def is_unvouched(groups: pd.DataFrame, belief: np.ndarray | float = 0.0) -> np.ndarray:
    """Which groups are closed, and not shown by outsiders to be treated as anyone is."""
    needed = CLEARING + belief * (CLEARING_IF_BELIEVED - CLEARING)
    normal = (groups["shift"] < NORMAL_SHIFT) | (groups["rejected"] < NORMAL_REJECTED)
    normal &= (groups["shift"] > TOO_KIND_SHIFT) | (groups["votes"] * groups["usual"] < TOO_KIND_MISSING)
    vouched = (groups["evidence"] <= needed) & normal & (groups["outsiders"] >= FEWEST_OUTSIDERS)
    return (((groups["closedness"] >= CLOSED) | (belief >= BELIEVED)) & ~vouched).to_numpy()


def is_unvouched_member(findings: pd.DataFrame, belief: np.ndarray) -> np.ndarray:
    return (
        is_unvouched(findings, belief)
        & (findings["own_evidence"].to_numpy() > OWN_RECORD)
        & ~findings["fringe"].to_numpy()
    )


def is_doubted(group: pd.DataFrame, belief: np.ndarray) -> np.ndarray:
    """Workers whom the model takes for spam, and who are in no tight team that would explain it.

    The outsiders who vouch for a loose group may be its bribed requesters, each too discreet to stand out.
    """
    return (belief >= DOUBTED) & (group["tightest"].to_numpy() < TIGHT)


def spam_chance(findings: pd.DataFrame, beliefs: np.ndarray) -> np.ndarray:
    """For each membership of a group. `beliefs` are the model's, of each one's worker."""
    belief = beliefs[:, SPAM]
    closedness, approval, evidence = (
        findings[name].to_numpy() for name in ("closedness", "approval", "evidence")
    )
    fringe = findings["fringe"].to_numpy()
    of_group = (
        pd.Series(belief).mask(fringe).groupby(findings["group"].to_numpy()).transform("mean").to_numpy()
    )
    by_shape = PRIOR_BY_SHAPE + STEEPNESS * ((closedness + approval) / 2 - TYPICAL_RING)
    prior = by_shape + of_group * (PRIOR_IF_BELIEVED - by_shape)
    kin_rings = findings["kin_rings"].to_numpy()
    prior = np.maximum(prior, logit(np.clip(kin_rings, 1e-9, MOSTLY)))
    prior -= POOR_RECORD_STEEPNESS * np.maximum(GOOD_RECORD - approval, 0)

    belonging = BELONGING + belief * (BELONGING_IF_BELIEVED - BELONGING)
    belonging -= LOOSER_TIE * np.maximum(
        np.minimum(closedness, TYPICAL_RING) - findings["share"].to_numpy(), 0
    )
    belonging -= LESSER_BELIEF * np.maximum(of_group - belief, 0)
    belonging -= FRAMED * beliefs[:, GREY]
    belonging -= FRINGE * fringe * (1 - belief)
    belonging += np.minimum(findings["own_evidence"].to_numpy(), 0)  # its own good record with outsiders

    finest = (
        findings["evidence"]
        .where((closedness >= SELF_CONTAINED) & ~fringe)
        .groupby(findings["worker"])
        .transform("first")
    )
    like_rings = (kin_rings >= MOSTLY) & (evidence >= ONE_REJECTER)
    rejected = findings["rejecters"] >= np.where(like_rings, 1, FEWEST_REJECTERS)
    shown = rejected & (findings["share"] >= MEMBER) & ~(finest <= 0)
    guilt, most = expit(prior + evidence), np.where(shown, 1, UNPROVEN)
    belonging += _against_the_rest(findings, np.minimum(guilt * expit(belonging), most) >= MOSTLY)
    chance = np.minimum(guilt * expit(belonging), most)
    return np.where(_may_be_framed(findings, chance >= MOSTLY), np.minimum(chance, FOR_REVIEW), chance)


def _may_be_framed(findings: pd.DataFrame, accused: np.ndarray) -> np.ndarray:
    """A ring can approve a real worker unasked. That worker has approvals from outsiders, which its members lack.

    >>> ring = pd.DataFrame({"group": 0, "own_approvers": [0, 0, 0, 0, 0, 1, 3]})
    >>> np.flatnonzero(_may_be_framed(ring, accused=np.ones(7, bool)))
    array([6])
    """
    group, approvers = findings["group"].to_numpy(), findings["own_approvers"].to_numpy()
    approved = ratio(np.bincount(group, accused & (approvers > 0)), np.bincount(group, accused))
    return (approvers >= OWN_LIFE) & (approved[group] < FEW_FELLOWS)


def _against_the_rest(findings: pd.DataFrame, convicted: np.ndarray) -> np.ndarray:
    """A coarse group can join a ring to innocent circles. So if outsiders, on the whole, treat its other members as
    they treat anyone, the ring's guilt doesn't pass to those of them whom no outsider has rejected.
    """
    group, own = findings["group"].to_numpy(), findings["own_evidence"].to_numpy()
    in_ring = (
        findings["group"].where(convicted).groupby(findings["worker"]).transform("min").to_numpy() < group
    )
    of_rest = np.bincount(group, ~in_ring * np.clip(own, -MOST_A_MEMBER, MOST_A_MEMBER))[group]
    return np.minimum(of_rest, 0) * (np.bincount(group, in_ring)[group] > 0) * (own <= 0)


def flags(chance: np.ndarray, threshold: float) -> tuple[np.ndarray, np.ndarray]:
    """Who is spam, and who would be at the default threshold. Those are grey, for review."""
    return chance >= threshold, (chance < threshold) & (chance >= MOSTLY)


def accomplice_kinds(
    insider: np.ndarray, own_account: np.ndarray, favours: np.ndarray, beliefs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The shills and the bribed. The masks are of insiders of groups of spam workers, and `favours` counts those."""
    believed = beliefs[:, SPAM] >= BELIEVED
    accomplice = insider & (favours >= np.where(believed, 1, FEWEST_FAVOURS))
    return accomplice & (own_account | believed), accomplice & ~(own_account | believed)


def deals_with_ring(accomplices: np.ndarray, approvers: np.ndarray, beliefs: np.ndarray) -> np.ndarray:
    """From counts of each worker's approvers."""
    signs = [
        1 - beliefs[:, HONEST] >= BELIEVED,
        accomplices >= MANY_ACCOMPLICES,
        accomplices >= LARGE_PART * approvers,
    ]
    return (accomplices >= FEWEST_ACCOMPLICES) & (np.sum(signs, axis=0) >= 2)


class Setting(NamedTuple):
    """What the other evidence says of one role's accounts, as masks."""

    in_team: np.ndarray | bool = False  # in a small closed group that outsiders vouch for
    closed: np.ndarray | bool = False  # in a closed group that they don't
    by_suspects: np.ndarray | bool = False  # a worker mostly approved by suspect raters


def is_team(groups: pd.DataFrame) -> np.ndarray:
    """Where hardly anything is rejected, outsiders' approval vouches for nobody."""
    small = (groups["closedness"] >= TEAM) & (groups["insiders"] <= LARGEST_TEAM)
    return ~is_unvouched(groups) & (small & (groups["usual"] >= SOME_REJECTED)).to_numpy()


def coordinated(found: Coordination, role: Role, setting: Setting, threshold: float) -> Coordinated:
    """Sharing partners is what a team does too, so lockstep alone is never spam. Timing or paying oneself can be."""
    lockstep, signs, dealers = found.lockstep[role], found.timing[role].signs, found.self_dealers[role]
    no_team = ~np.asarray(setting.in_team)
    close = (lockstep.closeness >= CLOSE) & no_team
    in_lockstep = (lockstep.chance >= MOSTLY) & (lockstep.similarity > 0) & no_team
    if role == "worker":  # it doesn't choose who rates it
        in_lockstep &= close & setting.by_suspects

    shows = {
        name: sign.strength >= (TOGETHER if name in ("synchrony", "arrival") else UNUSUAL)
        for name, sign in signs.items()
    }
    scripted, doubtful = (mask & no_team for mask in _by_timing(role, shows, lockstep, setting.closed))
    strength = sum(np.minimum(signs[name].strength, MOST_FOR_A_SIGN) * shows[name] for name in signs)
    by_timing = expit(PRIOR_BY_TIMING + strength)

    self_dealing = dealers.belief >= SELF_DEALING
    own_account = self_dealing & ((role == "worker") | (dealers.share >= MOSTLY))
    proven = np.maximum(by_timing * scripted, np.minimum(dealers.belief, CERTAIN) * own_account)
    spam, nearly = flags(proven, threshold)
    grey = ~spam & (nearly | in_lockstep | doubtful | self_dealing)

    # Squared, so that the everyday overlap of honest accounts adds next to nothing.
    unproven = np.maximum.reduce([lockstep.chance**2, dealers.belief**2, by_timing * doubtful])
    unproven *= np.where(grey, FOR_REVIEW, UNPROVEN)
    if role == "requester":
        unproven = np.maximum(unproven, np.minimum(found.throwaway, UNPROVEN))
    else:  # good work clears a worker, though not those who praise it
        unproven *= no_team | grey
    return Coordinated(spam, grey, np.maximum(proven, unproven), in_lockstep | close, self_dealing, shows)


def _by_timing(
    role: Role, shows: dict[str, np.ndarray], lockstep: Lockstep, closed: np.ndarray | bool
) -> tuple[np.ndarray, np.ndarray]:
    """Who follows a script, and who may. A burst and a joint arrival are also what a team's first day looks like."""
    close, sudden = lockstep.closeness >= CLOSE, shows["burst"] | shows["arrival"]
    scripted = close & closed & shows["quick_work"] & (sudden | shows["synchrony"])
    doubtful = close & ((shows["burst"] & shows["arrival"]) | (sudden & shows["quick_decisions"]))
    if role == "worker":  # workers are rated on the same days merely for being on offer together
        return scripted, doubtful & closed
    in_step = shows["synchrony"] & (lockstep.repeats < REPEAT_BUSINESS)
    return scripted | (in_step & shows["arrival"] & close & (lockstep.log_odds > 0)), doubtful | in_step


def rule_coordinated(rulings: Rulings, role: Role, found: Coordination, judged: Coordinated) -> None:
    """Raise the verdicts that this evidence raises, and give each suspect a sentence for each kind of it."""
    before = rulings.verdicts()
    rulings.rule(judged.grey & ~before.isin(["spam", "grey"]), "grey")
    rulings.rule(judged.spam & (before != "spam"), "spam")
    suspect = rulings.verdicts().isin(["spam", "grey"])
    for where, parts in (
        *reasons.of_self_dealing(found, role, suspect & judged.self_dealing),
        *reasons.of_lockstep(found, role, suspect & judged.lockstep),
        *reasons.of_timing(found, role, suspect, judged.signs),
    ):
        rulings.add(where, *parts)


def rule_workers(tally: Tally, record: Record, collusion: Collusion) -> Rulings:
    rulings = Rulings(len(tally.pairs), "unknown", "None of its work has been approved or rejected yet.")
    rule_by_record(rulings, tally, record)

    group = {name: column.to_numpy() for name, column in collusion.group.items()}
    circle = (
        "A closed group of ", (group["workers"], "worker"), " and ", (group["insiders"], "requester"),
        " made ", 100 * group["share"], "% of its record",
    )  # fmt: skip
    outside = (
        " Outsiders (", group["outsiders"], ") reject ", 100 * group["rejected"], "% of that group's work, against ",
        100 * group["usual"], "% of other work",
    )  # fmt: skip
    unvouched, judged = collusion.unvouched_workers, group["outsiders"] > 0
    rulings.rule(unvouched, "unknown", *circle, ", and no outsider has judged that group.")
    rulings.rule(unvouched & judged, "unknown", *circle, ".", *outside, ", which settles nothing.")
    like_a_ring = (
        "Its place in the network is like that of a ring's workers, and the evidence doesn't settle it."
    )
    rulings.rule(collusion.doubted & (rulings.verdicts() == "honest"), "unknown", like_a_ring)
    vouched = (rulings.verdicts() == "honest") & is_team(collusion.group)
    rulings.add(vouched, "It is in a closed group, which outsiders treat as they treat others.")

    count = (
        "A ring's accomplices are ",
        collusion.suspect_partners["worker"],
        " of the ",
        (collusion.partners["worker"], "requester"),
        " who approve it",
    )
    rulings.rule(
        collusion.suspects.grey, "grey", *count, ", but that does not show that they made its record."
    )
    rulings.rule(collusion.suspects.grey & (group["chance"] >= MOSTLY), "grey", *circle, ".", *outside, ".")
    rulings.rule(collusion.suspects.spam, "spam", *circle, ".", *outside, ".")
    kin = ("They have judged ", group["kin"], " groups of its shape, and about ", 100 * group["kin_rings"])
    rulings.add(collusion.suspects.spam & (group["kin_rings"] >= MOSTLY), *kin, "% of those are rings.")
    return rulings


def rule_by_record(rulings: Rulings, tally: Tally, record: Record) -> None:
    """By independent requesters, who must agree when counted one by one and when counted by their work."""
    size = (_decided(tally), " with ", (tally.pairs, "requester"))
    rate = 100 * ratio(tally.favourable, tally.decided)
    rulings.rule(tally.pairs > 0, "unknown", "Too little evidence: ", rate, "% approved of ", *size, ".")
    many, credible = tally.pairs >= ENOUGH_PAIRS, record.credible_votes >= CREDIBLE
    enough = many | (tally.decided >= ENOUGH_TO_CLEAR)
    rulings.rule(enough, "unknown", "No credible requester has judged it, in ", *size, ".")

    approval, outcome = (
        ratio(x, record.credible_votes) for x in (record.credible_approvals, record.credible_outcomes)
    )
    by_work = ratio(record.decided_outcomes, record.decided)
    good, poor = (outcome >= MOSTLY) & (by_work >= MOSTLY), (outcome < MOSTLY) & (by_work < MOSTLY)
    votes = (
        "Requesters disagree: it gets ",
        np.floor(100 * outcome),
        "% with one vote for each credible one, and ",
    )
    rulings.rule(enough & credible, "unknown", *votes, np.floor(100 * by_work), "% by the amount of work.")
    for verdict, where, on_its_side in (
        ("honest", credible & good & enough, approval >= MOSTLY),
        ("distrusted", credible & poor & (many | (tally.decided >= ENOUGH_TO_DISTRUST)), approval < MOSTLY),
    ):
        # On a rating scale, a few harsh ratings can outweigh many mild approvals.
        rated = ("Credible requesters rate it at ", np.floor(100 * outcome), "% of the scale, over ")
        rulings.rule(where, verdict, *rated, *size, ".")
        approved = ("Credible requesters approve ", np.floor(100 * approval + 1e-6), "% of its work, over ")
        rulings.rule(where & on_its_side, verdict, *approved, *size, ".")


def rule_requesters(tally: Tally, credible: Credibility, collusion: Collusion) -> Rulings:
    rulings = Rulings(len(tally.pairs), "unknown", "It has not approved or rejected any work yet.")
    record = (_decided(tally), " with ", (tally.pairs, "worker"))
    rulings.rule(tally.pairs > 0, "unknown", "Too little evidence: ", *record, ".")
    enough = tally.pairs >= ENOUGH_PAIRS
    rulings.rule(enough, "unknown", "Too little trust reaches it from the anchors: ", *record, ".")
    rulings.rule(enough & (credible.credibility >= CREDIBLE), "honest", "No collusion seen in ", *record, ".")
    closed = "Most of its work goes to a closed group that outsiders don't vouch for: "
    rulings.rule(enough & collusion.unvouched_requesters, "unknown", closed, *record, ".")
    contrary = enough & (credible.agreement < MOSTLY)
    rulings.rule(
        contrary, "distrusted", "Credible requesters mostly decide otherwise, over its ", *record, "."
    )
    count = (
        "spam workers are ",
        collusion.suspect_partners["requester"],
        " of the ",
        (collusion.partners["requester"], "worker"),
        " that it approves",
    )
    suspects = collusion.suspects
    rulings.rule(
        suspects.bribed,
        "grey",
        "It has other dealings too, but ",
        *count,
        ", far more than its size explains.",
    )
    rulings.rule(suspects.shills, "spam", "It is one of a ring's own accounts: ", *count, ".")
    return rulings


def rule_like_labelled(rulings: Rulings, likeness: np.ndarray) -> None:
    """By the chance that the model of raters gives."""
    alike = (likeness >= LIKE_LABELLED) & ~rulings.verdicts().isin(["spam", "grey"])
    rulings.rule(
        alike, "grey", "Of the labelled requesters who rate as it does, about ", 100 * likeness, "% are spam."
    )


def rule_labelled_junk(rulings: Rulings, collusion: Collusion, threshold: float) -> np.ndarray:
    """People also label plain bad work as spam. A model trained on that makes spam of the distrusted, and only them.

    Returns each worker's chance of being spam, with these counted.
    """
    junk = (rulings.verdicts() == "distrusted") & (collusion.like_labelled >= threshold)
    rulings.rule_keeping_reason(junk, "spam", "Workers with such records were labelled spam.")
    return np.maximum(collusion.worker_chance, collusion.like_labelled * junk)


def rule_verified(rulings: Rulings, tally: Tally, verified: np.ndarray) -> None:
    rulings.rule(
        verified, "honest", "Verified, with ", _decided(tally), " with ", (tally.pairs, "worker"), "."
    )


def rule_answers(
    rulings: Rulings, chance: np.ndarray, ids: pd.Index, findings: pd.DataFrame | None
) -> np.ndarray:
    """Rule on the workers' answers too, and return each one's chance of being spam by either account."""
    if findings is None or findings.empty:
        return chance
    found = findings.reindex(ids)
    reason = found["reason"].fillna("").to_numpy(object)
    judged, spam = (found[name].eq(True).to_numpy(bool, na_value=False) for name in ("judged", "spam"))
    verdicts = rulings.verdicts()
    unknown = (verdicts == "unknown") & (reason != "")
    rulings.rule(unknown & ~judged, "unknown", reason)
    rulings.rule(unknown & judged, "honest", reason)
    rulings.rule(spam & (verdicts != "spam"), "spam", reason)
    return np.fmax(chance, found["probability"].to_numpy(float, na_value=np.nan))


def add_other_role(rulings: dict[Role, Rulings], edges: Edges, labels: Mapping[Role, pd.Series]) -> None:
    """One person is both worker and requester, so each role's reason says what counts against the other."""
    verdicts = {role: pd.Series(rulings[role].verdicts(), edges.ids(role)) for role in ROLES}
    for role in ROLES:
        side = opposite(role)
        verdicts[side].update(labels.get(side, pd.Series(dtype="str")))
        for verdict in ("spam", "grey", "distrusted"):
            theirs = verdicts[side].index[verdicts[side] == verdict]
            rulings[role].add(edges.ids(role).isin(theirs), f"As a {side} it is {verdict}.")


def _decided(tally: Tally) -> str | tuple[np.ndarray, str]:
    """Under a half-life the sums are weights, and would read as wrong counts."""
    return "time-weighted work" if (tally.decided % 1).any() else (tally.decided, "decided transaction")
