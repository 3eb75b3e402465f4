"""Describes a window of walking in terms that no turn of the phone changes."""

from __future__ import annotations

import numpy as np
from numba import njit

RATE_HZ = 20
WINDOW = 4 * RATE_HZ
LAGS = 36
GRAVITY_FEATURES = 4 * LAGS
FEATURES = 3 * LAGS + GRAVITY_FEATURES


@njit(cache=True)
def _lagged(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    out = np.zeros(LAGS)
    for lag in range(LAGS):
        for i in range(WINDOW - lag):
            out[lag] += a[i] * b[i + lag] / (WINDOW - lag)
    return out


@njit(cache=True)
def _shape(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    a, b = a - a.mean(), b - b.mean()
    out = _lagged(a, b) / (a.std() * b.std() + 1e-9)
    out[0] = np.log(a.std() * b.std() + 1e-9)
    return out


@njit(cache=True)
def describe(windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The features of each window, and whether it holds walking."""
    features = np.full((len(windows), FEATURES), np.nan, np.float32)
    walking = np.zeros(len(windows), np.bool_)
    for index, xyz in enumerate(windows):
        mean = xyz.sum(axis=0) / WINDOW
        motion = xyz - mean
        x, y, z = motion.T
        echo = _lagged(x, x) + _lagged(y, y) + _lagged(z, z)
        power = echo[0]
        spread = (motion.reshape(-1, 3, 1) * motion.reshape(-1, 1, 3)).sum(axis=0) / WINDOW
        walking[index] = (
            power > 0.4
            and echo[15:].max() > 0.3 * power
            and echo[:12].min() < 0
            and (spread**2).sum() < 0.98 * power**2
        )
        size = np.sqrt((motion**2).sum(axis=1))
        rows = features[index].reshape(-1, LAGS)
        rows[0] = echo / (power + 1e-9)
        rows[0, 0] = np.log(power + 1e-9)
        rows[1] = _shape(size, size)
        jerk = np.zeros(WINDOW)
        jerk[1:] = np.sqrt(((motion[1:] - motion[:-1]) ** 2).sum(axis=1))
        rows[2] = _shape(jerk, jerk)
        gravity = np.sqrt((mean**2).sum())
        if gravity > 5:
            up = (motion * mean).sum(axis=1) / gravity
            level = np.sqrt(np.abs(size**2 - up**2))
            rows[3], rows[4] = _shape(up, up), _shape(level, level)
            rows[5], rows[6] = _shape(up, level), _shape(level, up)
    return features, walking
