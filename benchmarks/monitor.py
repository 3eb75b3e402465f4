"""One monitor through a whole day, in which the three signals take turns by the hour."""

import time
from itertools import pairwise

import numpy as np
import psutil

from benchmarks.inputs import NAMED, SIMULATE
from benchmarks.timing import call_ms, row
from stillyou import Kind, Monitor, Policy, State, enroll

PIECE_S = 2
NEVER_LOCKS = Policy(lock_below=-1e9)  # a locked monitor does no work


def run(inputs):
    turns, turn_s = inputs.size((24, 3600), (6, 60))
    profile = enroll(simulate(0, 0, 120) for simulate in SIMULATE.values())
    signals = {kind: SIMULATE[kind](0, 1, turns // len(Kind) * turn_s) for kind in Kind}
    monitor, spent_ms, resident_mb = Monitor(profile, policy=NEVER_LOCKS), {}, []
    for turn in range(turns):
        lap, kind = turn // len(Kind), list(Kind)[turn % len(Kind)]
        signal = signals[kind].between(lap * turn_s, (lap + 1) * turn_s)
        signal = signal.shifted((turn - lap) * turn_s)
        edges_s = np.arange(turn * turn_s, (turn + 1) * turn_s + 1, PIECE_S)
        pieces = [signal.between(*edges) for edges in pairwise(edges_s)]
        start = time.process_time()
        for piece in pieces:
            status = monitor.push(piece)
        assert status.state != State.LOCKED
        # Each lap replaces the one before, so the figure is of the end of the day.
        spent_ms[kind] = 1000 * (time.process_time() - start) / len(pieces)
        resident_mb.append(psutil.Process().memory_info().rss / 1e6)
    first_h, all_h, saved = len(Kind) * turn_s / 3600, turns * turn_s / 3600, monitor.to_bytes()
    return [
        *(row(f"`push` of 2 s of {NAMED[kind]}", ms) for kind, ms in spent_ms.items()),
        row(f"The process after {first_h:g} h", resident_mb[len(Kind) - 1], unit="MB"),
        row(f"The process after {all_h:g} h", resident_mb[-1], unit="MB"),
        row(f"The saved monitor after {all_h:g} h, three signals", len(saved) / 1000, unit="kB"),
        *(
            row(f"The saved monitor of {NAMED[kind]} alone", _saved_kb(kind), unit="kB")
            for kind in Kind
        ),
        row("`to_bytes`, three signals", call_ms(monitor.to_bytes, repeats=99)),
        row("`from_bytes`, three signals", call_ms(Monitor.from_bytes, saved, profile, repeats=99)),
    ]


def _saved_kb(kind):
    monitor = Monitor(enroll(SIMULATE[kind](0, 0, 120)), policy=NEVER_LOCKS)
    monitor.push(SIMULATE[kind](0, 1, 900))
    return len(monitor.to_bytes()) / 1000
