"""Made-up downloads with the quirks of real ones."""

import json

import pandas as pd
import pytest

from trusttrace.errors import InputError
from trusttrace.ingest.batch import ReadOptions
from trusttrace.ingest.tables.own_columns import check_own_columns

WHEN = "Thu May 03 05:01:39 GMT 2012"
MTURK = (
    "HITId,HITTypeId,Title,Reward,RequesterAnnotation,AssignmentId,WorkerId,AssignmentStatus,AcceptTime,"
    "SubmitTime,ApprovalTime,RejectionTime,WorkTimeInSeconds,Input.url,Answer.kind.label,Answer.version,"
    "Answer.why,Answer.contact,Answer.age,Approve,Reject\r"
    f"H1,T,Sort,$0.06 ,BatchId:12;,A1,W1,Approved,{WHEN},{WHEN},Wed May 02 23:25:18 PDT 2012,,18,u,cat,2,"
    '"it has ears,\nand a tail too",a@example.org,31\r'
    f"H1,T,Sort,$0.06 ,BatchId:12;,A2,W2,Rejected,{WHEN},{WHEN},,{WHEN},3,u,dog,2,no idea what that is,,45\r"
    f"H2,T,Sort,$0.06 ,BatchId:12;,A3,W1,Submitted,{WHEN},{WHEN},,,9,u,cat,2,,a@example.org,31\r"
)
TOLOKA = (
    "INPUT:left\tINPUT:right\tOUTPUT:same\tGOLDEN:same\tASSIGNMENT:assignment_id\tASSIGNMENT:worker_id\t"
    "ASSIGNMENT:status\tASSIGNMENT:started\tASSIGNMENT:submitted\r\n"
    "a\tb\tyes\tyes\t00000000ff--1\tw1\tAPPROVED\t2024-02-04T19:13:00.5\t2024-02-04T19:14:00.5\r\n"
    "a\tc\tno\t\t00000000ff--1\tw1\tAPPROVED\t2024-02-04T19:13:00.5\t2024-02-04T19:14:00.5\r\n"
    "\t\t\t\t\t\t\t\t\r\n"
    "a\tb\t\tyes\t00000000ff--2\tw2\tEXPIRED\t2024-02-04T19:15:00\t\r\n"
)
CROWDFLOWER = (
    "id,_unit_id,_created_at,_id,_started_at,_tainted,_worker_id,_country,_ip,topic,topic_gold,text\n"
    'x,1,7/9/2014 21:09:49,11,7/9/2014 21:09:00,true,w1,XAE,192.0.2.1,"cars\nboats",cars,one\n'
    "x,1,7/9/2014 21:10:49,12,7/9/2014 21:10:00,false,w2,XAB,192.0.2.1,cars,cars,one\n"
    "y,2,7/9/2014 21:11:49,13,7/9/2014 21:11:00,false,w2,XAB,192.0.2.2,boats,,two\n"
)


def column(table, name):
    return table[name].astype(object).where(table[name].notna(), None).tolist()


def test_mturk_batch(read):
    batch = read(MTURK)
    rows = batch.transactions
    assert column(rows, "key") == ["mturk:A1", "mturk:A2", "mturk:A3"]
    assert column(rows, "outcome") == [1, 0, None]
    first = rows.iloc[0][["requester", "task", "reward", "seconds", "batch", "platform"]]
    assert first.tolist() == ["me", "H1", 0.06, 18, "12", "mturk"]
    assert rows["decided_at"].dt.strftime("%H:%M").tolist()[:2] == ["06:25", "05:01"]
    assert set(batch.answers["question"]) == {"kind.label", "version"}
    notes = " ".join(batch.notes)
    assert all(why in notes for why in ("free text: 'why'", "personal: 'contact', 'age'"))


@pytest.mark.parametrize(
    ("asked", "questions"),
    [
        (["Answer.version", "WHY"], {"version", "why"}),
        (["Answer.k*", "wh?"], {"kind.label", "why"}),
        (["kind"], {"kind.label"}),
        (["Input.*"], {"Input.url"}),
    ],
)
def test_questions_can_be_picked(read, asked, questions):
    assert set(read(MTURK, answers=asked).answers["question"]) == questions


def test_a_question_that_no_file_has(read):
    with pytest.raises(InputError, match=r"no file has a column 'colour'.*'Answer.why'"):
        check_own_columns([read(MTURK, answers=["colour"])], ReadOptions(answers=["colour"]))


