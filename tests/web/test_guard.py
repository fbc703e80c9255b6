"""Through `query`, nothing can write, read a file, reach a URL, or touch other transactions."""

import json
import socket

import pytest

from tests.support import content, work
from tests.web.serving import serving
from trusttrace.errors import InputError
from trusttrace.graph.analyst.readonly import DeadlineError

FORBIDDEN = [
    "CREATE (:Worker {id: 'new'})",
    "MATCH (w:Worker) SET w.verdict = 'spam'",
    "MATCH (w:Worker) CALL (w) { DETACH DELETE w } RETURN 1",
    "MERGE (n:Note) RETURN n",
    "MATCH (w) FOREACH (_ IN [1] | REMOVE w.id)",
    "RETURN 1; CREATE (:Note)",
    "PROFILE CREATE (:Note)",
    "CREATE INDEX FOR (n:Note) ON (n.text)",
    "DROP CONSTRAINT trusttrace_worker",
    "CALL db.createLabel('Note')",
    "SHOW USERS",
    "SHOW SETTINGS",
    "SHOW TRANSACTIONS",
    "/* hidden */ sHoW\tTRANSACTIONS YIELD currentQuery",
    "TERMINATE TRANSACTIONS 'neo4j-transaction-1'",
    "CALL dbms.listConfig",
    "CALL `dbms` . `listConnections`()",
    "CALL db.clearQueryCaches()",
    "RETURN COLLECT { CALL db.stats.retrieve('QUERIES') YIELD data RETURN data }",
    "RETURN apoc.cypher.runFirstColumnSingle('RETURN 1', {})",
]
FETCHING = [
    "LOAD CSV FROM '{}' AS line RETURN line",
    "load /* x */ csv // y\n with headers from '{}' AS line RETURN line",
    "CALL () {{ LOAD CSV FROM '{}' AS line RETURN line }} RETURN line",
    "RETURN [x IN [1] | COLLECT {{ LOAD CSV FROM '{}' AS line RETURN line }}]",
    "RETURN EXISTS {{ \\u004COAD CSV FROM '{}' AS line RETURN line }}",
    "RETURN EXISTS {{ LOAD\u00a0CSV FROM '{}' AS line RETURN line }}",
    "WITH '\\\\' AS a, 1 AS `'` RETURN COUNT {{ LOAD CSV FROM '{}' AS line RETURN line }}",
]
HARMLESS = {
    "RETURN 'CREATE (n) DETACH DELETE n' AS x": "CREATE (n) DETACH DELETE n",
    'RETURN "LOAD CSV FROM \\"a\\" // it\'s" AS x;': 'LOAD CSV FROM "a" // it\'s',
    "// SHOW TRANSACTIONS; CALL dbms.listConfig()\nRETURN 1 AS x": 1,
    "WITH {load: 2, set: 3} AS `create` RETURN `create`.load * `create`.set AS x": 6,
    "RETURN duration.between(date('2025-01-01'), date('2025-01-03')).days AS x": 2,
    "CALL db.labels() YIELD label WHERE label = 'Worker' RETURN label AS x": "Worker",
    "CALL () { RETURN 'caf\\u00e9' AS x } RETURN x": "café",
}


def test_every_face_refuses_the_same_queries_and_runs_the_harmless(trust, cli, tmp_path):
    trust.load(work(20))
    before = content(trust.context.graph)
    (secret := tmp_path / "secret.csv").write_text("secret\n")
    with socket.create_server(("127.0.0.1", 0)) as listener, serving() as api:
        places = [secret.as_uri(), f"http://127.0.0.1:{listener.getsockname()[1]}/a.csv"]
        fetching = [query.format(place) for query in FETCHING for place in places]
        for query in FORBIDDEN + fetching:
            # The server's own settings would stop a fetch too, but a user's server may lack them.
            with pytest.raises(
                InputError, match="LOAD CSV|Type the character" if query in fetching else None
            ):
                trust.query(query)
            assert cli("query", query).exit_code == 2, query
            assert api.post("/api/query", json={"query": query}).status_code == 400, query
            assert api.post("/api/queries", json={"name": "mine", "cypher": query}).status_code == 400, query
        for query, value in HARMLESS.items():
            assert trust.query(query)["x"].tolist() == [value]
            assert json.loads(cli("query", query, "--format", "json").stdout) == [{"x": value}]
            assert api.post("/api/query", json={"query": query}).json()["rows"] == [[value]]
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert content(trust.context.graph) == before


def test_a_saved_file_is_checked_like_any_other_query(trust):
    trust.context.workspace.queries.mkdir(parents=True)
    (trust.context.workspace.queries / "sly.cypher").write_text("CREATE (:Note)")
    with pytest.raises(InputError, match="read-only"):
        trust.query("sly")


def test_rows_past_the_limit_are_cut_and_the_caller_is_told(trust, cli):
    endless = "UNWIND range(1, 2000000000) AS n RETURN n"
    rows = trust.query(endless)
    assert (len(rows), rows.attrs["cut"]) == (10_000, True)
    assert not trust.query("UNWIND [1, 2] AS n RETURN n", limit=2).attrs["cut"]
    result = cli("query", endless, "--limit", 2, "--format", "csv")
    assert result.stdout == "n\n1\n2\n"
    assert "cut at 2 rows" in result.stderr


def test_a_slow_query_ends_at_its_deadline(trust):
    with pytest.raises(DeadlineError, match=r"0\.5 s"):
        trust.query("UNWIND range(1, 99999) AS a UNWIND range(1, 99999) AS b RETURN sum(a % b)", timeout=0.5)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["RETURN 1\nMTCH (n)"], "(line 2)"),
        (["RETURN 'open"], "never closes"),
        (["voucher"], "Did you mean vouchers?"),
        (["vouchers"], "parameters: worker"),
        (["vouchers", "--param", "wroker=1"], "It takes: worker"),
        (["vouchers", "--param", "worker"], "NAME=VALUE"),
        (["top-suspects", "--param", "top=many"], "a value like 100"),
        (["RETURN 1", "--timeout", "0"], "above 0"),
        (["RETURN 1", "--save", "../up"], "letters, digits"),
        (["RETURN 1", "--save", "vouchers", "--replace"], "library already has"),
    ],
)
def test_a_mistake_is_named(trust, cli, arguments, said):
    result = cli("query", *arguments)
    assert result.exit_code == 2
    assert said in result.stderr
