"""Which columns of a download are questions, and which answers count."""

import json

import pandas as pd
import pytest

from trusttrace.errors import InputError


def batch_of(columns, rows):
    """An MTurk batch in which workers a, b and c answer each task in turn."""
    work = pd.DataFrame(
        [[f"H{at // 3}", f"A{at}", "abc"[at % 3], "Submitted"] for at in range(len(rows))],
        columns=["HITId", "AssignmentId", "WorkerId", "AssignmentStatus"],
    )
    return work.join(pd.DataFrame(rows, columns=columns).add_prefix("Answer.")).to_csv(index=False)


def values(found):
    return {task: list(answers.values()) for task, answers in found.items()}


TICKS = [(1, 0), (0, 1), (1, 1), (0, 0), (1, 0), (1, 0)]


@pytest.mark.parametrize(
    "content",
    [
        batch_of(["fruit.fig", "fruit.pear"], [list(map(bool, row)) for row in TICKS]),
        *(
            batch_of(
                ["taskAnswers"], [[write([{"fruit": {"fig": bool(a), "pear": bool(b)}}])] for a, b in TICKS]
            )
            for write in (json.dumps, repr)
        ),
    ],
)
def test_a_group_of_checkboxes_is_one_question(votes, read, content):
    assert values(votes(content)) == {
        ("H0", "fruit"): ["fig", "pear", "fig\npear"],
        ("H1", "fruit"): ["(none)", "fig", "fig"],
    }
    assert len(read(content).withdrawn) == 12


@pytest.mark.parametrize("ticks", [("on", "on"), ("fig", "pear")])
def test_checkboxes_that_are_blank_unless_ticked(votes, ticks):
    rows = [[tick if on else None for tick, on in zip(ticks, row, strict=True)] for row in TICKS[:3]]
    assert votes(batch_of(["q_fig", "q_pear"], rows)) == {
        ("H0", "q"): {"a": "fig", "b": "pear", "c": "fig\npear"}
    }


def test_radio_buttons_with_a_name_each(votes):
    rows = [[at % 3 == button for button in range(3)] for at in range(12)]
    found = values(votes(batch_of(["fig.on", "pear.on", "plum.on"], rows)))
    assert list(found.values()) == [["fig", "pear", "plum"]] * 4


def test_unanimous_answers_to_a_column_for_each_item_are_answers(read):
    rows = [[True, False, None, None]] * 3 + [[None, None, True, False]] * 3
    answers = read(batch_of(["d0_s0.on", "d0_s1.on", "d1_s0.on", "d1_s1.on"], rows)).answers
    assert len(answers) == 12 and answers["task_id"].nunique() == 4


def test_a_name_alone_does_not_make_a_question_personal_or_a_remark(read):
    rows = [["m", "no", "31", "fine"]] * 3 + [
        ["f", "yes", "31", "thanks for the task"],
        *[["f", "N/A", "31", ""]] * 2,
    ]
    answers = read(batch_of(["gender", "is_comment_toxic", "age", "comments"], rows)).answers
    assert answers["question"].value_counts().to_dict() == {"gender": 6, "is_comment_toxic": 6}


def test_rare_sets_of_common_options_are_not_free_text(read):
    sets = ["|".join(option for bit, option in enumerate("abcde") if at >> bit & 1) for at in range(1, 31)]
    assert len(read(batch_of(["tags"], [[chosen] for chosen in sets])).answers) == 30


def test_a_damaged_form_is_reported(refusal):
    assert "rows '3'" in refusal(batch_of(["taskAnswers"], [['[{"a": 1}]'], ['[{"a": ']]))


def test_answers_with_no_prefix_are_asked_for(read):
    batch = read(batch_of(["fruit"], [["fig"]] * 6).replace("Answer.", ""))
    assert batch.answers.empty and "--answers" in batch.notes[0] and "'fruit'" in batch.notes[0]


def result(choice, **region):
    return [{"from_name": "q", "value": {"choices": [choice], **region}}]


def annotation(number, choice, **more):
    return {"id": number, "completed_by": number % 10, "lead_time": 2, "result": result(choice), **more}


def test_questions_are_decided_over_all_files(votes):
    long = "a label of many words, number "
    files = {
        f"{task}{worker}": json.dumps(
            annotation(10 * task + worker, f"{long}{task}", task={"id": task, "data": {}})
        )
        for task in (1, 2)
        for worker in (1, 2)
    }
    assert values(votes(files)) == {("1", "q"): [f"{long}1"] * 2, ("2", "q"): [f"{long}2"] * 2}


def test_skips_and_reviewers_fixes_are_not_the_annotators_answers(votes):
    fixed = {"last_action": "fixed_and_accepted"}
    review = {
        "accepted": True,
        "fixed_annotation_history": 7,
        "previous_annotation_history_result": result("own"),
    }
    annotations = [
        annotation(1, "own"),
        annotation(2, "skipped", was_cancelled=True),
        annotation(3, "fix", **fixed, reviews=[7]),
        annotation(4, "fix", **fixed, reviews=[review]),
        annotation(
            5, "fix", **fixed, history=[{"action": "submitted", "created_by": 5, "result": result("own")}]
        ),
        annotation(6, "fix", last_action="updated", last_created_by=9),
        annotation(7, "own", last_action="accepted", last_created_by=9),
    ]
    found = votes(json.dumps([{"id": 1, "data": {}, "annotations": annotations}]))
    assert found == {("1", "q"): dict.fromkeys("1457", "own")}


def test_regions_are_said_not_to_be_read(votes):
    annotations = [annotation(1, "", result=result("good", start=0, end=4))]
    with pytest.raises(InputError, match=r"regions .* aren't read"):
        votes(json.dumps([{"id": 1, "data": {}, "annotations": annotations}]))


def test_turkle(read):
    batch = read(
        "HITId,AssignmentId,WorkerId,AcceptTime,Input.text,Answer.fruit,Turkle.Username\n"
        '1,10,4,Mon Mar 04 10:00:00 UTC 2024,"a ""b""",fig,ann\n'
    )
    assert batch.transactions[["key", "worker", "platform"]].values.tolist() == [["mturk:10", "4", "turkle"]]
    assert batch.answers["value"].tolist() == ["fig"]
    assert json.loads(batch.answers["inputs"][0]) == {"text": 'a "b"'}
    assert batch.accounts["worker"]["username"].to_dict() == {"4": "ann"}


def test_prodigy(votes):
    def lines(view):
        rows = [("a", ["x"], "accept"), ("b", ["y"], "ignore")]
        return "\n".join(
            json.dumps(
                {
                    "_task_hash": -1,
                    "_view_id": view,
                    "_annotator_id": who,
                    "accept": chosen,
                    "answer": verdict,
                }
            )
            for who, chosen, verdict in rows
        )

    assert votes(lines("choice")) == {"-1": {"a": '["x"]'}}
    with pytest.raises(InputError, match="marks regions"):
        votes(lines("ner_manual"))


def test_zooniverse(votes):
    steps = [
        {"task": "T0", "value": "Yes"},
        {"task": "T1", "value": [{"task": "T2", "value": ["b", "a"]}]},
        {"task": "T3", "value": [{"x": 1, "y": 2}]},
    ]
    row = {"classification_id": 1, "user_name": "ann", "workflow_id": 5, "subject_ids": 9}
    found = votes(pd.DataFrame([{**row, "annotations": json.dumps(steps)}]).to_csv(index=False))
    assert found == {("9", "T0 of 5"): {"ann": "Yes"}, ("9", "T2 of 5"): {"ann": "a\nb"}}
