import bz2
import gzip
import io
import json
import lzma
import sys
import unicodedata
import zipfile

import pandas as pd
import pyarrow as pa
import pytest

from benchmarks.ingest.one_file import read_batch
from trusttrace.export.writing import write_csv

CLEAN = """requester,worker,status,time,task,reward,answer
Acme Ltd,007,approved,2024-01-31T10:00:00Z,t1,1250.5,2.5
Acme Ltd,Zoë,rejected,2024-02-03T23:30:15Z,t1,0.25,3.5
Bolt,NA,pending,2024-06-04T00:00:00Z,t2,12,cat
Bolt,1e5,returned,2024-07-15T12:00:00Z,t2,,dog
"""
HEADER, BODY = CLEAN.split("\n", 1)
FRAME = pd.read_csv(io.StringIO(CLEAN), dtype=str, keep_default_na=False)
TYPED = FRAME.assign(time=pd.to_datetime(FRAME["time"]), reward=[1250.5, 0.25, 12, None])


def test_the_clean_file(read):
    batch = read(CLEAN)
    rows = batch.transactions
    assert rows.index.tolist() == [2, 3, 4, 5]
    assert rows["worker"].tolist() == ["007", "Zoë", "NA", "1e5"]
    assert rows["outcome"].fillna(-1).tolist() == [1, 0, -1, -1]
    assert rows["reward"].fillna(-1).tolist() == [1250.5, 0.25, 12, -1]
    assert rows["time"][3] == pd.Timestamp("2024-02-03 23:30:15", tz="UTC")
    assert rows["platform"].isna().all() and not batch.anonymous and not batch.is_edge_list
    assert batch.answers["value"].tolist() == ["2.5", "3.5", "cat", "dog"]
    assert batch.answers["transaction"].tolist() == rows["key"].tolist()


TEXTS = {
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "a separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "capitals": HEADER.upper() + "\n" + BODY.replace("approved", "APPROVED"),
    "padding": CLEAN.replace(",", " , "),
    "padded quotes": FRAME.to_csv(index=False, quoting=1).replace('","', '", "'),
    "empty rows": "\n\n" + CLEAN.replace("\n", "\n\n,,,,,,\n  \n"),
    "a title": "Worker status, March\n\n# exported today\n" + CLEAN,
    "a last empty column": CLEAN.replace("\n", ",\n"),
    "rows one cell longer": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "two files joined": "\n".join([*CLEAN.splitlines()[:3], "\ufeff" + HEADER, *CLEAN.splitlines()[3:]]),
    "a code fence": f"```csv\n{CLEAN}```\n",
    "separate accents": unicodedata.normalize("NFD", CLEAN),
    "no-break spaces": CLEAN.replace(" ", "\xa0"),
    "other names": "Employer,Annotator ID,Decision,Submitted at,HIT,Pay,Label\n" + BODY,
    "other words": CLEAN.replace("approved", "Accepted").replace("pending", "Awaiting review"),
    "money": CLEAN.replace("1250.5", '"$1,250.50"'),
    "reversed": FRAME.iloc[::-1, ::-1].to_csv(index=False),
    "JSON": FRAME.to_json(orient="records", indent=1),
    "JSON by columns": FRAME.to_json(),
    "JSON by rows": FRAME.to_json(orient="index"),
    "JSON split": FRAME.to_json(orient="split"),
    "JSON lists": json.dumps(FRAME.to_dict("list")),
    "JSON wrapped": json.dumps({"count": 4, "rows": FRAME.to_dict("records")}),
    "JSON Lines": TYPED.to_json(orient="records", lines=True, date_format="iso"),
}


def saved(write):
    content = io.BytesIO()
    write(content)
    return content.getvalue()


def zipped(content):
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("export/data.csv", CLEAN)
        archive.writestr("__MACOSX/._data.csv", "junk")


def workbook(content, *titles):
    with pd.ExcelWriter(content) as book:
        pd.DataFrame({"About": ["An export"]}).to_excel(book, sheet_name="Read me", index=False)
        naive = TYPED.assign(time=TYPED["time"].dt.tz_localize(None))
        for title in titles or ["Data"]:
            naive.to_excel(book, sheet_name=title, index=False, startrow=2, startcol=1)


