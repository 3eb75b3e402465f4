"""Metrics, as pure functions of arrays.

A higher score means "more like the owner", and a score at or above the threshold is accepted. A
probe that gave no score is minus infinity, which no threshold accepts. Rates are from 0 to 1.
"""

from stillyou.evaluation.metrics.locks import (
    actions_per_lock,
    false_locks_per_hour,
    median_to_lock,
)
from stillyou.evaluation.metrics.people import (
    bootstrap,
    eer_interval,
    errors_by_person,
    gini,
    ratio_interval,
)
from stillyou.evaluation.metrics.ranks import rank_k, ranks
from stillyou.evaluation.metrics.rates import (
    TooFewTrials,
    cllr,
    det_curve,
    eer,
    error_rates,
    fnmr_at_fmr,
    unscored,
)

__all__ = [
    "TooFewTrials",
    "actions_per_lock",
    "bootstrap",
    "cllr",
    "det_curve",
    "eer",
    "eer_interval",
    "error_rates",
    "errors_by_person",
    "false_locks_per_hour",
    "fnmr_at_fmr",
    "gini",
    "median_to_lock",
    "rank_k",
    "ranks",
    "ratio_interval",
    "unscored",
]
