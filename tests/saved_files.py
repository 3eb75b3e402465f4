"""Short simulated recordings, and the means to save them as apps and people do."""

import io
from datetime import datetime, timedelta

import numpy as np
from simulated import simulated

from stillyou import Recording

G = 9.80665
STARTED, EPOCH_S = datetime(2024, 3, 16, 12), 1710590400

_walk, _ecg, _swipes = simulated("gait"), simulated("ecg"), simulated("touch")
WALK = Recording.gait(np.arange(400) / 50, _walk.values[:400])
ECG = Recording.ecg(np.arange(1500) / 250, _ecg.values[:1500, 0])
_strokes = _swipes.values[_swipes.values[:, 0] < _swipes.values[0, 0] + 12]
SWIPES = Recording.touch(
    _swipes.t[: len(_strokes)].round(3), _strokes[:, 0], _strokes[:, 1:3], *_strokes[:, 3:].T
)


def text(header, *columns, separator=",", decimal="."):
    def cell(value):
        is_float = isinstance(value, float)
        return f"{value:.16g}".replace(".", decimal) if is_float else str(value)

    rows = [separator.join(map(cell, row)) for row in zip(*columns, strict=True)]
    return io.BytesIO("\n".join([header, *rows] if header else rows).encode() + b"\n")


def clock(seconds, spelling):
    return [(STARTED + timedelta(seconds=it)).strftime(spelling) for it in seconds]


def assert_same(found, expected, atol=1e-5, columns=5):
    """But for where the clock starts and how strokes are numbered."""
    assert (found.kind, len(found)) == (expected.kind, len(expected))
    np.testing.assert_allclose(found.t - found.t[0], expected.t - expected.t[0], atol=1e-3)
    first = int(found.kind == "touch")
    values = found.values[:, first:columns], expected.values[:, first:columns]
    np.testing.assert_allclose(*values, atol=atol)
    if first:
        assert (np.diff(found.values[:, 0]) != 0).tolist() == (
            np.diff(expected.values[:, 0]) != 0
        ).tolist()
