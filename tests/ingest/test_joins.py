"""Qualtrics with Prolific, and Label Studio's exports with each other."""

import json

import pandas as pd
import pytest

from trusttrace.ingest.platforms.joins import OtherInstallationError, joined

ANN, BO, CY = (letter * 24 for letter in "abc")
HEADER = (
    "StartDate,EndDate,Status,IPAddress,Duration (in seconds),Finished,ResponseId,Q1,Q2,Q3,PROLIFIC_PID\n"
)
WORDS = (
    "Start Date,End Date,Response Type,IP Address,Duration (in seconds),Finished,Response ID,"
    "What is your Prolific ID?,How ripe?,Pay attention and pick 2,PROLIFIC_PID\n"
)
IMPORT_IDS = (
    '"{""ImportId"":""startDate"",""timeZone"":""America/Denver""}"' + ',"{""ImportId"":""x""}"' * 10 + "\n"
)
WHEN = "2024-03-04 03:00:00,2024-03-04 03:05:00"
RESPONSES = (
    f"{WHEN},1,,9,1,R_0,test,1,1,\n"
    f"{WHEN},0,192.0.2.1,300,1,R_1,typo,4,2,{ANN}\n"
    f"{WHEN},8,192.0.2.2,300,1,R_2,{BO.upper()}@email.prolific.com,5,1,\n"
    f"{WHEN},0,192.0.2.3,20,0,R_3,{CY},,,{CY}\n"
)
QUALTRICS = HEADER + WORDS + IMPORT_IDS + RESPONSES
PROLIFIC = (
    "Submission id,PROLIFIC_PID,Status,Started at,Completed at,Time taken\n"
    f"s1,{ANN},AWAITING REVIEW,2024-03-04T09:59:00Z,2024-03-04T10:04:00Z,360\n"
    f"s2,{BO},APPROVED,2024-03-04T09:59:00Z,2024-03-04T10:06:00Z,420\n"
    f"s0,{BO},REJECTED,2024-02-01T09:59:00Z,2024-02-01T10:06:00Z,420\n"
)


def test_qualtrics_status_is_no_decision(read):
    batch = read(QUALTRICS)
    rows = batch.transactions
    assert rows[["worker", "status"]].values.tolist() == [[ANN, "pending"], [BO, "pending"], [CY, "started"]]
    assert set(rows["time"]) == {pd.Timestamp("2024-03-04 10:05", tz="UTC")}
    assert set(batch.answers["question"]) == {"Q3"}  # the attention check


@pytest.mark.parametrize("text", [HEADER + WORDS + RESPONSES, HEADER + RESPONSES, QUALTRICS + QUALTRICS])
def test_qualtrics_with_other_header_rows(read, text):
    assert read(text).transactions["key"].tolist() == [f"qualtrics:R_{number}" for number in (1, 2, 3)]


def test_the_row_of_words_is_no_header_for_having_more_known_names(read):
    text = QUALTRICS.replace("How ripe?", "Rating").replace("Pay attention and pick 2", "Score")
    assert set(read(text, answers=["Q2"]).answers["question"]) == {"Q2"}


def test_qualtrics_with_a_requester_or_no_ids_is_still_undecided(read):
    text = "requester,StartDate,Status,Progress,Finished,workerId\nAcme,2024-03-04,0,100,1,w\n"
    assert read(text).transactions[["requester", "status"]].values.tolist() == [["Acme", "pending"]]


def test_a_surveys_answers_on_request(read, votes):
    assert votes(QUALTRICS) == {"Q2": {ANN: "4", BO: "5"}, "Q3": {ANN: "2", BO: "1"}}
    answers = read(QUALTRICS, answers=["Q2"], checks={"Q3": "2"}).answers
    assert answers["known"].fillna("").tolist() == ["", "", "2", "2"]
    other_survey = read(QUALTRICS.replace("How ripe?", "How sweet?"), answers=["Q2"]).answers
    assert set(other_survey["task_id"]).isdisjoint(answers["task_id"])


