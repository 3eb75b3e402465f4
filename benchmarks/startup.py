"""Whole processes, beside those that only import NumPy or NeuroKit2."""

import os
import sys
from contextlib import chdir
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.inputs import NAMED, SIMULATE
from benchmarks.timing import ANSWERS, STILLYOU, process_ms, row
from stillyou import Store, enroll
from stillyou.readers import write_csv


def run(inputs):
    def usual_ms(*command, **options):
        times = [process_ms(*command, **options) for _ in range(inputs.size(4, 2))]
        return median(times[1:])

    def import_ms(module):
        return usual_ms(sys.executable, "-c", f"import {module}")

    numpy_ms, neurokit_ms = import_ms("numpy"), import_ms("neurokit2")
    rows = [
        row("`import stillyou`; `import numpy`", import_ms("stillyou"), numpy_ms),
        row("`stillyou --help`; `import numpy`", usual_ms(*STILLYOU, "--help"), numpy_ms),
    ]
    with TemporaryDirectory() as folder, chdir(folder):
        with Store("store.db") as store:
            store.put("owner", enroll(simulate(0, 0, 120) for simulate in SIMULATE.values()))
        os.environ["NUMBA_CACHE_DIR"] = f"{folder}/compiled"  # as after an install
        first_ms, later_ms = (process_ms(*STILLYOU, "demo") for _ in range(2))
        compiled = _files("compiled")
        for kind, simulate in SIMULATE.items():
            write_csv(simulate(0, 1, 30), "probe.csv")
            verify = "verify", "owner", "probe.csv", "--store", "store.db"
            work = f"`stillyou verify`, 30 s of {NAMED[kind]}; `import neurokit2`"
            rows.append(row(work, usual_ms(*STILLYOU, *verify, answers=ANSWERS), neurokit_ms))
        again = len(_files("compiled").items() - compiled.items())
    return [
        *rows,
        row("`stillyou demo`, the first run, which compiles", first_ms / 1000, unit="s"),
        row("`stillyou demo`, a later run", later_ms / 1000, unit="s"),
        row("Compiled by `verify` after the demo", again, unit="kernels"),
    ]


def _files(folder):
    return {file: file.stat().st_mtime_ns for file in Path(folder).rglob("*.nbc")}
