"""Carries the filters and the search for beats along a stream."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stillyou.packing import Tree
from stillyou.recording import Kind, Recording
from stillyou.signals.base import Samples
from stillyou.signals.ecg.detection import LONG_WAIT, MARGIN, WINDOW, find_beats
from stillyou.signals.ecg.features import FEATURES, R_INDEX, WAVE_CELLS, describe
from stillyou.signals.ecg.selection import select_beats
from stillyou.signals.ecg.trace import LEAST_RATE_HZ, RATE_HZ, high_pass, low_pass, new_memory
from stillyou.signals.grid import Cells, Grid

LONGEST_STEP_S = 0.05
ROWS_AT_ONCE = 1 << 15  # bounds the working memory, and keeps it in the processor's cache

TOO_SPARSE = (
    f"the ECG is sampled too slowly or with many gaps: record at {LEAST_RATE_HZ} Hz or more"
)
NO_HEARTBEAT = "no heartbeat found: check that the electrodes touch the skin, and keep still"
IRREGULAR = "the heartbeats are too noisy or irregular to compare: keep still"

_TAIL = WINDOW + 2 * MARGIN
_LONG_AGO = -10 * WINDOW


class Beats(NamedTuple):
    """What `find_beats` found in a trace, whose cells `start:stop` are signal and not padding."""

    trace: np.ndarray
    places: np.ndarray
    peers: np.ndarray
    start: int
    stop: int
    zero_s: float

    def times_s(self, places: np.ndarray) -> np.ndarray:
        return self.zero_s + places / RATE_HZ


class BeatFinder:
    """Keeps the last seconds of the trace since the last gap, and how far they were searched."""

    tail: np.ndarray
    origin_s: float
    dropped: int
    """The cells that have left the tail since the gap."""
    memory: np.ndarray
    progress: np.ndarray

    def __init__(self, state: Tree | None = None) -> None:
        self.grid = Grid.start(RATE_HZ, LONGEST_STEP_S, 1, state and state["grid"])
        self.too_sparse = False
        if state is None:
            self._begin(0.0, 0.0)
        else:
            self.tail, (self.origin_s, self.dropped) = state["tail"], state["position"]
            self.memory, self.progress = state["memory"].copy(), state["progress"].copy()

    def state(self) -> Tree:
        return {
            "grid": self.grid.state(),
            "tail": self.tail,
            "position": [self.origin_s, self.dropped],
            "memory": self.memory.copy(),
            "progress": self.progress.copy(),
        }

    def push(self, recording: Recording) -> Iterator[Beats]:
        self.too_sparse = False
        for first in range(0, len(recording), ROWS_AT_ONCE):
            rows = slice(first, first + ROWS_AT_ONCE)
            runs = self.grid.push(recording.t[rows], recording.values[rows])
            self.too_sparse |= not runs and recording.duration_s > LONGEST_STEP_S
            yield from self._extend(runs)

    def finish(self) -> Iterator[Beats]:
        yield from self._extend(self.grid.finish())
        yield from self._end()

    @property
    def misses_heartbeat(self) -> bool:
        """There has been time to find a beat, and none was."""
        return bool(len(self.tail) - max(self.progress[1], 0) > WINDOW + MARGIN)

    def _begin(self, origin_s: float, first_value: float) -> None:
        self.tail = np.zeros(MARGIN, np.float32)
        self.origin_s, self.dropped = origin_s, 0
        self.memory = new_memory(first_value)
        self.progress = np.array([MARGIN, _LONG_AGO, _LONG_AGO, _LONG_AGO])

    def _extend(self, runs: list[Cells]) -> Iterator[Beats]:
        for cells in runs:
            if cells.fresh:
                self.too_sparse |= MARGIN < len(self.tail) < LONG_WAIT
                yield from self._end()
                self._begin(float(cells.start_s), cells.values[0, 0])
            self.tail, too_slow = high_pass(self.tail, cells.values, cells.rows, self.memory)
            self.too_sparse |= too_slow
            if len(self.tail) > LONG_WAIT:
                yield self._search(self.tail, ended=False)
                dropped = max(len(self.tail) - _TAIL, 0)
                self.tail = self.tail[dropped:].copy()
                self.dropped += dropped
                self.progress -= dropped

    def _end(self) -> Iterator[Beats]:
        if len(self.tail) > MARGIN + RATE_HZ:
            held = np.full(MARGIN, self.tail[-1])
            yield self._search(np.concatenate([self.tail, held]), ended=True)
        self._begin(0.0, 0.0)

    def _search(self, padded: np.ndarray, ended: bool) -> Beats:
        trace, start, stop = low_pass(padded), MARGIN - self.dropped, len(self.tail)
        places, peers = find_beats(trace, stop, ended, self.progress)
        return Beats(trace, places, peers, start, stop, self.origin_s + (0.5 - start) / RATE_HZ)


class BeatCutter:
    """The `Cutter` of ECG."""

    def __init__(self, state: Tree | None = None) -> None:
        self.finder = BeatFinder(state)

    def state(self) -> Tree:
        return self.finder.state()

    def push(self, recording: Recording) -> Samples:
        parts = [_samples(beats) for beats in self.finder.push(recording) if len(beats.places)]
        if parts:
            return Samples.join(parts)
        if self.finder.too_sparse:
            return _nothing(TOO_SPARSE)
        return _nothing(NO_HEARTBEAT if self.finder.misses_heartbeat else "")

    def finish(self) -> Samples:
        parts = [_samples(beats) for beats in self.finder.finish() if len(beats.places)]
        return Samples.join(parts) if parts else _nothing("")


def r_peaks_s(recording: Recording) -> np.ndarray:
    """The times of all heartbeats, also those too odd or noisy to be samples.

    Each is that of the beat's sharpest deflection, which is S where S is deeper than R is tall.
    """
    finder = BeatFinder()
    times = [beats.times_s(beats.places) for beats in finder.push(recording)]
    return np.concatenate([[], *times, *(beats.times_s(beats.places) for beats in finder.finish())])


def _samples(beats: Beats) -> Samples:
    places, signs, rr_cells = select_beats(*beats[:5])
    waves, features = describe(beats.trace, places, signs, rr_cells)
    start_s = beats.times_s(places - R_INDEX)
    end_s = start_s + WAVE_CELLS / RATE_HZ
    reason = IRREGULAR if len(beats.places) - len(places) > max(len(places), 1) else ""
    return Samples(Kind.ECG, start_s, end_s, waves, features, np.zeros(len(places), int), reason)


def _nothing(reason: str) -> Samples:
    waves, features = (np.empty((0, width), np.float32) for width in (WAVE_CELLS, FEATURES))
    return Samples(Kind.ECG, np.empty(0), np.empty(0), waves, features, np.empty(0, int), reason)
