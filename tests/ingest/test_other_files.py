import io

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trusttrace.errors import InputError
from trusttrace.export.writing import write_csv
from trusttrace.graph.screening.verdicts import FIELDS
from trusttrace.ingest.accounts import read_accounts
from trusttrace.ingest.batch import ReadOptions
from trusttrace.ingest.lists import read_ids, read_table
from trusttrace.ingest.sources import list_files
from trusttrace.ingest.tables.own_columns import RESERVED, check_own_columns


def test_a_table_by_other_names(file):
    path = file("My labels\n\nAnnotator;Verdict;Hours;Note\n007; spam ;1,5;x\nNA;honest;;y\n")
    table = read_table(path, ["worker", "identity"], ["hours", "time"], numbers=["hours"], others=True)
    assert table.fillna(0).reset_index().values.tolist() == [
        [4, "007", "spam", 1.5, "x"],
        [5, "NA", "honest", 0, "y"],
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("worker\na\n", "no identity column"), ("worker,identity\na,\n", "row 2: the identity is")],
)
def test_a_table_that_lacks_something(file, text, cause):
    with pytest.raises(InputError, match=cause):
        read_table(file(text), ["worker", "identity"])


@pytest.mark.parametrize(
    "text",
    [
        "007\nclient\nAcme, Inc\n",
        "# checked in May\r\n007\r\n\r\n client \r\n007\r\nAcme, Inc",
        '\ufeffRequester ID\n007\nclient\n"Acme, Inc"\n',
        "Our partners\n\nrequester\n007\nclient\nAcme, Inc\n",
        "since;employer\n2020;007\n2021;client\n2022;Acme, Inc\n",
        '["007", "client", "Acme, Inc"]',
    ],
)
def test_lists_of_ids(file, text):
    assert read_ids(file(text)) == ["007", "client", "Acme, Inc"]


def test_a_folders_files(file, tmp_path):
    wanted = [file("1,2,3", name) for name in ("a.CSV", "b.tsv.gz", "may/c.json")]
    for name in (".a.csv", "~$a.xlsx", "a.csv.part", "_SUCCESS", "README.txt", ".trusttrace/a.csv"):
        file("1,2,3", name)
    file("worker,verdict,spam_probability\n", "out.csv")
    file("row,problem,requester\n", "skipped.csv")
    assert list_files([tmp_path, "-"]) == [*wanted, "-"]
    with pytest.raises(InputError, match="no file or folder"):
        list_files(tmp_path / "absent")


def test_formulas_are_disarmed_and_numbers_are_not():
    out = io.StringIO()
    write_csv(pd.DataFrame({"=id": ["=1+1", "@a", "-2+3", "-5", "a;b", " +x"], "n": -1.5}), out)
    cells = ["'=1+1", "'@a", "'-2+3", "-5", '"a;b"', "' +x"]
    assert out.getvalue().splitlines() == ["'=id,n", *(f"{cell},-1.5" for cell in cells)]


IDS = st.text("'\"=+-@#,;|\t\r\n \\<a1ë", min_size=1, max_size=6).filter(lambda text: text == text.strip())


@settings(max_examples=60)
@given(ids=st.lists(IDS, min_size=1, max_size=8))
def test_written_ids_read_back(tmp_path_factory, ids):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    write_csv(pd.DataFrame({"worker": ids, "identity": "spam"}), path)
    assert read_table(path, ["worker", "identity"])["worker"].tolist() == ids
    assert read_ids(path, "worker") == list(dict.fromkeys(ids))


ACCOUNTS = (
    "id,role,Country,Sign-up date,zip,vip,Verdict,E-mail,device_id\n"
    "w1,worker,NA,2024-01-31,01234,TRUE,x,a@example.org,D1\n"
    "w1,worker,NA,2024-01-31,01234,TRUE,x,a@example.org,unknown\n"
    "r1,Employer,DE,,99999,false,y,b@example.org,d1\n"
)


def test_accounts(file):
    batch = read_accounts(file(ACCOUNTS), ReadOptions(link=["device"]))
    assert batch.accounts["worker"].loc["w1"].to_dict() == {
        "country": "NA",
        "sign_up_date": pd.Timestamp("2024-01-31", tz="UTC"),
        "zip": "01234",
        "vip": True,
        "own_verdict": "x",
    }
    assert batch.accounts["requester"].index.tolist() == ["r1"]
    assert batch.identifiers.values.tolist() == [
        ["worker", "w1", "device", "d1"],
        ["requester", "r1", "device", "d1"],
    ]
    assert "'E-mail'" in batch.notes[0]


def test_a_kept_or_linked_column_must_be_in_some_file(file, read):
    options = ReadOptions(keep=["country", "shift"], link=["device"])
    work = read("requester,worker,status,shift\nr1,w1,ok,1\nr1,w1,ok,2\n", **vars(options))
    accounts = read_accounts(file(ACCOUNTS), options)
    assert work.kept["shift"].tolist() == [1, 2] and not work.accounts
    assert accounts.accounts["worker"].columns.tolist() == ["country"]
    check_own_columns([work, accounts], options)
    with pytest.raises(InputError, match="--keep: no file has a column 'country'"):
        check_own_columns([work], options)


def test_no_column_can_overwrite_a_verdict():
    assert RESERVED.issuperset(FIELDS)


@pytest.mark.parametrize(("last", "workers"), [("3,5", ["a", "b"]), ("4", ["a", "b", "Total"])])
def test_a_last_row_that_sums_the_others_is_nobody(file, last, workers):
    table = read_table(file(f"worker;capacity\na;1\nb;2,5\nTotal;{last}\n"), ["worker", "capacity"])
    assert table["worker"].tolist() == workers


def test_own_numbers_as_spreadsheets_write_them(file):
    text = "worker,score,code\na,5E-01,1e5\nb,\N{MINUS SIGN}2,2e3\n"
    assert read_accounts(file(text)).accounts["worker"].values.tolist() == [[0.5, "1e5"], [-2, "2e3"]]