OTHERS = {
    "gzip": lambda: gzip.compress(CLEAN.encode()),
    "bzip2": lambda: bz2.compress(CLEAN.encode()),
    "xz": lambda: lzma.compress(CLEAN.encode()),
    "zstd": lambda: pa.compress(CLEAN.encode(), "zstd", asbytes=True),
    "zip": lambda: saved(zipped),
    "Excel": lambda: saved(workbook),
    "Parquet": lambda: saved(TYPED.to_parquet),
    "DataFrame": lambda: TYPED,
    "DataFrame of objects": lambda: TYPED.astype(object),
    "DataFrame of categories": lambda: TYPED.astype("category").set_index("worker"),
    "DataFrame of Arrow types": lambda: TYPED.convert_dtypes(dtype_backend="pyarrow"),
}


@pytest.mark.parametrize("form", [*TEXTS, *OTHERS])
def test_every_form_gives_the_same_facts(read, assert_same, form):
    assert_same(read(TEXTS.get(form) or OTHERS[form]()), read(CLEAN))


def test_standard_input(read, assert_same, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CLEAN.encode()))))
    assert_same(read_batch("-"), read(CLEAN))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_must_be_named(read, refusal, assert_same, encoding):
    assert "--encoding" in refusal(CLEAN.encode(encoding))
    assert_same(read(CLEAN.encode(encoding), encoding=encoding), read(CLEAN))


def test_two_sheets_with_a_table_need_a_choice(read, refusal):
    book = saved(lambda content: workbook(content, "May", "June"))
    assert "'May', 'June'" in refusal(book)
    assert read(book, sheet="june").transactions.index.tolist() == [4, 5, 6, 7]


def test_numeric_ids_become_their_digits(read):
    frame = pd.DataFrame({"requester": [7.0], "worker": [2**62 + 1], "approved": [False]})
    for source in (frame, saved(frame.to_parquet), frame.to_json(orient="records")):
        row = read(source).transactions.iloc[0]
        assert (row["requester"], row["worker"], row["status"]) == ("7", str(2**62 + 1), "rejected")


@pytest.mark.parametrize(
    "text",
    [
        "1,2,-1\n3,1,1\n",
        "# Directed graph: a, b\n# FromNodeId\tToNodeId\tSign\n1\t2\t-1\n# more\n3\t1\t1\n",
        "% signed\n1 2 -1\n3 1 +1\n",
        "  1  2  -1\n  3  1   1\n",
        "My ratings\n\n1;2;\u22121,0\n3;1;1\n",
        "[[1, 2, -1], [3, 1, 1]]",
    ],
)
def test_edge_lists(read, text):
    batch = read(text)
    assert batch.is_edge_list and batch.anonymous
    assert batch.transactions[["requester", "worker", "rating"]].values.tolist() == [
        ["1", "2", -1],
        ["3", "1", 1],
    ]


def test_votes(read):
    batch = read("election,candidate,voter,vote,won\n1,30,3,0,1\n")
    assert batch.columns == {"requester": "voter", "worker": "candidate", "rating": "vote"}


def test_statuses_and_ratings_in_one_file(read):
    rows = read("requester,worker,status,rating\na,b,ok,\na,c,,4\na,d,,\na,e,rejected,5\n").transactions
    assert rows["status"].fillna("-").tolist() == ["approved", "-", "pending", "rejected"]
    assert rows["rating"].fillna(0).tolist() == [0, 4, 0, 5]


@pytest.mark.parametrize(
    ("titles", "options", "rating"),
    [
        ("vote,Stars", {}, "Stars"),
        ("weight,star_rating", {}, "star_rating"),
        ("score,weight", {}, None),
        ("score,stars", {"columns": {"rating": "score"}}, "score"),
        ("score,stars", {"columns": {"rating": ""}}, None),
        ("task,stars", {"answers": ["stars"]}, None),
    ],
)
def test_beside_a_status_only_stars_are_a_rating(read, titles, options, rating):
    assert read(f"buyer,seller,status,{titles}\na,b,ok,2,3\n", **options).columns.get("rating") == rating


def test_a_shops_statuses(read):
    words = ["Delivered", "In transit", "Refund", "partially_refunded", "Charge-back", "CHARGED BACK"]
    rows = read("buyer,seller,status\n" + "".join(f"a,b,{word}\n" for word in words)).transactions
    assert rows["status"].tolist() == ["approved", "started", *["refunded"] * 2, *["chargeback"] * 2]
    assert rows["outcome"].fillna(-1).tolist() == [1, -1, 0, 0, 0, 0]


