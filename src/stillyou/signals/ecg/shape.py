"""Describes a beat in a way that depends on the heart, not on unit, polarity or heart rate."""

from __future__ import annotations

import numpy as np
from numba import njit

from stillyou.signals.ecg.detection import correlation

R_INDEX = 62
WAVE_CELLS = 167

_OFFSETS = np.r_[-60:-16:3, -16:16, 16:104:3].astype(np.float64)
FEATURES = len(_OFFSETS) + 1


@njit(cache=True)
def describe(
    trace: np.ndarray, beats: np.ndarray, peers: np.ndarray, start: int, stop: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The places, waves and features of the typical beats that lie wholly in `start:stop`."""
    places = np.empty(len(beats), np.int64)
    waves = np.empty((len(beats), WAVE_CELLS), np.float32)
    features = np.empty((len(beats), FEATURES), np.float32)
    count = 0
    for beat, place in enumerate(beats):
        if place - R_INDEX < start or place + WAVE_CELLS - R_INDEX > stop:
            continue
        own = trace[place - 20 : place + 20]
        others = alike = 0
        upright = 0.0
        for other in peers[beat]:
            if other >= 0:
                others += 1
                slope = trace[other - 11 : other + 13] - trace[other - 13 : other + 11]
                upright -= slope.max() + slope.min()
                upright += 2 * trace[other] - trace[other - 15] - trace[other + 15]
                alike += correlation(own, trace[other - 20 : other + 20]) > 0.7
        if alike < 2 or alike < 0.3 * others:
            continue
        sign = 1 if upright >= 0 else -1
        r = place - 12 + np.argmax(sign * trace[place - 12 : place + 8])
        span = peers[beat, 0] - peers[beat, others - 1]
        rr = min(max(span / (others - 1) / 200, 0.5), 1.6)
        wave = trace[r - R_INDEX : r - R_INDEX + WAVE_CELLS]
        scale = sign / (own.max() - own.min())
        for cell in range(WAVE_CELLS):
            waves[count, cell] = wave[cell] * scale
        for index, offset in enumerate(_OFFSETS):
            if abs(offset) > 16:
                edge = 16 * np.sign(offset)
                offset = edge + (offset - edge) * rr ** (0.4 if offset > 0 else 0.1)
            features[count, index] = trace[r + round(offset)] * scale
        features[count, :-1] -= features[count, :-1].mean()
        features[count, -1] = 0.2 * np.log(rr)
        places[count] = place
        count += 1
    return places[:count], waves[:count], features[:count]