def test_another_requester_or_file_name_changes_no_key(read):
    one, other = read(CROWDFLOWER, "f5.csv"), read(CROWDFLOWER, "renamed.csv", requester="Acme")
    assert set(other.transactions["requester"]) == {"Acme"}
    assert one.transactions["key"].equals(other.transactions["key"])
    assert one.answers[["key", "task_id"]].equals(other.answers[["key", "task_id"]])


def test_two_downloads_in_one_file_hold_each_answer_once(read):
    batch = read(MTURK + MTURK.replace("Submitted", "Approved"))
    assert column(batch.transactions, "status") == ["approved", "rejected", "pending", "approved"]
    assert len(batch.answers) == 6


def test_mturk_command_line(read):
    text = (
        '"hitid"\t"assignmentid"\t"workerid"\t"assignmentstatus"\t"assignmentsubmittime"\t"Answer.pick"\n'
        f'"H1"\t"A1"\t"W1"\t"Approved"\t"{WHEN}"\t"""hat"""\n"H1"\t"A2"\t"W2"\t"Approved"\t"{WHEN}"\t"2"\n"H1"\n'
    )
    batch = read(text)
    assert len(batch.transactions) == 2 and batch.answers.empty and "one task" in batch.notes[-1]
    assert column(read(text, answers=["pick"]).answers, "value") == ["hat", "2"]


def test_mturk_forms_packed_as_json(read):
    rows = {
        "HITId": ["H1", "H2"],
        "AssignmentId": ["A1", "A2"],
        "WorkerId": "W",
        "AssignmentStatus": "Approved",
    }
    packed = [json.dumps([{"kind": {"label": label}}]) for label in ("cat", "dog")]
    answers = read(pd.DataFrame({**rows, "Answer.taskAnswers": packed})).answers
    assert answers[["question", "value"]].values.tolist() == [["kind.label", "cat"], ["kind.label", "dog"]]


def test_mturk_single_hit(read):
    batch = read(
        "HitId,HitTitle,AssignmentId,WorkerId,Status,AcceptTime,SubmitTime,Answer 1\n"
        f"H1,Quiz,A1,W1,Approved,Thu May 03 05:00:39 GMT 2012,{WHEN},1,\n"
    )
    assert batch.transactions[["key", "outcome", "seconds"]].values.tolist() == [["mturk:A1", 1, 60]]


def test_a_table_that_names_its_requesters_is_plain(read):
    rows = read(
        "requester,HITId,AssignmentId,WorkerId,AssignmentStatus\nAcme,H1,A1,W1,Approved\n"
    ).transactions
    assert rows[["requester", "id", "task"]].values.tolist() == [["Acme", "A1", "H1"]]


def test_toloka_pages(read):
    batch = read(TOLOKA)
    assert column(batch.transactions, "status") == ["approved", "expired"]
    assert column(batch.transactions, "outcome") == [1, None]
    assert set(batch.transactions["batch"]) == {"255"}
    assert batch.answers["task"].nunique() == 2
    assert batch.answers[["value", "seconds"]].values.tolist() == [["yes", 30], ["no", 30]]
    assert column(batch.answers, "known") == ["yes", None]


def test_toloka_with_columns_left_out(read, refusal):
    text = TOLOKA.replace("ASSIGNMENT:assignment_id", "a").replace("ASSIGNMENT:status", "b")
    assert column(read(text).transactions, "status") == ["pending", "pending"]
    assert "ASSIGNMENT:worker_id" in refusal(TOLOKA.replace("ASSIGNMENT:worker_id", "c"))


def test_crowdflower(read):
    batch = read(CROWDFLOWER, "f505.csv")
    assert batch.transactions.iloc[0][["id", "status", "batch"]].tolist() == ["11", "pending", "505"]
    assert set(batch.transactions["time"].dt.month) == {7}
    assert column(batch.answers, "value") == ["boats\ncars", "cars", "boats"]
    stored = batch.transactions.to_csv() + batch.answers.to_csv()
    assert "192.0.2" not in stored and "XAB" not in stored and batch.identifiers.empty and not batch.accounts


def test_answers_that_look_like_inputs_are_asked_for(read):
    batch = read(CROWDFLOWER.replace("topic_gold", "other"))
    assert batch.answers.empty
    assert "--answers" in batch.notes[0] and batch.notes[0].endswith("one task: 'topic'.")


def annotation(number, worker, choices, **more):
    result = [
        {"from_name": "mood", "value": {"choices": choices}},
        {"from_name": "box", "value": {"x": number, "rectanglelabels": ["face"]}},
    ]
    created = "2024-03-02T23:02:57.468714Z"
    return {
        "id": number,
        "completed_by": worker,
        "created_at": created,
        "lead_time": 2.5,
        "result": result,
        **more,
    }


