import csv
import io

import networkx as nx
import pandas as pd

from tests.support import content

AWKWARD = [
    "=1+1",
    "'=1+1",
    "<b>",
    "'}) DETACH DELETE",
    "007",
    "NA",
    "Zoë",
    'a,"b"\nc',
    "-5",
    "\x01",
    "\\u0001",
]


def load_everything(trust):
    work = pd.DataFrame({"requester": "@Acme", "worker": AWKWARD, "status": "approved", "answer": AWKWARD})
    work = work.assign(task="t|1", known="=2", time="2024-01-31T10:00:00.000001Z", reward=0.1 + 0.2, shift=3)
    trust.load(work.assign(tag=AWKWARD, ip="192.0.2.1"), keep="shift,tag", link="ip")
    trust.load(pd.DataFrame([["007", "NA", 2], ["007", "NA", 5]]), scale="1:5", trust_threshold=0.6)
    trust.load(
        pd.DataFrame({"task": "t2", "worker": ["007", "answers only"], "answer": "1.0", "domain": "maps"})
    )
    page = {"ASSIGNMENT:assignment_id": "p", "ASSIGNMENT:worker_id": "w", "ASSIGNMENT:status": "SUBMITTED"}
    trust.load(pd.DataFrame({**page, "ASSIGNMENT:task_id": ["a", "b"], "OUTPUT:same": ["yes", "no"]}))
    accounts = {"id": ["NA", "idle", "@Acme"], "role": ["worker", "worker", "requester"], "zip": "01234"}
    accounts |= {"joined": "2020-05-06", "vip": [True, None, False], "score": [0.5, 2, None], "device": "d"}
    trust.load(accounts=pd.DataFrame(accounts), link="device")


def test_exported_transactions_load_into_the_same_graph(trust, cli, wipe, tmp_path, read, assert_same):
    load_everything(trust)
    before = content(trust.context.graph)
    for name in ("facts.csv", "facts.json"):
        assert cli("export", "transactions", "--out", name).exit_code == 0
    trust.export_transactions("facts.parquet")
    assert_same(read(tmp_path / "facts.parquet"), read(tmp_path / "facts.csv"))
    assert_same(read(tmp_path / "facts.json"), read(tmp_path / "facts.csv"))
    wipe()
    trust.load("facts.csv")
    assert content(trust.context.graph) == before


def test_ids_stay_text_in_csv_and_graphml(trust, cli):
    trust.load(pd.DataFrame({"requester": "@Acme", "worker": AWKWARD, "status": ["rejected"] + ["ok"] * 10}))
    rows = list(csv.DictReader(io.StringIO(cli("export", "transactions").stdout)))
    assert len(rows) == len(AWKWARD)
    assert not [cell for row in rows for cell in row.values() if cell.startswith(("=", "@"))]

    assert cli("export", "graph", "--out", "network.graphml").exit_code == 0
    graph = nx.read_graphml("network.graphml")
    assert len(graph) == len(AWKWARD) + 1
    assert {label for _, label in graph.nodes(data="label")} == {"@Acme", *AWKWARD} - {"\x01"}
    assert graph.nodes["worker:<b>"]["verdict"] == "unknown"
    edge = graph.edges["requester:@Acme", "worker:=1+1"]
    assert edge == {"type": "DISTRUSTS", "approved": 0, "decided": 1, "direct_trust": 0}
