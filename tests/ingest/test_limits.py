import bz2
import io
import json
import zipfile

import openpyxl
import pandas as pd
import pytest

MIB = 2**20
TOP = "requester,worker,status,note\n"


def test_an_id_may_have_1024_bytes(read, refusal):
    assert len(read(f"{TOP}a,{'ë' * 512},ok,\n").transactions) == 1
    assert "limit of 1,024 bytes" in refusal(f"{TOP}a,{'ë' * 512}x,ok,\n")


def test_a_cell_may_have_16_mib(read):
    assert len(read(f"{TOP}a,b,ok,{'x' * 16 * MIB}\n").transactions) == 1


@pytest.mark.parametrize(
    "content",
    [
        lambda: f"{TOP}a,b,ok,{'x' * (16 * MIB + 1)}\n",
        lambda: "x" * 20 * MIB,
        lambda: f'{TOP}a,b,ok,"{"some, text" * 10 * MIB}"\n',
        lambda: json.dumps([{"worker": "a, b" * 5 * MIB}]),
        lambda: pd.DataFrame({"worker": ["x" * 17 * MIB]}, dtype=object),
    ],
)
def test_a_larger_cell_is_refused(refusal, content):
    assert "limit of 16 MiB" in refusal(content())


def test_json_may_be_nested_200_deep(read, refusal):
    def nested(depth):
        note = "[" * (depth - 2) + "]" * (depth - 2)
        return f'[{{"requester": "\\\\", "worker": "\\"{"[" * 300}", "status": "ok", "note": {note}}}]'

    assert len(read(nested(200)).transactions) == 1
    assert "200 deep" in refusal(nested(201))
    assert "200 deep" in refusal("[" * 20 * MIB)


def test_a_file_that_grows_too_much(refusal):
    assert "1,000-fold" in refusal(bz2.compress(b"0" * MIB))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("data.csv", b"0" * 4 * MIB)
    assert "1,000-fold" in refusal(packed.getvalue())


def test_a_stray_cell_far_from_the_table(refusal, tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1000000"] = "worker", "stray"
    book.save(tmp_path / "book.xlsx")
    assert "stray cell" in refusal(tmp_path / "book.xlsx")


def test_too_many_columns(refusal):
    assert "20,000 columns" in refusal("worker,status," + "x," * 30_000 + "\na,ok\n")
