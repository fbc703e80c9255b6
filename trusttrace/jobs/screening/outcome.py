"""An assessment set beside what the graph holds: the rows to publish, and what they would change."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from trusttrace.analytics.network.bipartite import ROLES
from trusttrace.graph.connection import Graph
from trusttrace.graph.screening import arranged, verdicts
from trusttrace.graph.screening import rings as stored_rings
from trusttrace.graph.screening.rings import MEMBER_COLUMNS, Rings
from trusttrace.graph.screening.runs import CHANGE_COLUMNS
from trusttrace.ingest.text import each_distinct
from trusttrace.jobs.judging.assess import Assessment
from trusttrace.jobs.screening.screened import VERDICTS
from trusttrace.jobs.screening.steadying import Steadied, tolerances
from trusttrace.machine import release_memory
from trusttrace.options import Role
from trusttrace.options.gating import Rule
from trusttrace.options.words import Words
from trusttrace.settings import Settings

WARNING = "Early warning: its recent work is much worse than its record."


class Side:
    """The workers or the requesters, by id."""

    def __init__(self, records: Steadied, verdict: pd.Series, labels: pd.Series) -> None:
        """`verdict` is the model's."""
        self.records, self.labels, before = records, labels, verdict.copy()
        before.iloc[records.changed["row"].to_numpy()] = verdicts.field(
            records.changed["before"], "verdict"
        ).array
        self.before, self.after = (
            labels.reindex(each.index).fillna(each) if len(labels) else each for each in (before, verdict)
        )


@dataclass(frozen=True)
class Earlier:
    """What the runs so far have left in the graph."""

    rings: Rings
    arranged: pd.DataFrame
    former: pd.DataFrame | None  # the members of decided rings that have dissolved
    graph: Graph | None

    @classmethod
    def of(cls, graph: Graph | None) -> "Earlier":
        return cls(stored_rings.stored(graph), arranged.stored(graph), stored_rings.former(graph), graph)

    def records(self, role: Role) -> pd.Series:
        """They are large, so they are read only once the detector's memory is free."""
        return verdicts.screened_rows(self.graph, role) if self.graph else pd.Series(dtype="str")


def _hashes(verdict: pd.Series) -> bytes:
    pieces = verdicts.by_piece(lambda rows: pd.util.hash_pandas_object(verdict.iloc[rows]), len(verdict))
    return b"".join(piece.to_numpy().tobytes() for piece in pieces)


class Outcome:
    def __init__(
        self,
        assessment: Assessment,
        earlier: Earlier,
        labels: dict[Role, pd.Series],
        words: Words,
        rules: Sequence[Rule],
        run: str,
    ) -> None:
        release_memory()
        self.earlier = earlier
        self._how = {
            "model": assessment.model,
            "anchors": list(assessment.anchors),
            "anchors_verified": bool(assessment.anchors_verified),
            **(assessment.score_check._asdict() if assessment.score_check else {}),
        }
        names = stored_rings.lasting_ids(
            assessment.members, pd.concat([earlier.rings.members, earlier.former])
        )
        members = assessment.members.assign(ring=assessment.members["ring"].map(names))
        rings = assessment.rings.assign(
            reasons=assessment.rings["reasons"].map(lambda own: list(map(words.said, own)))
        )
        self.rings = Rings(rings.rename(index=names), members[MEMBER_COLUMNS].astype("str"))
        pairs = assessment.score_model.arranged
        pairs = pairs.assign(ring=pairs["ring"].astype(float).map(names).astype("str"))
        self.score_model = replace(assessment.score_model, arranged=pairs)
        self._warned = assessment.workers["early_warning"].to_numpy(bool)
        self.sides: dict[Role, Side] = {}
        for role, table in zip(ROLES, (assessment.workers, assessment.requesters), strict=True):
            table = table.assign(ring=table["ring"].astype(float).map(names).astype("str"))
            if words != Words():
                table["reason"] = each_distinct(table["reason"], words.said)
            records = Steadied(table, earlier.records(role), role, tolerances(rules), run)
            self.sides[role] = Side(records, table["verdict"], labels[role])

    @cached_property
    def new_rings(self) -> pd.DataFrame:
        return self.rings.rings.loc[self.rings.rings.index.difference(self.earlier.rings.rings.index)]

    @cached_property
    def new_warnings(self) -> pd.DataFrame:
        """As changes. Of a spam worker, an early warning tells nothing more."""
        workers = self.sides["worker"]
        warned = workers.records.changed[self._warned[workers.records.changed["row"]]]
        stored, verdict = warned["before"], workers.after.iloc[warned["row"]]
        verdict = verdict[(verdicts.field(stored, "early_warning") != "true") & (verdict != "spam")]
        columns = {"role": "worker", "from": verdict, "to": verdict, "reason": WARNING}
        return pd.DataFrame(columns).rename_axis("id").reset_index()[CHANGE_COLUMNS]

    @cached_property
    def counts(self) -> dict[str, int]:
        workers = self.sides["worker"]
        was_spam, is_spam = workers.before == "spam", workers.after == "spam"
        return {
            "workers": len(workers.after),
            "requesters": len(self.sides["requester"].after),
            **workers.after.value_counts().reindex(VERDICTS, fill_value=0).to_dict(),
            "rings": len(self.rings.rings),
            "new_spam": int((is_spam & ~was_spam).sum()),
            "cleared": int((was_spam & ~is_spam).sum()),
            "new_distrusted": int(((workers.after == "distrusted") & (workers.before != "distrusted")).sum()),
            "warnings": int(self._warned.sum()),
            "new_warnings": len(self.new_warnings),
        }

    @cached_property
    def digest(self) -> str:
        """Stands for everyone's verdict, so that accepting a held run publishes what was reviewed."""
        return hashlib.sha256(b"".join(_hashes(side.after) for side in self.sides.values())).hexdigest()

    @property
    def record(self) -> dict[str, Any]:
        """What its :Run says of it."""
        return self.counts | self._how | {"new_rings": self.new_rings.index.tolist(), "digest": self.digest}

    def changes(self) -> pd.DataFrame:
        parts = []
        for role, side in self.sides.items():
            differs = side.before != side.after
            reason = verdicts.field(side.records.packed[differs], "reason")
            columns = {
                "role": role,
                "from": side.before[differs],
                "to": side.after[differs],
                "reason": reason,
            }
            parts.append(pd.DataFrame(columns).rename_axis("id").reset_index())
        return pd.concat([*parts, self.new_warnings])[CHANGE_COLUMNS]

    def reason_to_hold(self, settings: Settings) -> str | None:
        counts = self.counts
        spam_before = counts["spam"] - counts["new_spam"] + counts["cleared"]
        limits = [
            (
                "flag",
                counts["new_spam"],
                counts["workers"],
                "workers as new spam",
                settings.hold_flagged_share,
            ),
            ("clear", counts["cleared"], spam_before, "spam workers", settings.hold_cleared_share),
        ]
        for role, side in self.sides.items():
            judged = side.before != "unknown"  # new work settles the unknown every night
            changed = int((judged & (side.before != side.after)).sum())
            limits.append(
                ("change", changed, int(judged.sum()), f"{role}s' verdicts", settings.hold_changed_share)
            )
        for verb, count, whole, what, share in limits:
            if count > max(settings.hold_minimum, share * whole):
                return f"it would {verb} {count:,} of {whole:,} {what}, and the limit is {share:.0%}"
        return None
