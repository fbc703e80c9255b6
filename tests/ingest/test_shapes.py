"""Tables of answers in other shapes than a row for each, and tables with no header."""

import pandas as pd
import pytest

from trusttrace.errors import InputError
from trusttrace.ingest.batch import ReadOptions
from trusttrace.ingest.lists import read_table
from trusttrace.ingest.sources import read_file

FRUIT = {"t1": {"ann": "fig", "bo": "fig"}, "t2": {"ann": "pear", "bo": "plum"}}


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("item,ann,bo\nt1,fig,fig\nt2,pear,plum\n", {}),
        ("id,sentence,ann,bo,majority,gold\nt1,one,fig,fig,fig,fig\nt2,two,pear,plum,pear,\n", {}),
        ("ann;bo;words;essay\nfig;fig;250;t1\npear;plum;410;t2\n", {}),
        ("item,ann,bo,cy\nt1,fig,fig,x\nt2,pear,plum,y\n", {"annotators": ["ann", "b*"]}),
        ("item,ann,bo,cy\nt1,fig,fig,x\nt2,pear,plum,y\n", {"answers": ["ann", "bo"]}),
        ("item,worker1,label1,worker2,label2\nt1,ann,fig,bo,fig\nt2,bo,plum,ann,pear\n", {}),
        (
            "item,rater_a_id,rater_a_label,rater_b_id,rater_b_label\nt1,ann,fig,bo,fig\nt2,bo,plum,ann,pear\n",
            {},
        ),
        ("worker,t1,t2\nann,fig,pear\nbo,fig,plum\n", {"answers": ["t?"]}),
        ("id,class,user\nt1,fig,ann\nt1,fig,bo\nt2,pear,ann\nt2,plum,bo\n", {}),
        (
            "t1\tann\tfig\nt1\tbo\tfig\nt2\tann\tpear\nt2\tbo\tplum\n",
            {"columns": {"task": "1", "worker": "2", "answer": "3"}},
        ),
        ({"ann.csv": "id,label\nt1,fig\nt2,pear\n", "bo.tsv": "id\tlabel\nt2\tplum\nt1\tfig\n"}, {}),
        ({"ann/x.csv": "image,class\nt1,fig\nt2,pear\n", "bo/x.csv": "image,class\nt1,fig\nt2,plum\n"}, {}),
        (
            {
                "ann.csv": "id,text,label\n1,t1,fig\n2,t2,pear\n",
                "bo.csv": "id,text,label\n1,t2,plum\n2,t1,fig\n",
            },
            {},
        ),
    ],
)
def test_every_shape_gives_the_same_answers(votes, content, options):
    assert votes(content, **options) == FRUIT


def test_numbered_workers_with_several_questions(votes):
    found = votes("doc,Rater A tone,Rater B tone,Rater A topic,Rater B topic\nd,up,down,art,art\n")
    assert found == {
        ("d", "tone"): {"Rater A": "up", "Rater B": "down"},
        ("d", "topic"): {"Rater A": "art", "Rater B": "art"},
    }


@pytest.mark.parametrize("header", ["item,1,2", "essay,Ann,Bo"])
def test_columns_of_numbers_are_workers_if_their_ranges_meet(votes, header):
    found = votes(f"{header},words\ne1,3.5,4,250\ne2,2,about 2,410\ne3,5,2.5,380\n")
    assert [list(answers.values()) for answers in found.values()] == [
        ["3.5", "4"],
        ["2", "about 2"],
        ["5", "2.5"],
    ]


def test_labels_that_are_names_of_columns_make_no_header(votes):
    assert list(votes("item,ann,bo\nt1,question,answer\nt2,answer,answer\nt3,question,question\n")) == [
        "t1",
        "t2",
        "t3",
    ]


def test_among_a_loads_files_only_columns_of_words_are_taken_for_workers(file):
    assert len(read_file(file("task,ann,bo\nt1,fig,fig\n"), ReadOptions(), "fruit").answers) == 2
    tasks = file("task,width,height\nt1,3,4\nt2,5,4\n")
    with pytest.raises(InputError, match="--annotators"):
        read_file(tasks, ReadOptions(), "tasks")


def test_a_row_for_each_worker_keeps_unanimous_tasks(votes):
    found = votes("worker,t1,t2,t3\nann,fig,pear,lime\nbo,pear,pear,lime\n")
    assert list(found) == ["t1", "t2", "t3"] and found["t3"] == {"ann": "lime", "bo": "lime"}


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("Timestamp,Username", ["3/4/2024 10:00,a@example.org", "3/4/2024 10:01,b@example.org"]),
        ("Timestamp", ["3/4/2024 10:00", "3/4/2024 10:01"]),
        ("ID,Start time,Completion time,Email", ["1,,,anonymous", "2,,,anonymous"]),
    ],
)
def test_forms(votes, header, rows):
    found = votes(f"{header},Which fruit?,Rating\n{rows[0]},fig,3\n{rows[1]},pear,3\n")
    assert {task: list(answers.values()) for task, answers in found.items()} == {
        "Which fruit?": ["fig", "pear"],
        "Rating": ["3", "3"],
    }
    assert "@" not in str(found)


