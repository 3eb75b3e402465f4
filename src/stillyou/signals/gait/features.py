"""The features of windows at 20 Hz."""

import numpy as np

from stillyou.signals.gait import spectra
from stillyou.signals.gait.quality import WAVE_RATE_HZ as RATE_HZ


def describe(windows: np.ndarray) -> tuple[np.ndarray]:
    return (spectra.describe(windows, RATE_HZ),)
