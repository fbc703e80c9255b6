"""A row keeps its status and its rating, whichever way it comes and whatever comes after it."""

import json
import sqlite3
from contextlib import closing
from itertools import permutations

import pandas as pd
import pytest

import trusttrace
from tests.posting.posting import post, queue
from tests.support import content, counts, table, work
from trusttrace import InputError
from trusttrace.graph.loading import records
from trusttrace.jobs.loading.posting.drain import drain

# As given; as stored; and the outcome on the scale 1:5, and on 0:10.
KINDS = [
    ("delivered", None, "approved", 1, 1),
    ("delivered", 1, "approved", 0, 0.1),
    ("delivered", 4, "approved", 0.75, 0.4),
    ("refunded", None, "refunded", 0, 0),
    ("refunded", 5, "refunded", 0, 0),
    ("chargeback", 5, "chargeback", 0, 0),
    ("rejected", 5, "rejected", 0, 0),
    ("cancelled", None, "returned", None, None),
    ("cancelled", 2, "returned", 0.25, 0.2),
    ("pending", 3, "pending", 0.5, 0.3),
    (None, 5, None, 1, 0.5),
    (None, None, "pending", None, None),
]
ORDERS = pd.DataFrame(
    [(f"{id:02}", f"b{id}", "shop", status, stars) for id, (status, stars, *_) in enumerate(KINDS)],
    columns=["id", "buyer", "seller", "status", "stars"],
)
ON_1_TO_5 = [(status, stars, outcome) for _, stars, status, outcome, _ in KINDS]


def stored(trust):
    found = "MATCH ()-[t:TRANSACTED]->() RETURN t.status, t.rating, t.outcome ORDER BY t.id, t.reward"
    return [tuple(row.values()) for row in trust.context.graph.run(found)]


def order(status, stars=None, **more):
    return pd.DataFrame([{"id": "1", "buyer": "b", "seller": "s", "status": status, "stars": stars, **more}])


def database(path, rows):
    with closing(sqlite3.connect(path)) as connection:
        rows.to_sql("orders", connection, index=False, if_exists="replace")
    return f"sqlite:///{path}"


def test_every_door_stores_both(trust, wipe, tmp_path):
    trust.load(ORDERS, scale="1:5")
    assert stored(trust) == ON_1_TO_5
    loaded = content(trust.context.graph)
    trust.export_transactions(out=tmp_path / "facts.csv")
    url = database(tmp_path / "shop.db", ORDERS)
    for door in (
        lambda: trust.load(tmp_path / "facts.csv"),
        lambda: trust.load(url, sql="SELECT * FROM orders", scale="1:5"),
        lambda: post(trust, ORDERS, scale="1:5"),
        lambda: post(trust, ORDERS.assign(id=" " + ORDERS["id"]), scale="1:5"),  # not by the quick way
    ):
        wipe()
        door()
        assert content(trust.context.graph) == loaded


def test_the_bulk_importer_stores_both(tmp_path):
    with trusttrace.open(tmp_path / "workspace") as managed:
        try:
            managed.load(ORDERS, scale="1:5")
            assert stored(managed) == ON_1_TO_5
        finally:
            managed.context.server.stop(grace_seconds=0)


def test_delivered_one_star_orders_score_low_and_need_a_scale(trust):
    orders = pd.DataFrame({"buyer": list("abcdefghij"), "seller": "awful", "status": "delivered", "stars": 1})
    with pytest.raises(InputError, match=r"--scale.*--columns rating="):
        trust.load(orders)
    assert trust.screen(orders, scale="1:5").loc["awful", "trust_score"] < 0.2


def test_another_scale_leaves_refunds_alone(trust):
    trust.load(ORDERS, scale="1:5")
    before = content(trust.context.graph)
    trust.rescale("0:10")
    assert stored(trust) == [(status, stars, outcome) for _, stars, status, _, outcome in KINDS]
    trust.undo()
    assert content(trust.context.graph) == before


@pytest.mark.parametrize(("statuses", "threshold"), [("delivered", 0.5), ("refunded", 0.7)])
def test_the_threshold_goes_by_what_gives_most_outcomes(trust, statuses, threshold):
    trust.load(work(3).assign(status=statuses, stars=[4, 4, None]), scale="1:5")
    assert counts(trust, "trust_threshold") == (threshold,)


MARCH_2, MARCH_3 = {"decided_at": "2026-03-02"}, {"decided_at": "2026-03-03"}
HISTORIES = {
    "rated later": ([order("delivered"), order(None, 2)], ("approved", 2, 0.25)),
    "rated first": ([order(None, 2), order("delivered")], ("approved", 2, 0.25)),
    "no stars this time": ([order("delivered", 2), order("delivered")], ("approved", 2, 0.25)),
    "rated again": ([order("delivered", 5), order(None, 2)], ("approved", 2, 0.25)),
    "rated again, with its status": (
        [order(None, 5), order("delivered", 2, **MARCH_2)],
        ("approved", 2, 0.25),
    ),
    "only a rating was awaited": ([order(None), order(None, 2)], (None, 2, 0.25)),
    "an older rating": ([order("delivered", 2), order("pending", 5)], ("approved", 2, 0.25)),
    "overturned": ([order("delivered", 5), order("rejected")], ("rejected", 5, 0)),
    "an older export": ([order("refunded", 1), order("delivered", 5, **MARCH_3)], ("refunded", 1, 0)),
    "refunded, then charged back": ([order("chargeback"), order("refunded")], ("chargeback", None, 0)),
    "a chargeback that was won": (
        [order("chargeback", 4, **MARCH_2), order("delivered", **MARCH_3)],
        ("approved", 4, 0.75),
    ),
    "a refund that arrives after a later rating": (
        [order("delivered"), order(None, 5, **MARCH_3), order("refunded", **MARCH_2)],
        ("refunded", 5, 0),
    ),
}


