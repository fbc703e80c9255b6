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


WORKERS = ["honest", "confirmed", "suspected", "cleared", "grey", "distrusted", "unknown"]
COLUMNS = {
    "mturk": ["AssignmentId", "WorkerId", "AssignmentStatus", "HITId"],
    "toloka": [f"ASSIGNMENT:{name}" for name in ("assignment_id", "worker_id", "status", "task_id")],
    "prolific": ["Submission id", "Participant id", "Status", "Started at"],
}


def download(platform):
    rows = [[f"a-{worker}", worker, "Submitted", "2024"] for worker in WORKERS]
    rows += [["a-paid", "confirmed", "Approved", "2024"], ["a-late", "confirmed", "Expired", "2024"]]
    return pd.DataFrame(rows, columns=COLUMNS[platform])


def judged(trust, *platforms):
    """Pending work of one worker of each kind. The model's verdicts are set directly."""
    trust.load([download(platform) for platform in platforms])
    trust.context.graph.run(
        """MATCH (w:Worker) SET w.verdict = CASE w.id WHEN 'suspected' THEN 'spam' ELSE w.id END
           WITH w WHERE w.id = 'suspected' SET w:Spam""",
        write=True,
    )
    trust.label("confirmed", "spam")
    trust.label("cleared", "honest")


def test_mturk_decisions(trust, cli, tmp_path):
    judged(trust, "mturk")
    result = cli("export", "decisions", "--out", "up.csv", "--message", "Copied")
    assert (tmp_path / "up.csv").read_text().splitlines() == [
        "HITId,AssignmentId,WorkerId,Approve,Reject",
        "2024,a-cleared,cleared,x,",
        "2024,a-confirmed,confirmed,,Copied",
        "2024,a-honest,honest,x,",
    ]
    assert (tmp_path / "up-blocks.csv").read_text().splitlines()[1:] == ["confirmed,Block,Copied"]
    assert "approves 2 and rejects 1. It leaves out 4" in result.stderr

    asked = trust.export_decisions(model_verdicts=True)
    assert asked.upload.dropna(subset="Reject")["WorkerId"].tolist() == ["confirmed", "suspected"]
    assert asked.blocks["Worker ID"].tolist() == ["confirmed", "suspected"]

    later = download("mturk").assign(Reject="stale mark")
    later.loc[0, "AssignmentStatus"] = "Approved"
    marked = trust.export_decisions(download=later, message="Copied").upload
    assert marked.fillna("").values.tolist() == [
        ["a-confirmed", "confirmed", "Submitted", "2024", "", "Copied"],
        ["a-cleared", "cleared", "Submitted", "2024", "x", ""],
    ]


def test_each_platform_gets_its_own_layout(trust, cli):
    judged(trust, "toloka", "prolific")
    undecided = cli("export", "decisions")
    assert undecided.exit_code == 2 and "--platform" in undecided.stderr
    toloka = cli("export", "decisions", "--platform", "Toloka", "--format", "csv", "--message", "Copied")
    assert toloka.stdout.splitlines() == [
        "ASSIGNMENT:assignment_id\tACCEPT:verdict\tACCEPT:comment",
        "a-cleared\t+\t",
        "a-confirmed\t-\tCopied",
        "a-honest\t+\t",
    ]
    assert trust.export_decisions("prolific").upload["submission_id"].tolist() == ["a-cleared", "a-honest"]
    listed = trust.export_decisions("prolific", plain=True).upload
    assert listed["decision"].tolist() == ["approve", "reject", "approve"]
    nobody = trust.export_decisions("toloka", requester="somebody else")
    assert nobody.upload.empty and nobody.blocks.empty
