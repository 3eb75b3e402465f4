"""Spreads work over cores or a cluster, with the same result however it is spread."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any, TypeVar

import scipy.linalg  # noqa: F401  (only a BLAS that is loaded can be held to one thread)
from joblib import Parallel, delayed, effective_n_jobs, parallel_config
from threadpoolctl import threadpool_limits

from stillyou.errors import StillYouError
from stillyou.methods import method_named

CONNECT_S = 10
MOST_WORKERS = 1024

_R = TypeVar("_R")


@contextmanager
def using(workers: int | None = None, cluster: str | None = None) -> Iterator[None]:
    """Inside it, `each` runs on this many processes (default: all cores) or on a Dask cluster."""
    if workers is not None and not 1 <= workers <= MOST_WORKERS:
        raise StillYouError(f"workers must be from 1 to {MOST_WORKERS}")
    if cluster is None:
        with parallel_config("loky", n_jobs=workers or -1, inner_max_num_threads=1):
            # The processes start and import while the caller reads its data.
            count = effective_n_jobs(None)
            idle = (delayed(_get_ready)() for _ in range(count if count > 1 else 0))
            starting = Parallel(max_nbytes=None, return_as="generator")(idle)
            try:
                yield
            finally:
                list(starting)
        return
    try:
        from distributed import Client
    except ImportError:
        raise StillYouError("a cluster needs Dask: pip install 'stillyou[cluster]'") from None
    try:
        client = Client(cluster, timeout=CONNECT_S)
    except (OSError, ValueError) as error:
        raise StillYouError(f"cannot reach the Dask scheduler at {cluster}: {error}") from None
    with client, parallel_config("dask", n_jobs=workers or -1):
        yield


def each(work: Callable[..., _R], tasks: Iterable[tuple[Any, ...]]) -> list[_R]:
    """`work(*task)` for each task, in order. Outside `using`, it runs in this process."""
    # Large arrays would become read-only files, for which Numba compiles everything again.
    return Parallel(max_nbytes=None)(delayed(_alone)(work, task) for task in tasks)


def _get_ready() -> None:
    # A worker that grows by 300 MB after its first task is taken to leak, and is started again.
    import_module("sklearn.linear_model")
    method_named("default")


def _alone(work: Callable[..., _R], task: tuple[Any, ...]) -> _R:
    # The last digits of a matrix product depend on how many threads shared it.
    with threadpool_limits(1):
        return work(*task)
