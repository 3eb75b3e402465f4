"""The equal error rate of many scores, beside scikit-learn's `det_curve`."""

import numpy as np
from sklearn.metrics import det_curve

from benchmarks.timing import call_ms, once_ms, row
from stillyou.evaluation.metrics import eer


def run(inputs):
    return [_scores(count) for count in inputs.size([1000, 10**6, 10**7], [1000, 10**5])]


def _scores(count):
    is_genuine = np.arange(count) < count // 10
    scores = np.random.default_rng(0).normal(3 * is_genuine)
    genuine, impostor = scores[is_genuine], scores[~is_genuine]
    peers = []

    def peer():
        fmr, fnmr, _ = det_curve(is_genuine, scores)
        peers.append(fmr[np.argmin(abs(fmr - fnmr))])

    ours_ms, peer_ms = (
        call_ms(eer, genuine, impostor),
        call_ms(peer) if count < 10**7 else once_ms(peer),
    )
    assert abs(eer(genuine, impostor).rate - peers[0]) < 20 / count
    return row(f"EER of {count:,} scores", ours_ms, peer_ms)
