import pytest

from tests.support import small_marketplace


@pytest.fixture(scope="session")
def market():
    return small_marketplace()
