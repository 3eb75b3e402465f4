"""Tells swipes from taps, and from movements that no finger makes."""

from __future__ import annotations

import numpy as np
from numba import njit

MOST_ROWS = 400
SHORTEST_MM = 2.0

SWIPE, TAP, ENDLESS, ERRATIC, RULED = range(5)
REASONS = {
    TAP: "taps say too little: swipe or scroll with one finger",
    ENDLESS: "the finger stayed down too long: lift it between swipes",
    ERRATIC: "the positions jump about as no finger does: check the x and y columns",
    RULED: "the strokes are straighter than a finger draws: swipe by hand on a touch screen",
}


@njit(cache=True)
def judge(rows: np.ndarray, edges: np.ndarray) -> np.ndarray:
    verdicts = np.empty(len(edges) - 1, np.int64)
    for index in range(len(verdicts)):
        verdicts[index] = _verdict(rows[edges[index] : edges[index + 1]])
    return verdicts


@njit(cache=True)
def _verdict(rows: np.ndarray) -> int:
    x, y = rows[:, 1], rows[:, 2]
    if len(rows) == MOST_ROWS:
        return ENDLESS
    if len(rows) < 3 or np.hypot(x[-1] - x[0], y[-1] - y[0]) < SHORTEST_MM:
        return TAP
    along = across = total = 0.0
    for i in range(2, len(rows)):
        ax, ay, bx, by = x[i - 1] - x[i - 2], y[i - 1] - y[i - 2], x[i] - x[i - 1], y[i] - y[i - 1]
        along += ax * bx + ay * by
        across += abs(ax * by - ay * bx)
        total += np.hypot(ax, ay) * np.hypot(bx, by)
    if along < 0.6 * total:
        return ERRATIC
    return RULED if across < 1e-5 * total else SWIPE
