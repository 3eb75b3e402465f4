"""The cheapest benchmarks still run. How long they take is not tested."""

import subprocess
import sys
from pathlib import Path


def test_quick_benchmarks_print_a_table_each():
    names = ["metrics", "reading", "monitor"]
    command = [sys.executable, "-m", "benchmarks", "--quick", *names]
    printed = subprocess.check_output(command, cwd=Path(__file__).parents[1], text=True)
    tables = dict(part.split("\n", 1) for part in printed.split("## ")[1:])
    assert list(tables) == names
    assert "| EER of 100,000 scores |" in tables["metrics"]
    assert "| An hour of ECG, 900,000 rows |" in tables["reading"]
    assert "| `push` of 2 s of touch |" in tables["monitor"]
