"""From a CSV file of ECG to a checked recording, beside `polars.read_csv` alone."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import stillyou
from benchmarks.timing import call_ms, row
from stillyou.simulation.ecg import RATE_HZ, heartbeat


def run(inputs):
    spans_s = {"30 s": 30, "An hour": 3600} | inputs.size({"A day": 86_400}, {})
    beats = heartbeat(0, 0, 600).values[:, 0]
    rows = []
    with TemporaryDirectory() as folder:
        file = Path(folder, "ecg.csv")
        for span, span_s in spans_s.items():
            t = np.arange(span_s * RATE_HZ) / RATE_HZ
            pl.DataFrame({"t": t, "ecg": np.resize(beats, len(t))}).write_csv(
                file, float_precision=4
            )
            assert len(stillyou.read(file)) == len(t)
            times_ms = (
                call_ms(read, file, repeats=1 if span_s > 3600 else 5)
                for read in (stillyou.read, pl.read_csv)
            )
            rows.append(row(f"{span} of ECG, {len(t):,} rows", *times_ms))
    return rows
