"""The default method on the gait paper's streams."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from stillyou.evaluation.folds import Fold, People
from stillyou.evaluation.papers.streams import ENROLLED, mix, samples_by_order, tally, whose_windows
from stillyou.evaluation.workers import each
from stillyou.methods import method_named
from stillyou.model import Model
from stillyou.recording import Recording
from stillyou.signals import Samples


def default_counts(people: People, folds: Sequence[Fold], seed: int, repeats: int) -> np.ndarray:
    """Each person's `tally`. A window is accepted at even odds, as calibrated on other people."""
    counts = []
    scored = each(_scores, [([people[name] for name in f.tested], f.model) for f in folds])
    for scores, whose in scored:
        for owner in range(scores.shape[1]):
            streams = mix(whose, owner, repeats, seed)
            counts.append(tally(scores[streams, owner] > 0, whose[streams] == owner))
    return np.array(counts)


def _scores(people: Sequence[Sequence[Recording]], model: Model) -> tuple[np.ndarray, np.ndarray]:
    """Every window against every person, and whose each window is."""
    method = method_named("default")
    samples = [Samples.join([samples_by_order(r) for r in own]) for own in people]
    templates = [method.enroll([own[:ENROLLED]], model) for own in samples]
    probes = [own[row : row + 1] for own in samples for row in range(len(own))]
    scores = method.scorer(templates, model)(probes)
    return np.nan_to_num(scores, nan=-np.inf), whose_windows(samples)
