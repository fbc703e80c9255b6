import json
import re
from pathlib import Path

import pytest

from tests.support import content, counts, work
from trusttrace.jobs.session import sizing

GOOD = "id,requester,worker,status\n1,ann,bob,approved\n"


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (None, [], "no file or folder"),
        ("", [], "empty"),
        ("requester,status\nann,approved\n", [], "worker"),
        (GOOD + "2,ann,cy,maybe\n", [], r"(?s)row 3.*maybe"),
        ("requester,worker,rating\nann,bob,3\nann,cy,9\n", ["--scale", "1:5"], r"(?s)row 3.*off the scale"),
    ],
)
def test_one_clear_message_and_the_graph_as_it_was(trust, cli, text, options, cause):
    trust.load(work(20))
    before = content(trust.context.graph)
    Path("good.csv").write_text(GOOD)
    if text is not None:
        Path("bad.csv").write_text(text)
    result = cli("screen", "good.csv", "bad.csv", *options)
    assert result.exit_code == 2
    assert re.search(cause, result.stderr)
    assert content(trust.context.graph) == before


def test_no_workspace_is_made_without_good_data(cli, tmp_path):
    Path("bad.csv").write_text("requester,worker,rating\nann,bob,3\n")
    for command in (
        ["status"],
        ["screen"],
        ["db", "start"],
        ["load", "bad.csv"],
        ["db", "restore", "bad.csv"],
    ):
        assert cli(*command).exit_code == 2
    Path("good.csv").write_text(GOOD)
    assert cli("load", "good.csv", "--dry-run").exit_code == 0
    assert cli("screen", "good.csv", "--dry-run").exit_code == 0
    assert not (tmp_path / ".trusttrace").exists()


def test_a_result_never_overwrites_its_input_or_hides_under_a_false_name(cli):
    Path("good.csv").write_text(GOOD)
    assert "would overwrite good.csv" in cli("screen", "good.csv", "--out", "./good.csv").stderr
    assert Path("good.csv").read_text() == GOOD
    assert "not as .xlsx" in cli("screen", "good.csv", "--out", "verdicts.xlsx").stderr
    assert cli("load", "good.csv", "--dry-run", "--out", "summary.tsv").exit_code == 0
    assert Path("summary.tsv").read_text().startswith("file\tformat\t")


def test_a_job_that_will_not_fit_is_refused_beforehand(trust, cli, monkeypatch):
    trust.load(work(100))
    monkeypatch.setattr(sizing, "total_memory", lambda: sizing.BASE_BYTES + 1000)
    assert "--cluster" in cli("screen").stderr
    work(100, seed=1).to_csv("more.csv", index=False)
    assert re.search("Reading .* needs about .* smaller files", cli("load", "more.csv").stderr)
    assert counts(trust, "transactions", "last_run") == (100, None)


def test_skipped_rows_are_saved(trust, cli):
    Path("rows.csv").write_text(GOOD + "2,ann,cy,maybe\n")
    result = cli("load", "rows.csv", "--skip-bad-rows", "--format", "json")
    assert json.loads(result.stdout)[0]["skipped"] == 1
    assert counts(trust) == (1, 1, 0, 0)
    assert "2,ann,cy,maybe" in Path(re.search(r"saved in (.*)\.\n", result.stderr)[1]).read_text()


def test_a_wrong_password(trust, cli, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "not the password")
    result = cli("status")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "refused the password" in result.stderr


def test_all_mistakes_in_the_settings_are_reported_together(cli):
    Path(".trusttrace").mkdir()
    Path(".trusttrace/trusttrace.toml").write_text('treshold = 0.4\nhalf_life_days = -1\nsince = "March"\n')
    result = cli("status")
    assert result.exit_code == 2
    assert all(name in result.stderr for name in ("treshold", "half_life_days", "since"))
