"""What one replica counts for Prometheus. No label names a person or a session."""

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Histogram(
            "stillyou_request_seconds",
            "Time until the answer begins.",
            ["route", "status"],
            buckets=(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5),
            registry=registry,
        )
        self.group_size = Histogram(
            "stillyou_group_size",
            "Requests about sessions that shared a transaction. It rises as a replica gets busy.",
            buckets=(1, 2, 4, 8, 16, 32, 64),
            registry=registry,
        )
        self.locks = Counter("stillyou_locks", "Sessions that were locked.", registry=registry)
