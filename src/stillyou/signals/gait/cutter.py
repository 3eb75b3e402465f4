"""Cuts a stream of acceleration into overlapping windows, and keeps those that hold walking."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from stillyou.compiling import kernel, sum_of
from stillyou.packing import Tree
from stillyou.recording import Kind, Recording
from stillyou.signals.base import Samples
from stillyou.signals.gait.channels import RATE_HZ
from stillyou.signals.gait.quality import REASONS, WALKING, WAVE_RATE_HZ, judge
from stillyou.signals.gait.spectra import FEATURES, describe
from stillyou.signals.grid import Cells, Grid

WINDOW_S = 2.9  # two slow strides, and a little under 3 so that the last second of a file counts
HOP_S = 1
LONGEST_STEP_S = 0.3  # between rows; a longer one is a gap
LEAST_RATE_HZ = 15

_WINDOW, _HOP, _WAVE = round(WINDOW_S * RATE_HZ), HOP_S * RATE_HZ, 2 * WAVE_RATE_HZ
_TOO_SLOW_HZ = 0.9 * LEAST_RATE_HZ  # a sensor set to 15 Hz drifts, and drops a row now and then
_ROWS_AT_ONCE = 4096
_TIMES_KEPT = 16

_NOTHING = Samples(
    Kind.GAIT,
    np.empty(0),
    np.empty(0),
    np.empty((0, _WAVE, 3), np.float32),
    np.empty((0, FEATURES), np.float32),
    np.empty(0, np.int64),
)


class GaitCutter:
    def __init__(self, state: Tree | None = None) -> None:
        self._grid = Grid.start(RATE_HZ, LONGEST_STEP_S, 3, state["grid"] if state else None)
        # The cells from the start of the next window on: x, y, z and the rows that fell in each.
        self._held: np.ndarray = state["held"] if state else np.empty((0, 4), np.float32)
        self._times: np.ndarray = state["times"] if state else np.empty(0)
        self._overlaps: bool = state["overlaps"] if state else False
        self._began: bool = state["began"] if state else False

    def state(self) -> Tree:
        return {
            "grid": self._grid.state(),
            "held": self._held,
            "times": self._times,
            "overlaps": self._overlaps,
            "began": self._began,
        }

    def push(self, recording: Recording) -> Samples:
        t, xyz = recording.t, recording.values
        self._times = np.concatenate([self._times, t[-_TIMES_KEPT:]])[-_TIMES_KEPT:]
        parts = [
            self._cut(run)
            for row in range(0, len(t), _ROWS_AT_ONCE)
            for run in self._grid.push(t[row : row + _ROWS_AT_ONCE], xyz[row : row + _ROWS_AT_ONCE])
        ]
        samples = parts[0] if len(parts) == 1 else Samples.join([_NOTHING, *parts])
        if not len(samples) and (slow := self._slowness()):
            return replace(samples, reason=slow)
        return samples

    def finish(self) -> Samples:
        parts = [self._cut(run) for run in self._grid.finish()]
        if not self._began:
            short = f"too short: gait needs {WINDOW_S:.0f} s of walking without a gap"
            return replace(_NOTHING, reason=self._slowness() or short)
        return Samples.join([_NOTHING, *parts]) if parts else _NOTHING

    def _cut(self, run: Cells) -> Samples:
        reason = ""
        if run.fresh:
            if len(self._held) and not self._overlaps:
                reason = f"broken by gaps: gait needs {WINDOW_S:.0f} s of walking without one"
            self._held, self._overlaps = self._held[:0], False
        first_s = run.start_s - len(self._held) / RATE_HZ
        windows, waves, rates_hz, self._held = _windows(self._held, run.values, run.rows)
        if not len(windows):
            return replace(_NOTHING, reason=reason) if reason else _NOTHING
        self._began = self._overlaps = True

        verdicts = judge(waves)
        usable = (verdicts == WALKING) & (rates_hz >= _TOO_SLOW_HZ)
        kept = usable.nonzero()[0]
        if len(kept) < len(usable):
            last = (~usable).nonzero()[0][-1]
            reason = _too_slow(rates_hz[last]) or REASONS[verdicts[last]]
        if not len(kept):
            return replace(_NOTHING, reason=reason)
        start_s = first_s + kept * HOP_S
        return Samples(
            Kind.GAIT,
            start_s,
            start_s + WINDOW_S,
            waves[kept, :, -_WAVE:].transpose(0, 2, 1).copy(),
            describe(windows[kept].transpose(0, 2, 1), RATE_HZ),
            np.zeros(len(kept), np.int64),
            reason,
        )

    def _slowness(self) -> str:
        """Speaks for a sensor so slow that every step is a gap, and no window ever fills."""
        steps_s = np.sort(self._times[1:] - self._times[:-1])
        usual_s = steps_s[len(steps_s) // 4] if len(steps_s) >= 3 else 0
        return _too_slow(1 / steps_s[len(steps_s) // 2]) if usual_s > 0 else ""


def _too_slow(rate_hz: float) -> str:
    if rate_hz >= _TOO_SLOW_HZ:
        return ""
    return f"sampled at {rate_hz:.2g} Hz; gait needs {LEAST_RATE_HZ} Hz"


@kernel()
def _windows(
    held: np.ndarray, xyz: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each full window, the same at half the rate, its sensor's rate, and the cells to hold."""
    cells = np.empty((len(held) + len(rows), 4), np.float32)
    for cell in range(len(cells)):
        new = cell - len(held)
        for axis in range(3):
            cells[cell, axis] = held[cell, axis] if new < 0 else xyz[new, axis]
        cells[cell, 3] = held[cell, 3] if new < 0 else rows[new]
    count = max(0, (len(cells) - _WINDOW) // _HOP + 1)
    windows = np.empty((count, 3, _WINDOW), np.float32)
    waves = np.zeros((count, 3, _WINDOW // 2), np.float32)
    rates_hz = np.empty(count)
    for index in range(count):
        own = cells[index * _HOP : index * _HOP + _WINDOW]
        rates_hz[index] = sum_of(own[:, 3]) / WINDOW_S
        for cell in range(_WINDOW):
            for axis in range(3):
                windows[index, axis, cell] = own[cell, axis]
                waves[index, axis, cell // 2] += own[cell, axis] / 2
    return windows, waves, rates_hz, cells[count * _HOP :].copy()
