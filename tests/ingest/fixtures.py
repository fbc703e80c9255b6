"""Reading made-up files, for the tests of ingest and of exports."""

import pandas as pd
import pytest

from trusttrace.errors import InputError
from trusttrace.ingest.batch import ReadOptions
from trusttrace.ingest.sources import read_batch


@pytest.fixture
def file(tmp_path):
    def write(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(file):
    """The batch of some text, bytes, a path or a DataFrame."""

    def batch(content, name="data.csv", **options):
        source = file(content, name) if isinstance(content, str | bytes) else content
        return read_batch(source, ReadOptions(**options))

    return batch


@pytest.fixture
def refusal(read):
    def message(content, name="data.csv", **options):
        with pytest.raises(InputError) as refused:
            read(content, name, **options)
        return str(refused.value)

    return message


@pytest.fixture
def assert_same():
    def check(one, other):
        for name in ("transactions", "answers"):
            tables = (getattr(batch, name).sort_values("key", ignore_index=True) for batch in (one, other))
            pd.testing.assert_frame_equal(*tables, check_exact=True)

    return check
