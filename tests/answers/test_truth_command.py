import json

import numpy as np
import pandas as pd
import pytest

import trusttrace
from benchmarks.answers.crowds import careless_workers, copying_ring, labelling_crowd
from tests.support import table
from trusttrace.errors import InputError


def answers(**tasks):
    """Each task's answers are by the workers a, b, c, … in turn."""
    rows = [
        (task, "abcdefgh"[i], str(value)) for task, values in tasks.items() for i, value in enumerate(values)
    ]
    return pd.DataFrame(rows, columns=["task", "worker", "answer"])


def as_given(frame):
    return frame.rename(columns={"task_id": "task", "value": "answer"}).drop(columns="domain")


@pytest.fixture
def truth(tmp_path):
    with trusttrace.open(tmp_path / "unused") as engine:
        yield engine.truth
    assert not (tmp_path / "unused").exists()


def test_a_file_needs_no_workspace_and_no_server(cli, tmp_path):
    answers(t1=["Cat", "cat ", "Cat"], t2=["dog", "Cat"]).to_csv("pets.csv", index=False)
    result = cli("truth", "pets.csv", "--format", "json")
    rows = json.loads(result.stdout)
    assert list(rows[0])[:4] == ["task", "truth", "confidence", "domain"]
    assert (rows[0]["truth"], rows[0]["tied"]) == ("Cat", False)
    assert "as categorical" in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["pets.csv"]


@pytest.mark.parametrize(
    ("tasks", "expected"),
    [
        ({"t1": ["x"], "t2": ["y"]}, ["x", "y"]),
        ({"t1": [12.5], "t2": [80.25]}, [12.5, 80.25]),
        ({"t1": ["x"] * 3, "t2": ["x"] * 3}, ["x", "x"]),
        ({"t1": [12.5] * 3, "t2": [0.0] * 3}, [12.5, 0]),
        ({"t1": ["y", "x"], "t2": ["x", "y"]}, ["x", "x"]),
        ({"t1": [-2, -2, 1], "t2": [2, 0, 2], "t3": [-1, -1, -1]}, ["-2", "2", "-1"]),
        ({"t1": ["007", "007", "7"], "t2": ["None", "None", "007"]}, ["007", "None"]),
        ({"t1": [100, 100, 100, 1e25], "t2": [50.5, 50.5, 50.5, 50.5]}, [100, 50.5]),
    ],
)
def test_odd_crowds_get_finite_results_under_their_own_labels(truth, tasks, expected):
    found = truth(answers(**tasks))
    assert found["truth"].tolist() == pytest.approx(expected)
    assert np.isfinite(found.select_dtypes("number")).all(axis=None)
    assert found["confidence"].between(0, 1).all()
    assert np.isfinite(truth(answers(**tasks), show="workers")["expertise"]).all()


def test_a_class_that_a_worker_never_uses(truth):
    crowd, right = labelling_crowd(0, tasks=200, workers=5, each=5, skill=4)
    crowd["value"] = crowd["value"].mask((crowd["worker"] == "w0") & (crowd["value"] == "3"), "2")
    found = truth(as_given(crowd))
    assert (found["truth"][right.index[right == "3"]] == "3").mean() > 0.9
    assert found["confidence"].between(0, 1).all()


def test_a_worker_who_answers_again_still_has_one_vote(truth):
    assert truth(table("task worker answer\n" + "t a x\n" * 5 + "t b y\nt c y"))["truth"].item() == "y"


def test_a_tie_is_marked_and_always_falls_the_same_way(truth):
    for order in (["x", "y"], ["y", "x"]):
        assert truth(answers(t=order))[["truth", "tied"]].to_numpy().tolist() == [["x", True]]


def test_a_word_among_numbers_is_reported_and_is_not_zero(truth):
    given = answers(t1=[20.5, "20,5", "dunno"], t2=[31.5, 30, 32])
    assert truth(given)["truth"]["t1"] == pytest.approx(20.5, abs=0.2)
    assert truth(given, show="unread").to_numpy().tolist() == [["c", "dunno"]]


@pytest.mark.parametrize(
    ("typed", "number"),
    [
        ("$1,250.50", 1250.5),
        ("1 250,5 €", 1250.5),
        ("1'250.5", 1250.5),
        ("45.5 %", 45.5),
        ("(3.5)", -3.5),
        ("3.5-", -3.5),
        ("\uff13\uff0e\uff15", 3.5),
    ],
)
def test_numbers_are_read_as_people_type_them(truth, typed, number):
    assert truth(answers(t=[typed, typed]))["truth"].item() == pytest.approx(number)


