"""The four guides, run as they are written, on made-up files of the shapes that they describe."""

import json
import re
import shlex
import subprocess
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pandas as pd
import pytest

from tests.detection.shops import named, ratings, site
from tests.web.serving import LOOKUP_TOKEN, POST_TOKEN, serving
from trusttrace.graph.statements import records

DOCS = Path(__file__).parents[1] / "docs"
HIRED = named("hired", 30)
ORDERS = pd.concat([site(sellers=45, each=40), ratings(HIRED, "s42", 5, (100, 105))], ignore_index=True)


def blocks(page, language):
    found = re.findall(r"(?s)```(\w*)\n(.*?)```", (DOCS / page).read_text("utf-8"))
    return [text for kind, text in found if kind == language]


def commands(block):
    """A command goes on while one of its quotes is open."""
    command = ""
    for line in block.splitlines(keepends=True):
        try:
            words = shlex.split(command := command + line, comments=True)
        except ValueError:
            continue
        yield words
        command = ""


@pytest.fixture
def follow(trust, cli):
    """Run a guide, and give what each command printed. The ring and the servers that it names become ours."""

    def run(page, their_neo4j=""):
        printed, api = {}, None
        with ExitStack() as stack:
            for settings in blocks(page, "toml"):
                trust.context.workspace.create()
                trust.context.workspace.settings.write_text(settings)
            for words in commands("".join(blocks(page, "sh"))):
                line = " ".join(words)
                if words[0] == "export":  # `serving` has tokens of its own
                    continue
                if words[1] == "serve":
                    api = stack.enter_context(serving())
                elif words[0] == "curl":
                    printed[line] = curl(words, str(api.base_url))
                else:
                    names = {"bolt://neo4j@graph.example.com": their_neo4j}
                    if "ring-8467139e" in words:
                        names["ring-8467139e"] = trust.rings().index[0]
                    result = cli(*(names.get(word, word) for word in words[1:]))
                    assert result.exit_code == 0, f"{line}\n{result.stderr}"
                    printed[line] = result.stdout
        return printed

    return run


def curl(words, url):
    ours = {
        "http://127.0.0.1:8000": url,
        "$TRUSTTRACE_POST_TOKEN": POST_TOKEN,
        "$TRUSTTRACE_LOOKUP_TOKEN": LOOKUP_TOKEN,
    }
    for theirs, own in ours.items():
        words = [word.replace(theirs, own) for word in words]
    answer = subprocess.run([*words, "--fail", "--noproxy", "*"], capture_output=True, check=True)
    return json.loads(answer.stdout)


def write_orders(path):
    orders = ORDERS.set_axis(["buyer", "seller", "stars", "created_at"], axis=1)
    orders = orders.assign(amount=11.95, status="delivered", review_text="Came a day early and well packed")
    orders.rename_axis("order_id").rename(index="o{}".format).to_csv(path)


def write_annotations(folder):
    """Returns the true answers."""
    rng, labels = np.random.default_rng(0), np.array(["cat", "dog", "fox"])
    truth, task, worker = rng.choice(labels, 60), np.repeat(range(60), 10), np.tile(range(10), 60)
    answer = np.where(
        worker == 9, "cat", np.where(rng.random(600) < 0.95, truth[task], rng.choice(labels, 600))
    )
    answers = pd.DataFrame({"task": task, "worker": [f"w{each}" for each in worker], "answer": answer})
    answers.to_csv(folder / "answers.csv", index=False)
    results = answers.set_axis(["HITId", "WorkerId", "Answer.animal"], axis=1).rename_axis("AssignmentId")
    results.assign(**{"Turkle.Username": answers["worker"]}).to_csv(folder / "results.csv")
    (folder / "tasks.csv").write_text("task,text,duration\nnext,Which animal is this?,1\n")
    (folder / "workers.csv").write_text("worker,capacity\nw1,5\nw2,5\nw3,5\nw9,5\n")
    return truth


def store_orders(graph):
    graph.run(
        """UNWIND $rows AS row MERGE (c:Customer {id: row.requester}) MERGE (m:Merchant {id: row.worker})
           CREATE (c)-[:BOUGHT {id: row.id, stars: row.rating, at: row.time}]->(m)""",
        {"rows": records(ORDERS.reset_index(names="id"))},
        write=True,
    )


def test_a_marketplace_gets_its_ratings_to_hide(follow, trust):
    write_orders("orders.csv.gz")
    Path("accounts.csv").write_text(next(text for text in blocks("marketplace.md", "") if "payout\n" in text))
    follow("marketplace.md")
    assert sorted(pd.read_csv("hide.csv")["requester"]) == sorted(HIRED)
    seller = pd.read_csv("verdicts.csv", index_col=0).loc["s42"]
    assert seller["verdict"] == "grey" and seller["fair_rating"] < seller["rating"] - 0.3
    assert set(trust.score(HIRED, role="requester")["decision"]) == {"block"}
    assert len(trust.appeals()) == 1 and "s42" in Path("ring.html").read_text()


def test_an_annotation_team_gets_its_truths_and_decisions(follow):
    truth = write_annotations(Path())
    follow("annotation.md")
    assert pd.read_csv("truths.csv", index_col=0)["truth"].sort_index().tolist() == truth.tolist()
    upload = pd.read_csv("upload.csv")
    assert upload.groupby("decision")["worker"].nunique().to_dict() == {"approve": 9, "reject": 1}
    assert pd.read_csv("upload-blocks.csv").iloc[:, 0].tolist() == ["w9"]
    assert sorted(pd.read_csv("plan.csv")["worker"]) == ["w1", "w2", "w3"]


def test_an_analyst_gets_verdicts_on_its_own_nodes(follow, second_neo4j):
    second_neo4j.run("MATCH (n) DETACH DELETE n", write=True)
    store_orders(second_neo4j)
    address = second_neo4j.address
    follow("analyst.md", address.uri.replace("//", f"//neo4j:{quote(address.password)}@"))
    assert len(second_neo4j.run(*blocks("analyst.md", "cypher"))) == len(HIRED)
    assert "worker:s42" in Path("network.graphml").read_text() and len(pd.read_parquet("wtm.parquet"))


def test_an_operator_screens_posts_looks_up_and_erases(follow, trust):
    Path("inbox").mkdir()
    write_orders("inbox/orders.csv")
    printed = follow("operator.md")
    post, lookup = (answer for line, answer in printed.items() if line.startswith("curl"))
    assert post["accepted"] == 1 and (lookup["decision"], lookup["rule"]) == ("review", "grey")
    assert "low-score" in printed["trusttrace rules"]
    assert trust.query("MATCH (r:Requester {id: 'b17'}) RETURN r.id").empty
