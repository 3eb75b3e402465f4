"""From ECG to the times of its beats, beside NeuroKit2's `ecg_clean` and `ecg_peaks`."""

import numpy as np

from benchmarks import stock
from benchmarks.timing import call_ms, row
from stillyou import Kind
from stillyou.signals.ecg import r_peaks_s

SAME_BEAT_S = 0.15


def run(inputs):
    people = inputs.people(Kind.ECG, inputs.size(30, 4), visit_s=600)
    whole = [person.recordings[0] for person in people.values()]
    short = [recording.between(recording.t[0], recording.t[0] + 10) for recording in whole]
    rows = [
        row(
            f"{len(recordings)} recordings of {recordings[0].duration_s:.0f} s",
            call_ms(lambda given: [*map(r_peaks_s, given)], recordings),
            call_ms(lambda given: [*map(stock.r_peaks, given)], recordings),
        )
        for recordings in (short, whole)
    ]
    return [*rows, row("F1 of the two detectors against each other", _f1(whole), unit="%")]


def _f1(recordings):
    both = either = 0
    for recording in recordings:
        ours, theirs = r_peaks_s(recording), recording.t[stock.r_peaks(recording)[1]]
        first, beyond = np.searchsorted(theirs, [ours - SAME_BEAT_S, ours + SAME_BEAT_S])
        both += len(set(first[beyond > first]))
        either += len(ours) + len(theirs)
    return 200 * both / either
