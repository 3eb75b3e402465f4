from contextlib import ExitStack

import pytest
from service.harness import Api, Clock, new_key
from starlette.testclient import TestClient

from stillyou import Store
from stillyou.service import Settings, create_app


@pytest.fixture
def store(store_url):
    with Store(store_url) as opened:
        yield opened


@pytest.fixture
def replica(store, store_url):
    """Starts one more replica on the same store and clock, with nothing else in common."""
    clock, (_, key) = Clock(), new_key(store)
    with ExitStack() as stack:

        def start(**settings):
            app = create_app(stack.enter_context(Store(store_url)), Settings(now=clock, **settings))
            return Api(stack.enter_context(TestClient(app)), key, clock)

        yield start


@pytest.fixture
def api(replica):
    return replica()
