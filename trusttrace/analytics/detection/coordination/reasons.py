"""One sentence for each kind of coordination, with the numbers behind it, in the parts that `Rulings` joins."""

from collections.abc import Iterator, Mapping

import numpy as np

from trusttrace.analytics.detection.coordination.findings import Coordination
from trusttrace.analytics.detection.coordination.lockstep import ENOUGH_COMPANY
from trusttrace.analytics.detection.coordination.neighbours import GROUP
from trusttrace.analytics.detection.rulings import Part
from trusttrace.analytics.network.bipartite import opposite
from trusttrace.options import Role

Sentences = Iterator[tuple[np.ndarray, tuple[Part, ...]]]
"""Each sentence comes with a mask of the accounts that it is true of."""


def of_self_dealing(found: Coordination, role: Role, where: np.ndarray) -> Sentences:
    dealers = found.self_dealers[role]
    shares = ("It shares a rare ", dealers.kind, " identifier with ", (dealers.partners, opposite(role)))
    deals = (" who gave it " if role == "worker" else " to whom it gave ", (dealers.approvals, "approval"))
    paid = dealers.pay >= 1
    yield where & ~paid, (*shares, *deals, ".")
    yield where & paid, (*shares, *deals, " and ", dealers.pay, " in pay.")


def of_lockstep(found: Coordination, role: Role, where: np.ndarray) -> Sentences:
    lockstep, neighbours = found.lockstep[role], found.neighbours[role]
    count = np.bincount(neighbours.account, minlength=len(where))
    shared = np.bincount(neighbours.account, neighbours.shared, len(where)) / np.maximum(count, 1)
    alike = (
        "It is in lockstep with ", (count, f"other {role}"), ", sharing ", (shared, opposite(role)),
        " with each on average",
    )  # fmt: skip
    in_company = lockstep.company >= ENOUGH_COMPANY
    yield where & ~in_company, (*alike, ".")
    company = ("; ", 100 * lockstep.company, f"% of those {opposite(role)}s' other {role}s look alike.")
    yield where & in_company, (*alike, *company)


def of_timing(
    found: Coordination, role: Role, where: np.ndarray, shows: Mapping[str, np.ndarray]
) -> Sentences:
    timing = found.timing[role]
    of_all = (" of its ", (timing.approvals, "approval"))
    sentences: dict[str, tuple[Part, ...]] = {
        "synchrony": (
            "It dealt with ", (timing.synchrony.cases, opposite(role)),
            f" within a day of when each of {GROUP} similar {role}s did.",
        ),
        "arrival": (
            "It first appeared within a day of ", timing.arrival.cases, f" of the {GROUP} {role}s most like it.",
        ),
        "burst": ("One day holds ", timing.burst.cases, *of_all, ", which is rare here."),
        "quick_work": (
            "The work for ", timing.quick_work.cases, *of_all,
            f" took under a tenth of the usual {timing.usual_seconds:.0f} seconds.",
        ),
        "quick_decisions": (
            "The decision on ", timing.quick_decisions.cases, *of_all,
            " came in under a hundredth of the requester's usual time.",
        ),
    }  # fmt: skip
    for name, parts in sentences.items():
        yield where & shows[name], parts
