import pytest

import stillyou
from stillyou.simulation.gait import walk
from stillyou.store import Store


@pytest.fixture(scope="session")
def ann():
    return stillyou.enroll(walk(1, 0, 60))


@pytest.fixture(scope="session")
def bob():
    return stillyou.enroll(walk(2, 0, 60))


@pytest.fixture
def store(store_url):
    with Store(store_url) as store:
        yield store
