"""What makes a screen after a little more work quick must not change its verdicts and decisions."""

import pandas as pd
import pytest

import trusttrace
from tests.support import work
from trusttrace.analytics import pieces
from trusttrace.graph import facts
from trusttrace.graph.screening import verdicts
from trusttrace.ingest.tables import keys
from trusttrace.jobs.screening import head_start, run, steadying

EARLIER, TONIGHT = work(3000, requesters=60, workers=300), work(30, 1, requesters=60, workers=300, days=32)
LOW_SCORES = {"name": "low", "decision": "review", "when": "trust_score < 0.84"}


def fresh(trust, wipe):
    wipe()
    return trust.screen(pd.concat([EARLIER, TONIGHT])).sort_index()


def test_a_night_is_judged_while_it_is_written_and_equals_a_fresh_screen(trust, wipe, monkeypatch):
    trust.screen(EARLIER)
    with monkeypatch.context() as patch:
        patch.setattr(run, "read_with", lambda *_: pytest.fail("The graph was read again."))
        patch.setattr(pieces, "PIECE_ROWS", 500)
        patch.setattr(keys, "PIECE_ROWS", 7)
        patch.setattr(verdicts, "_PIECE_ROWS", 70)
        night = trust.screen(TONIGHT).sort_index()
    assert trust.load(TONIGHT)["new"].sum() == 0
    pd.testing.assert_frame_equal(night, fresh(trust, wipe))


def test_a_writer_who_comes_between_the_load_and_the_run_is_seen(trust, shared_graph, monkeypatch):
    trust.screen(EARLIER)
    holds = head_start.HeadStart.holds

    def after_an_edit(self):
        shared_graph.run("MATCH ()-[t:TRANSACTED]->(:Worker {id: 'w1'}) SET t.outcome = 0.0", write=True)
        return holds(self)

    monkeypatch.setattr(head_start.HeadStart, "holds", after_an_edit)
    assert trust.screen(TONIGHT).loc["w1", "approval_rate"] == 0


@pytest.mark.parametrize("rules", [[], [LOW_SCORES]])
def test_nudged_records_stay_within_their_tolerance_and_change_no_decision(trust, wipe, monkeypatch, rules):
    monkeypatch.setattr(steadying, "EXACT_UP_TO", 0)
    with trusttrace.open(rules=rules) as engine:
        engine.screen(EARLIER)
        night = engine.screen(TONIGHT).sort_index()
        is_kept = facts.verdicts(engine.context.graph)["run"] == "1"
        exact = fresh(engine, wipe)
    figures = [name for name in steadying.TOLERANCES if name in night]
    pd.testing.assert_frame_equal(night.drop(columns=figures), exact.drop(columns=figures))
    off = (night[figures] - exact[figures]).abs()
    assert all(off[name].max() <= steadying.TOLERANCES[name] + 1e-9 for name in figures)
    assert not off[~is_kept].any(axis=None) and off[is_kept].any(axis=None)
    assert off["trust_score"].any() == (not rules)
