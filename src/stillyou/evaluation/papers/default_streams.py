"""The default method on the gait paper's streams."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from stillyou.errors import NotEnoughSignal
from stillyou.evaluation import metrics
from stillyou.evaluation.folds import Fold, People, train_folds
from stillyou.evaluation.papers.base import Setup
from stillyou.evaluation.papers.streams import ENROLLED, mix, samples_by_order, tally, whose_windows
from stillyou.evaluation.workers import each
from stillyou.methods import method_named
from stillyou.model import Model
from stillyou.recording import Recording
from stillyou.signals import Samples


def default_counts(
    people: People, folds: Sequence[Fold], setup: Setup, repeats: int
) -> tuple[np.ndarray, list[float]]:
    """Each person's `tally`, and each fold's threshold."""
    thresholds, counts = _thresholds(people, folds, setup), []
    scored = each(_scores, [([people[name] for name in f.tested], f.model) for f in folds])
    for (scores, whose), threshold in zip(scored, thresholds, strict=True):
        for owner in range(scores.shape[1]):
            streams = mix(whose, owner, repeats, setup.seed)
            counts.append(tally(scores[streams, owner] >= threshold, whose[streams] == owner))
    return np.array(counts), thresholds


def _thresholds(people: People, folds: Sequence[Fold], setup: Setup) -> list[float]:
    """Where both errors are equal for a partner fold, under a model that has seen neither fold.

    Without the people for that, it is 0: even odds by the model's own calibration.
    """
    even_odds = [0.0] * len(folds)
    if len(folds) % 2:
        return even_odds
    pairs = [folds[first].tested + folds[first + 1].tested for first in range(0, len(folds), 2)]
    try:
        blind = train_folds(
            people,
            ["default"],
            populations=setup.populations,
            groups=pairs,
            sampler=samples_by_order,
        )
    except NotEnoughSignal:
        return even_odds
    tasks = [
        ([people[name] for name in folds[place ^ 1].tested], blind[place // 2].model)
        for place in range(len(folds))
    ]
    thresholds = []
    for scores, whose in each(_scores, tasks):
        own = whose[:, None] == np.arange(scores.shape[1])
        later = (np.arange(len(whose)) - np.searchsorted(whose, whose) >= ENROLLED)[:, None]
        thresholds.append(metrics.eer(scores[own & later], scores[~own]).threshold)
    return thresholds


def _scores(people: Sequence[Sequence[Recording]], model: Model) -> tuple[np.ndarray, np.ndarray]:
    """Every window against every person, and whose each window is."""
    method = method_named("default")
    samples = [Samples.join([samples_by_order(r) for r in own]) for own in people]
    templates = [method.enroll([own[:ENROLLED]], model) for own in samples]
    probes = [own[row : row + 1] for own in samples for row in range(len(own))]
    scores = method.scorer(templates, model)(probes)
    return np.nan_to_num(scores, nan=-np.inf), whose_windows(samples)
