"""A screen with nothing new repeats the last run, and only then."""

import shutil
from types import SimpleNamespace

import pandas as pd
import pytest

from tests.support import work
from trusttrace.graph.screening import verdicts
from trusttrace.jobs.judging import judging
from trusttrace.jobs.screening import repeat
from trusttrace.models.detector.model import load
from trusttrace.models.training.choice import TRAINED


@pytest.fixture
def is_judged(trust, monkeypatch):
    """Screens, and tells whether the verdicts were worked out."""
    assessed, assess = [], judging.assess
    monkeypatch.setattr(judging, "assess", lambda *arguments: assessed.append(1) or assess(*arguments))

    def screen(**options):
        assessed.clear()
        trust.screen(**options)
        return bool(assessed)

    return screen


def test_a_repeated_run_is_what_a_full_one_would_be(trust, market, is_judged, shared_graph):
    trust.screen(market)
    trust.label("x1", "honest")
    assert is_judged() and not is_judged()
    repeated = {role: trust.screen(role=role) for role in ("worker", "requester")}
    trust.load(work(3, 7, workers=999))
    for own in (False, True):
        cached = verdicts.read_packed(trust.context.graph, "worker", own=own)
        assert cached.to_dict() == verdicts.read_packed(shared_graph, "worker", own=own).to_dict()
    trust.undo()
    for role, table in repeated.items():
        shutil.rmtree(trust.context.workspace.cache, ignore_errors=True)
        pd.testing.assert_frame_equal(table, trust.screen(role=role))
    records = trust.runs().drop(columns=["started", "finished", "timings"])
    pd.testing.assert_series_equal(records.loc["3"], records.loc["6"], check_names=False)


def test_whatever_a_run_judges_by_ends_the_repeating(trust, is_judged, shared_graph, monkeypatch):
    rows = work(60)
    rows.loc[0, "time"] = pd.Timestamp.now("UTC") + pd.Timedelta(days=3)
    trust.screen(rows)
    (models := trust.context.workspace.models).mkdir()
    in_three_days = repeat.time.time() + 3 * 86_400
    changes = [
        lambda: trust.load(work(1, 1)),
        lambda: trust.label("r1", "verified", role="requester"),
        lambda: load().save(models / TRAINED),
        lambda: shared_graph.run("MATCH (w:Worker {id: 'w1'}) REMOVE w.lookup", write=True),
        lambda: trust.screen(threshold=0.6),
    ]
    for change in changes:
        change()
        assert is_judged()
    assert not is_judged()
    monkeypatch.setattr(repeat, "time", SimpleNamespace(time=lambda: in_three_days))
    assert is_judged()