def test_label_studio_json_and_csv_agree(read, assert_same):
    tasks = [
        {"id": 1, "project": 9, "data": {"id": "x"}, "annotations": [annotation(11, 5, ["sad", "calm"])]},
        {
            "id": 2,
            "project": 9,
            "data": {},
            "annotations": [annotation(12, {"id": 6, "email": "a@b.c"}, ["glad"])],
        },
        {"id": 3, "project": 9, "data": {}, "annotations": [], "drafts": [annotation(13, "a@b.c", ["sad"])]},
    ]
    table = pd.DataFrame({"id": [1, 2], "annotation_id": [11, 12], "annotator": [5, 6], "lead_time": 2.5})
    table = table.assign(
        created_at="2024-03-02T23:02:57.468714Z", mood=['{"choices": ["sad", "calm"]}', "glad"]
    )
    from_json = read(json.dumps(tasks))
    assert column(from_json.answers, "value") == ["calm\nsad", "glad"]
    assert column(from_json.answers, "inputs") == ['{"id": "x"}', None]
    from_json.answers["inputs"] = pd.Series(dtype="str")  # the CSV doesn't mark its inputs
    assert_same(from_json, read(table.to_csv(index=False), "project-9-at-2024.csv", answers=["mood"]))


def test_label_studio_reviews_and_ground_truth(read):
    states = [
        {"last_action": "fixed_and_accepted", "ground_truth": True},
        {"reviews": [{"accepted": False, "created_at": "2024-04-01T00:00:00Z"}]},
        {"was_cancelled": True, "last_action": "rejected"},
        {"last_action": "updated", "reviews": [4]},
    ]
    annotations = [annotation(number, number, [f"c{number}"], **state) for number, state in enumerate(states)]
    batch = read(json.dumps([{"id": 1, "data": {}, "annotations": annotations}]), answers=["mood"])
    assert column(batch.transactions, "status") == ["approved", "rejected", "returned", "pending"]
    assert set(batch.answers["known"]) == {"c0"}


def test_an_annotators_address_is_stored_only_on_request(read):
    text = "id,annotation_id,annotator,lead_time\n1,11,ann@example.org,3\n"
    assert column(read(text).transactions, "worker")[0].startswith("mail-")
    assert column(read(text, columns={"worker": "annotator"}).transactions, "worker") == ["ann@example.org"]


@pytest.mark.parametrize(
    "header",
    [
        "Submission id,Participant id,Status,Started at,Completed at,Time taken,Age",
        "session_id,participant_id,status,started_datetime,completed_date_time,time_taken,age",
    ],
)
def test_prolific(read, header):
    statuses = ["APPROVED", "REJECTED", "AWAITING REVIEW", "RETURNED", "TIMED-OUT"]
    lines = [
        f"s{at},p{at},{status},2020-12-15 01:17:39.951000,,60.5,{at or 'CONSENT REVOKED'}"
        for at, status in enumerate(statuses)
    ]
    batch = read("\n".join([header, *lines]), f"prolific_export_{'5f' * 12}.csv", keep=["age"])
    assert column(batch.transactions, "outcome") == [1, 0, None, None, None]
    assert column(batch.transactions, "status")[2:] == ["pending", "returned", "expired"]
    assert set(batch.transactions["task"]) == {"5f" * 12}
    assert batch.accounts["worker"]["age"].to_dict() == {"p1": 1, "p2": 2, "p3": 3, "p4": 4}


def test_links_and_kept_columns_of_a_download(read):
    batch = read(CROWDFLOWER, keep=["country"], link=["ip"])
    assert batch.accounts["worker"]["country"].to_dict() == {"w1": "XAE", "w2": "XAB"}
    assert batch.identifiers[["id", "kind", "value"]].values.tolist() == [
        ["w1", "ip", "192.0.2.1"],
        ["w2", "ip", "192.0.2.1"],
        ["w2", "ip", "192.0.2.2"],
    ]


def test_a_spreadsheets_dates_are_not_guessed_where_the_platform_writes_the_year_first(read, refusal):
    text = "ASSIGNMENT:worker_id\tASSIGNMENT:assignment_id\tASSIGNMENT:started\nw\ta\t04.02.2024 19:13\n"
    assert "--date-order" in refusal(text)
    assert read(text, date_order="day-first").transactions["time"].dt.month.tolist() == [2]


def test_ids_that_a_script_saved_as_floats_do_not_count_again(read, assert_same):
    text = "_unit_id,_worker_id,_id,_started_at\n5{0},70{0},110{0},7/9/2014 21:09:49\n"
    assert_same(read(text.format(".0")), read(text.format("")))
