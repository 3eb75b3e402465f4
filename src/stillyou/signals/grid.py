"""Puts an unevenly timed stream on an even grid, the same wherever the stream is cut."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from stillyou.compiling import inner, kernel
from stillyou.packing import Tree

LARGEST_PACKET = 1024  # rows that may share one timestamp
LONGEST_PACKET_S = 1.25

# Places in the state vector; the last row's values and the open cell's sums follow them.
_ORIGIN, _CELL, _LAST_T, _ROWS, _STEP, _STAMP, _FRESH, _VALUES = range(8)


class Cells(NamedTuple):
    """Consecutive cells of the grid, with no gap among them."""

    start_s: float
    values: np.ndarray
    """(n, channels): the mean of the signal over each cell."""
    rows: np.ndarray
    """(n,): how many recorded rows fell in each cell, which tells the true rate."""
    fresh: bool
    """A gap, or nothing, came before these cells."""


@dataclass
class Grid:
    """Resamples by averaging the line through the rows over each cell.

    A step longer than `longest_step_s` is a gap: the grid starts anew after it. Rows behind the
    clock are dropped. Rows that share a timestamp are spread evenly up to the next timestamp, so
    the last timestamp of a piece waits for the next piece, or for `finish`.
    """

    rate_hz: float
    longest_step_s: float
    clock: np.ndarray
    packet: np.ndarray

    @classmethod
    def start(
        cls, rate_hz: float, longest_step_s: float, channels: int, state: Tree | None = None
    ) -> Grid:
        if state is not None:
            return cls(rate_hz, longest_step_s, state["clock"].copy(), state["packet"].copy())
        clock = np.zeros(_VALUES + 2 * channels)
        clock[[_LAST_T, _STAMP]] = -np.inf
        return cls(rate_hz, longest_step_s, clock, np.empty((0, channels)))

    def state(self) -> Tree:
        return {"clock": self.clock, "packet": self.packet}

    def push(self, t: np.ndarray, values: np.ndarray) -> list[Cells]:
        """`t` and `values` are those of a `Recording`."""
        cells, rows, firsts, starts_s, fresh, self.packet = _resample(
            t, values, self.packet, self.clock, self.rate_hz, self.longest_step_s
        )
        return [
            Cells(start_s, cells[first:last], rows[first:last], is_fresh)
            for start_s, first, last, is_fresh in zip(
                starts_s, firsts, [*firsts[1:], len(rows)], fresh, strict=False
            )
        ]

    def finish(self) -> list[Cells]:
        never, nothing = np.full(1, np.inf), np.zeros((1, self.packet.shape[1]))
        never.flags.writeable = nothing.flags.writeable = False  # as in a Recording: one compile
        return self.push(never, nothing)


@inner()
def _spread(
    t: np.ndarray, values: np.ndarray, packet: np.ndarray, clock: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows with times of their own, and the rows of the last timestamp, which must wait."""
    channels = packet.shape[1]
    times = np.empty(len(t) + len(packet))
    kept = np.empty((len(times), channels))
    for row in range(len(packet)):
        for channel in range(channels):
            kept[row, channel] = packet[row, channel]
    done, count = 0, len(packet)
    stamp, step = clock[_STAMP], clock[_STEP]
    for row in range(len(t)):
        waiting = count - done
        if t[row] < stamp or (t[row] == stamp and waiting == LARGEST_PACKET):
            continue
        if t[row] > stamp:
            if waiting == 1:
                times[done] = stamp
            elif waiting:
                # A packet before a hole keeps the pace of the packet before it.
                even = (t[row] - stamp) / waiting
                usual = t[row] - stamp <= LONGEST_PACKET_S
                pace = step if step > 0 and (even > 1.6 * step or not usual) else even
                pace = min(pace, even, LONGEST_PACKET_S / waiting)
                step = even if usual else step
                for place in range(waiting):
                    times[done + place] = stamp + place * pace
            done, stamp = count, t[row]
        for channel in range(channels):
            kept[count, channel] = values[row, channel]
        count += 1
    clock[_STAMP], clock[_STEP] = stamp, step
    return times[:done], kept[:done], kept[done:count].copy()


@kernel()
def _resample(
    t: np.ndarray,
    values: np.ndarray,
    packet: np.ndarray,
    clock: np.ndarray,
    rate_hz: float,
    longest_step_s: float,
) -> tuple[np.ndarray, np.ndarray, list[int], list[float], list[bool], np.ndarray]:
    t, values, packet = _spread(t, values, packet, clock)
    channels = values.shape[1]
    last, sums = clock[_VALUES : _VALUES + channels], clock[_VALUES + channels :]
    origin, cell, last_t, seen = clock[_ORIGIN], clock[_CELL], clock[_LAST_T], clock[_ROWS]

    covered_s, before = 0.0, last_t
    for now in t:
        covered_s += now - before if now - before <= longest_step_s else 0.0
        before = now
    cells = np.empty((int(covered_s * rate_hz * 1.001) + 3, channels))
    rows = np.empty(len(cells), np.int32)
    firsts, starts_s, fresh = [0][:0], [0.0][:0], [False][:0]
    count, announced = 0, False

    for row in range(len(t)):
        if t[row] - last_t > longest_step_s:
            origin, cell, seen, announced = t[row], 0.0, 0.0, False
            clock[_FRESH] = 1
            sums[:] = 0
        elif t[row] > last_t:
            # Positions count cells from the origin.
            left, right = (last_t - origin) * rate_hz, (t[row] - origin) * rate_hz
            here, per_cell = left, 1 / (right - left)
            while True:
                closes = right >= cell + 1 and count < len(cells)
                there = cell + 1 if closes else right
                share = ((here + there) / 2 - left) * per_cell
                for channel in range(channels):
                    middle = last[channel] + share * (values[row, channel] - last[channel])
                    sums[channel] += (there - here) * middle
                if not closes:
                    break
                if not announced:
                    firsts.append(count)
                    starts_s.append(origin + cell / rate_hz)
                    fresh.append(clock[_FRESH] == 1)
                    clock[_FRESH], announced = 0, True
                for channel in range(channels):
                    cells[count, channel], sums[channel] = sums[channel], 0
                rows[count] = seen
                count, cell, seen, here = count + 1, cell + 1, 0.0, there
        last_t, seen = t[row], seen + 1
        for channel in range(channels):
            last[channel] = values[row, channel]

    clock[_ORIGIN], clock[_CELL], clock[_LAST_T], clock[_ROWS] = origin, cell, last_t, seen
    return cells[:count], rows[:count], firsts, starts_s, fresh, packet