def test_a_response_joins_its_participants_submission_of_that_day(read):
    survey, study = joined([read(QUALTRICS), read(PROLIFIC)])
    assert survey.transactions["worker"].tolist() == [CY] and len(study.transactions) == 3
    assert survey.answers["transaction"].tolist() == ["prolific:s1", "prolific:s2"]
    (later,) = joined([read(QUALTRICS)], study.transactions)
    assert later.answers.equals(survey.answers)


def test_a_submission_takes_the_key_of_a_response_that_was_stored_first(read):
    (study,) = joined([read(PROLIFIC)], read(QUALTRICS).transactions)
    keys = ["qualtrics:R_1", "qualtrics:R_2", "prolific:s0"]
    assert study.transactions["key"].tolist() == keys
    survey, again = joined([read(QUALTRICS), read(PROLIFIC)], study.transactions)
    assert (
        again.transactions.equals(study.transactions) and survey.answers["transaction"].tolist() == keys[:2]
    )


@pytest.mark.parametrize("loads", ["survey study", "survey, study", "study, survey"])
def test_the_graph_holds_a_response_and_its_submission_once(trust, file, loads):
    files = {"survey": file(QUALTRICS, "survey.csv"), "study": file(PROLIFIC, "study.csv")}
    for names in loads.split(","):
        trust.load([files[name] for name in names.split()], checks={"Q3": "2"} if "survey" in names else None)
    again = trust.load(list(files.values()), checks={"Q3": "2"})
    assert again["new"].sum() == 0
    work = trust.export_transactions().set_index("id")["status"].to_dict()
    assert work == {"s0": "rejected", "s1": "pending", "s2": "approved", "R_3": "started"}
    made = trust.export_decisions(approve_unflagged=True)
    assert made.upload["submission_id"].tolist() == ["s1"] and made.suggestions["known_right"].tolist() == [1]


def export(created, images="ab", upload="00000000"):
    def task(number, image):
        result = [{"from_name": "q", "value": {"choices": [image]}}]
        annotation = {
            "id": number,
            "completed_by": 1,
            "created_at": created,
            "lead_time": 2,
            "result": result,
        }
        return {
            "id": number,
            "data": {"image": f"/data/upload/1/{upload}-{image}.jpg"},
            "annotations": [annotation],
        }

    return json.dumps([task(number, image) for number, image in enumerate(images, 1)])


MARCH, APRIL = "2024-03-04T10:00:31Z", "2024-04-04T10:00:00Z"


def test_an_annotator_has_one_id_in_the_json_and_the_csv(read):
    lines = [f"{at},{at},ann@example.org,2,2024-03-04 10:00,{choice}\n" for at, choice in enumerate("abc", 1)]
    table = read("".join(["id,annotation_id,annotator,lead_time,created_at,q\n", *lines]), answers=["q"])
    tasks = read(export(MARCH))
    for later in (joined([tasks, table])[1], *joined([table], tasks.transactions)):
        assert set(later.transactions["worker"]) == {"1"}
        assert later.answers["key"][:2].tolist() == tasks.answers["key"].tolist()


def test_another_installation_needs_a_name(read):
    stored = read(export(MARCH))
    with pytest.raises(OtherInstallationError, match="--installation NAME"):
        joined([read(export(APRIL))], stored.transactions)
    (named,) = joined([read(export(APRIL), installation="lab")], stored.transactions)
    for name in ("key", "worker", "task_id"):
        assert set(named.answers[name]).isdisjoint(stored.answers[name])


def test_truth_matches_the_tasks_of_annotators_who_each_ran_a_server(votes):
    found = votes({"ann.json": export(MARCH), "bo.json": export(APRIL, "ba", "11111111")})
    assert list(found.values()) == [{"ann:1": "a", "bo:1": "a"}, {"ann:1": "b", "bo:1": "b"}]
