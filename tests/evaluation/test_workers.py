import socket
from pathlib import Path

import pytest
from distributed import LocalCluster
from paced_people import crowd

from stillyou import StillYouError, evaluate
from stillyou.cli.options import method_from
from stillyou.evaluation import workers

EXAMPLE = Path(__file__).parents[2] / "examples" / "own_method.py"


def found(**options):
    methods = ["default", method_from(f"{EXAMPLE}:NearestNeighbors")]
    people, protocols = crowd(12, count=30), ["verification", "stream"]
    result = evaluate(people, methods=methods, protocols=protocols, folds=3, **options)
    return result.to_dict(), [row.trials.to_dicts() for row in result.rows]


@pytest.fixture(scope="module")
def alone():
    return found(workers=1)


def test_two_workers_give_the_same_result(alone):
    assert found(workers=2) == alone


def test_a_dask_cluster_gives_the_same_result(alone):
    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with LocalCluster(n_workers=1, threads_per_worker=2, **local) as cluster:
        assert found(cluster=cluster.scheduler_address) == alone
        assert cluster.scheduler.n_tasks > 0


def test_a_scheduler_that_is_not_there_is_named(monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_S", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(StillYouError, match="cannot reach the Dask scheduler"):
            found(cluster=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
