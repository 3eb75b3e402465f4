"""Plays recordings to a monitor as if they were live."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from stillyou.monitor.monitor import Monitor, Status
from stillyou.recording import Recording


def play(
    monitor: Monitor, recordings: Sequence[Recording], step_s: float = 1.0
) -> Iterator[Status]:
    """The status after each `step_s` that holds signal. The recordings must share one clock."""
    sent = [0] * len(recordings)
    while True:
        waiting = [r.t[row] for r, row in zip(recordings, sent, strict=True) if row < len(r)]
        if not waiting:
            return
        until_s = min(waiting) + step_s
        for index, recording in enumerate(recordings):
            stop = int(np.searchsorted(recording.t, until_s, side="right"))
            if stop > sent[index]:
                monitor.push(recording[sent[index] : stop])
                sent[index] = stop
        yield monitor.status