@pytest.mark.parametrize("case", HISTORIES)
def test_what_stands_however_the_rows_are_cut(trust, wipe, case):
    steps, expected = HISTORIES[case]
    for apply in (
        lambda: [trust.load(step, scale="1:5") for step in steps],
        lambda: trust.load(*steps, scale="1:5"),
        lambda: trust.load(pd.concat(steps), scale="1:5"),
        lambda: [post(trust, step, scale="1:5") for step in steps],
        lambda: post(trust, *steps, scale="1:5"),
    ):
        wipe()
        apply()
        assert stored(trust) == [expected]


def test_delivered_rated_and_refunded_in_any_order(trust):
    steps = [order("delivered"), order("delivered", 5), order("refunded")]
    for turn in range(3):
        rows = [each[turn].assign(id=str(id)) for id, each in enumerate(permutations(steps))]
        post(trust, *rows, scale="1:5")
    assert stored(trust) == [("refunded", 5, 0)] * 6


def test_undo_takes_back_the_refund_and_then_the_stars(trust):
    for step in (order("delivered"), order("delivered", 2), order("refunded")):
        trust.load(step, scale="1:5")
    for expected in (("approved", 2, 0.25), ("approved", None, 1)):
        trust.undo()
        assert stored(trust) == [expected]


def test_an_old_file_keeps_off_later_stars_but_a_file_can_change_its_own(trust, tmp_path):
    for name, stars, expected in [("a", 5, 5), ("b", 2, 2), ("copy of a", 5, 2), ("b", 5, 5)]:
        order("delivered", stars).to_csv(tmp_path / f"{name}.csv", index=False)
        trust.load(tmp_path / f"{name}.csv", scale="1:5")
        assert stored(trust)[0][1] == expected


def test_rows_that_look_alike_gain_their_stars_without_doubt(trust):
    day = table("status stars reward\ndelivered 5 1\ndelivered - 2\nrefunded - 3")
    day = day.assign(buyer="b", seller="s", date="2026-03-02")
    trust.load(day, scale="1:5")
    summary = trust.load(day.assign(stars=[None, 3, 1]))
    assert summary[["new", "updated"]].to_numpy().tolist() == [[0, 2]]
    assert stored(trust) == [("approved", 5, 1), ("approved", 3, 0.5), ("refunded", 1, 0)]


def test_queued_stars_and_refunds_move_the_live_score_as_loaded_ones_do(trust):
    orders = work(90, workers=3).assign(status="delivered")
    trust.screen(orders.assign(stars=orders["worker"].map({"w0": 4})), scale="1:5")
    own = dict(list(orders.groupby("worker")))
    refunds = own["w2"].assign(status="refunded", stars=5)
    queue(trust, own["w0"], own["w1"].assign(stars=1), refunds, own["w2"], scale="1:5")
    queued = trust.score("w0", "w1", "w2")
    assert queued["provisional"].tolist() == [False, True, True]
    assert queued["approval_rate"].tolist() == [1, 0, 0]
    drain(trust.context)
    pd.testing.assert_series_equal(trust.score("w0", "w1", "w2")["trust_score"], queued["trust_score"])


def as_format_2_left_it(trust):
    """It never read the stars beside a status, and its records don't say so."""
    graph = trust.context.graph
    for load in records.listed(graph):
        versions, trail = (json.loads(load.properties[name]) for name in ("versions", "trail"))
        versions = [{name: own[name] for name in own.keys() - {"with_ratings"}} for own in versions]
        del trail["reader"]
        properties = {"versions": json.dumps(versions), "trail": json.dumps(trail)}
        graph.write("loading/amend", load=load.id, properties=properties)


@pytest.mark.parametrize("by_folder", [False, True])
@pytest.mark.parametrize("identity", [{"id": ["1", "2", "3"]}, {"date": "2026-03-02"}, {}])
def test_a_file_whose_stars_were_dropped_brings_them_in(trust, tmp_path, identity, by_folder):
    (inbox := tmp_path / "inbox").mkdir()
    rows = table("status stars reward\nok 5 1\nok - 2\nok 1 3").assign(buyer="b", seller="s", **identity)
    rows.to_csv(inbox / "orders.csv", index=False)
    source = inbox if by_folder else inbox / "orders.csv"
    trust.load(source, columns="rating=")
    as_format_2_left_it(trust)
    assert trust.load(source, scale="1:5")[["new", "updated"]].to_numpy().tolist() == [[0, 2]]
    assert stored(trust) == [("approved", 5, 1), ("approved", None, 1), ("approved", 1, 0)]
    assert len(trust.load(inbox, scale="1:5")) == 0
    if by_folder:
        trust.undo()
        assert len(trust.load(inbox, scale="1:5")) == 0


def test_the_stars_come_in_and_later_decisions_stand(trust, tmp_path):
    order("approved", 4).to_csv(file := tmp_path / "orders.csv", index=False)
    trust.load(file, columns="rating=")
    trust.load(order("rejected"))
    as_format_2_left_it(trust)
    trust.load(file, scale="1:5")
    assert stored(trust) == [("rejected", 4, 0)]


def test_a_query_that_an_earlier_reader_fetched_is_fetched_again_once(trust, tmp_path):
    url = database(tmp_path / "shop.db", ORDERS)
    trust.load(url, sql="SELECT * FROM orders", scale="1:5")
    as_format_2_left_it(trust)
    assert [trust.load(url, sql="SELECT * FROM orders")["known"].sum() for _ in range(2)] == [len(ORDERS), 0]