def test_full_width_letters_are_the_same_label_and_a_superscript_is_not(truth):
    found = truth(answers(t=["ok", "OK", "ok", "\uff4f\uff4b"], u=["x2", "x\u00b2"]))
    assert found["votes"].tolist() == ["ok: 4", "x2: 1; x\u00b2: 1"]


def test_signs_keep_labels_apart(truth):
    assert truth(answers(t=["5%", "5%", "$5", "5"], u=["$5", "$5", "5%"]))["truth"].tolist() == ["5%", "$5"]


def test_the_decimal_mark_can_be_given_and_bad_rows_skipped(cli, tmp_path):
    (tmp_path / "a.csv").write_text('task,worker,answer\nt,a,"1,250"\nt,b,"1,250"\nt,,9\n')
    assert cli("truth", "a.csv").exit_code == 2
    result = cli("truth", "a.csv", "--decimal", ",", "--skip-bad-rows", "--format", "json")
    assert json.loads(result.stdout)[0]["truth"] == 1.25
    assert "bad rows left out: 1" in result.stderr


def test_the_kind_can_be_overridden(truth):
    given = answers(t1=[1, 2, 2], t2=[4, 4, 5])
    assert truth(given)["truth"].tolist() == ["2", "4"]
    found = truth(given, kind="numeric")
    assert (found["low"] < found["truth"]).all() and 1 < found["truth"]["t1"] <= 2


def test_each_question_is_a_task_of_its_own_kind(truth):
    given = pd.concat(
        [answers(t=["x", "x"]).assign(question="what"), answers(t=[7.5, 7.5]).assign(question="size")]
    )
    found = truth(given).set_index("question")
    assert found["truth"].to_dict() == {"what": "x", "size": 7.5}
    assert found["confidence"].between(0.1, 1).all() and found["tied"].tolist() == [False, False]


def test_known_answers_show_whom_to_believe(truth):
    given = answers(**{f"t{n}": ["yes", "no", "no"] for n in range(13)})
    found = truth(given, known=pd.DataFrame({"task": [f"t{n}" for n in range(12)], "truth": "yes"}))
    assert truth(given)["truth"]["t12"] == "no"
    assert found["truth"]["t12"] == "yes" and found["confidence"]["t0"] == 1


def test_past_records_settle_a_dispute(trust):
    trust.load(answers(t=["x", "y"]))
    assert trust.truth()["truth"].item() == "x"
    past = {
        "requester": "r",
        "worker": ["a", "b"] * 20,
        "status": ["rejected", "approved"] * 20,
        "id": range(40),
    }
    trust.load(pd.DataFrame(past))
    assert trust.truth()["truth"].item() == "y"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "numeric"}, "No answer is a number"),
        ({"kind": "ordinal"}, "There is no kind"),
        ({"method": "mean", "kind": "categorical"}, "is for numeric answers"),
        ({"decay": 2}, "between 0 and 1"),
        ({"known": table("task truth\nother x")}, "names none of the tasks"),
        ({"known": table("task truth\nt x\nt y")}, "two different answers"),
    ],
)
def test_mistakes_are_named(truth, options, message):
    with pytest.raises(InputError, match=message):
        truth(answers(t=["x", "y"]), **options)


def test_one_requesters_answers_are_screened_and_their_truths_stored(trust):
    trust.load(table("requester worker status\nr w0 approved"))
    with pytest.raises(InputError, match="no answers"):
        trust.truth()
    crowd, right = labelling_crowd(0, tasks=200, workers=12, spread=0.2, skill=2.5, skew=0.3)
    rng = np.random.default_rng(0)
    added = careless_workers(crowd, rng, "random", [120]), copying_ring(crowd, right, rng, [60] * 3, pool=70)
    given = as_given(pd.concat([crowd, *added]))
    verdicts = trust.screen(given)
    spam = verdicts[verdicts["verdict"] == "spam"].sort_index()
    assert spam.index.tolist() == ["copier0", "copier1", "copier2", "random0"]
    assert spam["ring"].nunique() == 1 and spam["reason"]["random0"].startswith("Answers at random")

    found, read = trust.truth(), trust.context.graph.run
    assert found["truth"].equals(trust.truth(given)["truth"])
    stored = read("MATCH (t:Task) RETURN t.task AS task, t.truth AS truth, t.confidence AS confidence")
    assert {row["task"]: row["truth"] for row in stored} == found["truth"].to_dict()
    query = (
        "MATCH (w:Worker {id: 'random0'}) RETURN w.expertise_domains AS domains, w.expertise_levels AS levels"
    )
    assert read(query) == [{"domains": ["general"], "levels": [0]}]

    trust.label("random0", "honest")
    trust.label("w1", "spam")
    assert trust.truth(show="workers")["spam"][["random0", "w1"]].tolist() == [False, True]


