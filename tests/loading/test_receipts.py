"""Files that the latest load already took are not read again, unless reading them could change something."""

import pytest

from tests.support import work
from trusttrace.ingest.sources import read_file
from trusttrace.jobs.loading import arrivals


@pytest.fixture
def file(tmp_path):
    work(20).to_csv(path := tmp_path / "work.csv", index=False)
    return path


@pytest.fixture
def load(trust, file, monkeypatch):
    """Loads the file, and gives how often it was read, and its new, updated and known rows."""
    reads = []
    monkeypatch.setattr(arrivals, "read_file", lambda *given: reads.append(given) or read_file(*given))

    def run(**options):
        reads.clear()
        summary = trust.load(file, **options)
        return len(reads), *summary[["new", "updated", "known"]].sum()

    return run


def test_the_summary_is_that_of_reading_the_file(trust, file, load):
    assert [load(), load(), load(dry_run=True)] == [(1, 20, 0, 0), (0, 0, 0, 20), (0, 0, 0, 20)]
    assert trust.load(file).equals(trust.load(file, replace=True))
    assert len(trust.screen(file)) == work(20)["worker"].nunique()


def test_other_bytes_options_or_facts_have_it_read(trust, file, load):
    load()
    file.write_text(file.read_text().replace("approved", "rejected", 1))
    assert load() == (1, 0, 1, 19)
    trust.undo()
    assert load() == (1, 0, 1, 19)
    assert [load(columns="reward="), load(columns="reward=")] == [(1, 0, 0, 20), (0, 0, 0, 20)]
    trust.load(work(20)[:1].assign(reward=9.0))
    assert load()[0] == 1
    trust.context.graph.run("MATCH ()-[t:TRANSACTED {id: 't0-3'}]->() DELETE t", write=True)
    assert load() == (1, 1, 0, 19)
