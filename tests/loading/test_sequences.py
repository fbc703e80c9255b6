"""benchmarks/session/sequences.py runs many more, and tests/session/test_managed.py one with backups."""

import pytest

from tests.loading.sequences import Sequence


@pytest.mark.parametrize("seed", [0, 1, 2, 13])
def test_the_graph_holds_what_a_plain_model_says(trust, tmp_path, seed):
    Sequence(trust, tmp_path, seed).run(steps=18)