def test_options_map_the_rest(read):
    text = "who,how,status\nw1,Done,x\n"
    batch = read(
        text, requester="Acme", columns={"worker": "WHO", "status": "2"}, statuses={"done": "approved"}
    )
    assert batch.transactions[["requester", "worker", "outcome"]].values.tolist() == [["Acme", "w1", 1]]


def test_answers_alone(read):
    batch = read("item,rater,label,gold\nt1,w1,cat,cat\nt1,w1,dog,cat\nt2,w1,,\n")
    assert batch.transactions.empty and batch.answers["key"].is_unique
    assert batch.answers[["task_id", "value", "known"]].values.tolist() == [
        ["t1", "cat", "cat"],
        ["t1", "dog", "cat"],
    ]


def test_a_column_for_each_question(read):
    answers = read("task,worker,colour,size\nt1,w1,red,3\n", answers=["colour", "Size"]).answers
    assert answers[["task_id", "value"]].values.tolist() == [["|t1|colour", "red"], ["|t1|size", "3"]]


BAD = (
    "Title\n\nrequester,worker,status,reward,time\n"
    'a,"two\nlines",approved,1,2024-01-31\n\n'
    "a,,approved,1,2024-01-31\n"
    "a,b,maybe,lots,2024-02-30\n"
    "a,b\n"
    "a,b,approved,1,2024-01-31,extra\n"
)


def test_all_bad_rows_are_reported_together_by_their_spreadsheet_rows(refusal):
    assert refusal(BAD).splitlines()[1:-1] == [
        "  row 6: the worker is missing",
        "  row 7: the reward 'lots' is not a number",
        "  row 7: the time '2024-02-30' is not a date or time",
        "  row 7: the status 'maybe' is not a known word",
        "  row 8: the row ends before its status or rating",
        "  row 9: there are more cells than columns, and 'extra' is left over",
    ]


def test_a_long_table_is_written_whole_and_in_order(tmp_path):
    long = pd.DataFrame({"number": range(120_001)}).assign(
        text=lambda rows: 'a, "b" ' + rows["number"].astype("str")
    )
    write_csv(long, tmp_path / "long.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "long.csv"), long)


def test_skipped_rows_load_once_corrected(read, tmp_path):
    batch = read(BAD, skip_bad_rows=True)
    assert batch.transactions["worker"].tolist() == ["two\nlines"]
    assert batch.bad_rows["row"].tolist() == [6, 7, 8, 9]
    write_csv(batch.bad_rows[:1].assign(worker="=found"), tmp_path / "bad.csv")
    assert read(tmp_path / "bad.csv").transactions["worker"].tolist() == ["=found"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("\n \n", "is empty"),
        ("[]", "is empty"),
        (HEADER, "a header and no rows"),
        ("requester,status\na,approved\n", "no worker column"),
        ("worker,status\na,approved\n", "--requester"),
        ("requester,worker\na,b\n", "no status or rating column"),
        ("x,y,z\n1,2,3\n", "Its columns are 'x', 'y', 'z'"),
        ("1,2,3,4,5\n6,7,8,9,10\n", "no requester column"),
        ("1,2,5\n1,3\n1,4,5\n", "row 2: the rating is missing"),
        ("1,2,oops\n1,3,5\n", "no requester column"),
        ("client,employer,worker,status\na,b,c,ok\n", "could be the requester"),
        ("requester,worker,worker,status\na,b,c,ok\n", "two columns named 'worker'"),
        ("requester,worker,status\na,b,-1\n", "the status '-1' is not a known word"),
        ("requester,worker,rating\na,b,inf\n", "'inf' is not a number"),
        ('requester,worker,status,note\na,b,ok,"6 inch\na,c,ok,\na,d,ok,"fine"\n', "row 2: a quote"),
        ('[{"requester": "a",}]', "not valid JSON"),
        ('[{"requester": "a"}, 3]', "row 2"),
        ('[{"requester": "\\ud800", "worker": "b", "status": "ok"}]', "half of a Unicode character"),
        (gzip.compress(CLEAN.encode())[:-20], "cut off"),
        (b"PK\x03\x04junk", "damaged"),
        (b"PAR1\x15junk", "damaged"),
        (b"\xd0\xcf\x11\xe0junk", "damaged"),
    ],
)
def test_bad_files_are_told_the_cause(refusal, content, cause):
    assert cause in refusal(content)


def test_a_missing_file(refusal, tmp_path):
    assert "There is no file" in refusal(tmp_path / "absent.csv")
