"""Cuts a stream of acceleration into windows, and keeps those that hold walking."""

from __future__ import annotations

import numpy as np

from stillyou.packing import Tree
from stillyou.recording import Kind, Recording
from stillyou.signals.base import Samples
from stillyou.signals.gait.features import FEATURES, RATE_HZ, WINDOW, describe
from stillyou.signals.grid import Cells, Grid

HOP_S = 1
HOP = HOP_S * RATE_HZ
WAVE = 2 * RATE_HZ
LONGEST_STEP_S = 0.5
LEAST_RATE_HZ = 15

_NOTHING = Samples(
    Kind.GAIT,
    np.empty(0),
    np.empty(0),
    np.empty((0, WAVE, 3), np.float32),
    np.empty((0, FEATURES), np.float32),
    np.empty(0, np.int64),
)


class GaitCutter:
    def __init__(self, state: Tree | None = None) -> None:
        self.grid = Grid.start(RATE_HZ, LONGEST_STEP_S, 3, state and state["grid"])
        self.held = state["held"] if state else np.empty((0, 4))

    def state(self) -> Tree:
        return {"grid": self.grid.state(), "held": self.held}

    def push(self, recording: Recording) -> Samples:
        return self._cut(self.grid.push(recording.t, recording.values))

    def finish(self) -> Samples:
        return self._cut(self.grid.finish())

    def _cut(self, runs: list[Cells]) -> Samples:
        return Samples.join([_NOTHING, *map(self._windows, runs)])

    def _windows(self, run: Cells) -> Samples:
        held = self.held[:0] if run.fresh else self.held
        cells = np.concatenate([held, np.column_stack([run.values, run.rows])])
        firsts = np.arange(0, len(cells) - WINDOW + 1, HOP)
        self.held = cells[len(firsts) * HOP :].copy()
        windows = cells[firsts[:, None] + np.arange(WINDOW)]
        features, walking = describe(np.ascontiguousarray(windows[:, :, :3]))
        rates_hz = windows[:, :, 3].mean(axis=1) * RATE_HZ
        keep = walking & (rates_hz > LEAST_RATE_HZ - 1)
        reason = "" if keep.all() else "no steady walking"
        start_s = run.start_s + (firsts[keep] - len(held)) / RATE_HZ
        return Samples(
            Kind.GAIT,
            start_s,
            start_s + WINDOW / RATE_HZ,
            windows[keep, -WAVE:, :3].astype(np.float32),
            features[keep],
            np.zeros(len(start_s), np.int64),
            reason,
        )
