"""What is measured of a swipe."""

from __future__ import annotations

import numpy as np
from numba import njit

DIRECTIONS = ("up", "down", "left", "right")
WAVE_POINTS = 9
CONTACT_FEATURES = 2 * WAVE_POINTS
FEATURES = 9 + 3 * (WAVE_POINTS - 1) + CONTACT_FEATURES


@njit(cache=True)
def describe(
    rows: np.ndarray, firsts: np.ndarray, stops: np.ndarray, waves: np.ndarray, features: np.ndarray
) -> np.ndarray:
    """Fills in each swipe's wave and features, and returns its direction."""
    group = np.empty(len(firsts), np.int64)
    points = np.empty((WAVE_POINTS, 5))
    for index in range(len(firsts)):
        swipe, out = rows[firsts[index] : stops[index]], features[index]
        duration = swipe[-1, 0] - swipe[0, 0]
        row = 1
        for k in range(WAVE_POINTS):
            t = swipe[0, 0] + duration * k / (WAVE_POINTS - 1)
            while row < len(swipe) - 1 and swipe[row, 0] < t:
                row += 1
            share = (t - swipe[row - 1, 0]) / (swipe[row, 0] - swipe[row - 1, 0])
            for c in range(5):
                points[k, c] = swipe[row - 1, c] + share * (swipe[row, c] - swipe[row - 1, c])
            points[k, 0] -= swipe[0, 0]
            for c in range(3):
                waves[index, k, c] = points[k, c]
        dx, dy = points[-1, 1] - points[0, 1], points[-1, 2] - points[0, 2]
        length = np.hypot(dx, dy)
        group[index] = int(dy > 0) if abs(dy) >= abs(dx) else 2 + int(dx > 0)
        out[0], out[1], out[2], out[3] = points[0, 1], points[0, 2], points[-1, 1], points[-1, 2]
        out[4], out[5], out[6] = duration, length, length / duration
        out[7], out[8] = dx / length, dy / length
        for k in range(WAVE_POINTS - 1):
            sx, sy = points[k + 1, 1] - points[k, 1], points[k + 1, 2] - points[k, 2]
            out[9 + 3 * k] = np.hypot(sx, sy) / duration
            out[10 + 3 * k] = (sx * dx + sy * dy) / length**2
            out[11 + 3 * k] = (sx * dy - sy * dx) / length**2
        for c in range(2):
            absent = True
            for value in swipe[:, 3 + c]:
                absent &= value == 0 or value == 0.5 or value == 1
            for k in range(WAVE_POINTS):
                out[FEATURES - (2 - c) * WAVE_POINTS + k] = np.nan if absent else points[k, 3 + c]
    return group