@pytest.mark.parametrize("method", ["default", "majority", "dawid-skene"])
def test_a_choice_of_several_options_is_a_set(truth, method):
    given = answers(t1=["fig#pear#plum", "plum#fig#pear", "pear#fig", "fig#plum"], t2=["pear"] * 4)
    assert truth(given, method=method)["truth"].tolist() == ["fig,pear,plum", "pear"]


def test_numbered_options_are_no_decimals(truth):
    found = truth(answers(t1=["1,3", "1,3", 1], t2=[2, "2,4", "2,4"], t3=["3,5", "3,5", 4], t4=[1, 1, "1,2"]))
    assert found["truth"].tolist() == ["1,3", "2,4", "3,5", "1"]
    assert found["votes"]["t1"] == "1: 3; 3: 2"


def test_a_known_set_stands_and_other_questions_are_left_alone(truth):
    given = pd.concat(
        [
            answers(t1=["a;b", "a", "a"], t2=["b;c", "c;b", "B"]).assign(question="tags"),
            answers(t1=[7.5, 7.5]).assign(question="size"),
            answers(t1=["to be\nor not", "to be\nor not"]).assign(question="quote"),
        ]
    )
    found = truth(given, known=pd.DataFrame({"task": ["t1"], "question": "tags", "truth": "z;a"}))
    found = found.set_index("question", append=True)
    assert found["truth"]["t1"].to_dict() == {"quote": "to be\nor not", "size": 7.5, "tags": "a,z"}
    assert found["confidence"]["t1", "tags"] == 1


def test_the_votes_stand_beside_each_truth(truth):
    found = truth(answers(t1=["dog", "Cat", "Cat"], t2=list("abcdefgh"), t3=["x" * 100]))
    assert found["votes"].tolist() == [
        "Cat: 2; dog: 1",
        "a: 1; b: 1; c: 1; d: 1; e: 1; f: 1; others: 2",
        "x" * 39 + "…: 1",
    ]


def test_the_inputs_stand_beside_each_truth(trust, tmp_path):
    truth = trust.truth
    rows = [f"A{n},H{n // 2},w{n % 2},Submitted,pic{n // 2}.png,yes{n // 2},fig" for n in range(4)]
    header = "AssignmentId,HITId,WorkerId,AssignmentStatus,Input.image,Input.truth,Answer.fruit"
    (tmp_path / "batch.csv").write_text("\n".join([header, *rows]))
    found = truth(tmp_path / "batch.csv")
    assert found[["truth", "input.image"]].to_numpy().tolist() == [["fig", "pic0.png"], ["fig", "pic1.png"]]
    trust.load(tmp_path / "batch.csv")
    pd.testing.assert_frame_equal(truth(), found)
    assert truth(answers(t=["x", "x"]).assign(text="Which?"))["text"].tolist() == ["Which?"]


def test_known_answers_need_a_question_only_where_a_task_has_several(truth):
    survey = pd.concat(
        [answers(q1=["x", "y"]).assign(question="q1"), answers(q2=["x"]).assign(question="q2")]
    )
    assert truth(survey, known=table("task truth\nq1 y"))["truth"].tolist() == ["y", "x"]
    with pytest.raises(InputError, match="needs a question column"):
        truth(survey.assign(task="q1"), known=table("task truth\nq1 y"))


def test_long_inputs_are_cut_on_the_screen_and_whole_in_a_file(cli):
    answers(t=["x", "x"]).assign(text="word " * 99 + "end").to_csv("long.csv", index=False)
    assert "end" not in cli("truth", "long.csv").stdout
    assert "word end" in cli("truth", "long.csv", "--format", "csv").stdout