def test_files_whose_tasks_repeat_are_not_one_worker_each(votes):
    text = "task,who,answer\nt1,a,fig\nt1,b,fig\n"
    with pytest.raises(InputError, match="has no worker column"):
        votes({"may.csv": text, "june.csv": text})


@pytest.mark.parametrize(
    ("text", "lacks"),
    [
        ("text,answer,annotator\nx,fig,a\nx,fig,b\n", "has no task column."),
        ("requester,worker,status,task\nr,w,ok,t\n", "has no answer column."),
        ("1,1,0\n1,2,0\n", "--columns task=1,worker=2,answer=3"),
    ],
)
def test_truth_is_told_what_it_lacks_and_of_no_option_of_a_load(votes, text, lacks):
    with pytest.raises(InputError) as refused:
        votes(text)
    assert lacks in str(refused.value) and "--requester" not in str(refused.value)


def test_truth_needs_no_status_but_leaves_out_skipped_work(votes):
    text = "requester,task,worker,answer,status\nr,t,a,fig,done\nr,t,b,pear,Skipped\n"
    assert votes(text) == {"t": {"a": "fig"}}


def test_a_file_that_takes_no_options_is_told_of_none(file):
    with pytest.raises(InputError, match=r"month-first\. Write the year first\.$"):
        read_table(file("worker,time\na,01/02/2026\n"), ["worker", "time"], times=["time"])


def test_missing_marks_are_no_answers_and_renumber_nothing(read):
    text = "task,worker,answer,gold\nt,NA,NA,NA\nt,NA,fig,NA\nt,b,#N/A,NA\nt,c,None,NA\n"
    batch, whole = read(text), read(text, missing=[])
    assert batch.answers[["worker", "value"]].values.tolist() == [["NA", "fig"], ["c", "None"]]
    assert batch.answers["known"].isna().all() and "'NA', '#N/A': 2" in batch.notes[0]
    assert {*batch.answers["key"], *batch.withdrawn} == set(whole.answers["key"])
    assert batch.answers["key"][0] == whole.answers["key"][1]


@pytest.mark.parametrize(
    "text", ["# A graph\n# FromNodeId\tToNodeId\n0\t1\n1\t2\n", "0 1\n1 2\n", "source,target\n0,1\n1,2\n"]
)
def test_edges_with_no_sign_are_approvals(read, text):
    batch = read(text)
    assert batch.transactions[["requester", "worker", "outcome"]].values.tolist() == [
        ["0", "1", 1],
        ["1", "2", 1],
    ]
    assert batch.is_edge_list and "read as an approval" in batch.notes[0]


@pytest.mark.parametrize(
    "text", ["w1,spam\nw2,honest\nw3,spam\n", "7,1\n8,0\n9,1\n", "name,age\nbo,3\n", "p1,1.50\np2,2\n"]
)
def test_other_tables_of_two_columns_are_no_edges(refusal, text):
    assert "no requester column" in refusal(text)


@pytest.mark.parametrize(
    "columns", [None, ["source", "target", "rating", "time"], ["source", "target", "weight", "time"]]
)
def test_an_edge_list_as_a_dataframe_is_what_its_file_is(read, assert_same, columns):
    batch = read(pd.DataFrame([[6, 2, 4, 1289241911.72836], [2, 6, -10, 1289241941]], columns=columns))
    assert batch.is_edge_list
    assert_same(batch, read("6,2,4,1289241911.72836\n2,6,-10,1289241941\n"))


def test_double_colons(read):
    batch = read("1::1::5::978300760\n2::1::3::978302109\n", "ratings.dat")
    assert batch.transactions["rating"].tolist() == [5, 3] and batch.transactions["time"].notna().all()
    assert not batch.is_edge_list  # user 1 is not film 1


@pytest.mark.parametrize("header", ["", "who,what,name,words,how,at\n"])
def test_a_table_mapped_by_position_loses_no_row(read, header):
    text = header + "u1,700,Ann,fine,5,1393545600\nu2,700,Bo,poor,1,1393545700\n"
    batch = read(text, columns={"requester": "1", "worker": "2", "rating": "5"})
    assert batch.transactions[["requester", "rating"]].values.tolist() == [["u1", 5], ["u2", 1]]
