"""benchmarks/session/power_cuts.py kills at a hundred moments."""

from tests.session.killing import Scene, Trial, write_files
from tests.support import content
from trusttrace.graph import schema


def test_a_first_load_survives_kills_while_neo4j_makes_its_databases_and_constraints(trust, tmp_path):
    write_files(tmp_path)
    trust.load(tmp_path / "yesterday.csv")
    with Trial(Scene(["load", "yesterday.csv"], None, "Starting Neo4j"), tmp_path) as trial:
        assert trial.cut(once_there="neo4j/data/databases/system/neostore.nodestore.db")
        trial.scene.opens = "CREATE CONSTRAINT trusttrace_transaction"
        assert trial.cut(seconds=0.03)
        trial.run()
        assert content(trial.trust.context.graph) == content(trust.context.graph)
        assert schema.statements_made(trial.trust.context.graph) == schema.statements_made(
            trust.context.graph
        )
        assert len(trial.trust.loads()) == 1


def test_an_index_left_without_its_constraint_is_replaced(trust, shared_graph, market):
    made = schema.statements_made(shared_graph)
    shared_graph.run("DROP CONSTRAINT trusttrace_transaction", write=True)
    shared_graph.run("CREATE INDEX trusttrace_transaction FOR ()-[t:TRANSACTED]-() ON (t.key)", write=True)
    trust.load(market[1])
    assert schema.statements_made(shared_graph) == made
