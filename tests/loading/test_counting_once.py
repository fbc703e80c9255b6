import itertools

import pandas as pd
import pytest

from tests.support import content, counts, table, work
from trusttrace import InputError

PENDING = table("id requester worker status reward\n1 ann bob pending 0.5")
APPROVED = table("id requester worker status\n1 ann bob approved")
REJECTED = table("id requester worker status\n1 ann bob rejected")
BARE = table("requester worker status\nann bob approved\nann bob approved\nann cy rejected")
MORE_BARE = table("requester worker status\nann bob rejected\nann di approved")


def edges(trust):
    found = trust.query(
        "MATCH (r)-[e:TRUSTS|DISTRUSTS]->(w) RETURN r.id, w.id, type(e), e.approved, e.decided"
    )
    return sorted(map(tuple, found.to_numpy()))


def test_loading_again_in_another_order_writes_nothing(trust):
    trust.load(work())
    before = content(trust.context.graph)
    summary = trust.load(work().sample(frac=1, random_state=0))
    assert summary[["new", "updated", "known"]].iloc[0].tolist() == [0, 0, 300]
    assert content(trust.context.graph) == before
    assert len(trust.loads()) == 1


def test_daily_files_give_the_graph_of_one_file(trust, wipe):
    everything = work().drop(columns="id")
    trust.screen(everything)
    expected = content(trust.context.graph)
    wipe()
    for _, day in everything.groupby(everything["time"].dt.date):
        trust.load(day)
    trust.screen()
    assert len(trust.loads()) == 30
    assert content(trust.context.graph) == expected


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize("files", list(itertools.permutations([PENDING, APPROVED])))
def test_decided_work_never_turns_back_into_pending(trust, files, together):
    for load in [files] if together else files:
        trust.load(load)
    assert counts(trust) == (1, 1, 0, 0)
    assert trust.query("MATCH ()-[t:TRANSACTED]->() RETURN t.status, t.reward").iloc[0].tolist() == [
        "approved",
        0.5,
    ]


def test_without_decision_times_the_later_load_wins(trust):
    trust.load(APPROVED)
    assert trust.load(REJECTED)["updated"].tolist() == [1]
    assert edges(trust) == [("ann", "bob", "DISTRUSTS", 0, 1)]


def test_the_later_decision_wins_whichever_is_loaded_last(trust):
    trust.load(APPROVED.assign(decided_at="2025-02-02"))
    assert trust.load(REJECTED.assign(decided_at="2025-02-01"))["known"].tolist() == [1]
    assert edges(trust) == [("ann", "bob", "TRUSTS", 1, 1)]


def test_one_id_for_two_workers_is_refused(trust):
    trust.load(APPROVED)
    with pytest.raises(InputError, match="'1' is given to work by both 'eve' and 'bob'"):
        trust.load(APPROVED.assign(worker="eve"))
    assert counts(trust, "workers") == (1,)


def test_bare_rows_again_add_nothing_and_other_rows_of_their_pairs_are_asked_about(trust):
    trust.load(BARE)
    assert trust.load(BARE[::-1])["known"].tolist() == [3]
    with pytest.raises(InputError, match=r"--append.*--replace"):
        trust.load(MORE_BARE)
    assert counts(trust) == (3, 2, 1, 0)


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize(("choice", "bob"), [("append", (2, 3)), ("replace", (0, 1))])
def test_append_and_replace(trust, choice, bob, together):
    for load in [[BARE, MORE_BARE]] if together else [BARE, MORE_BARE]:
        trust.load(load, **{choice: True})
    trust.load(MORE_BARE, **{choice: True})  # as a scheduler's retry would
    assert [(edge[1], *edge[3:]) for edge in edges(trust)] == [("bob", *bob), ("cy", 0, 1), ("di", 1, 1)]


def test_a_download_loaded_under_another_requester_moves(trust):
    download = table("HITId AssignmentId WorkerId AssignmentStatus\nH1 A1 bob Approved\nH1 A2 cy Rejected")
    trust.load(download)
    assert trust.load(download, requester="lab")["updated"].tolist() == [2]
    assert counts(trust, "requesters", "transactions") == (1, 2)
    assert {edge[0] for edge in edges(trust)} == {"lab"}
    trust.undo()
    assert {edge[0] for edge in edges(trust)} == {"me"}


def test_self_approval_makes_no_edge_where_ids_are_the_same(trust):
    rows = table("id requester worker status\n1 ann ann approved\n2 ann bob approved")
    trust.load(rows)
    assert len(edges(trust)) == 2
    trust.load(same_ids=True)
    assert edges(trust) == [("ann", "bob", "TRUSTS", 1, 1)]


def test_awkward_ids_stay_text(trust):
    ids = ["007", "7", "1e5", "NA", "Zoë", "=1+1", "<b>", "'}) DETACH DELETE"]
    trust.screen(pd.DataFrame({"requester": "ann", "worker": ids, "status": "approved"}))
    assert trust.score(ids).index.tolist() == ids
