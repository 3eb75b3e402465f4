"""Describes walking by the power of each channel, and its timing against others, band by band.

Nothing here needs to find a stride, so the features hold up on stairs and in turns.
"""

from __future__ import annotations

from functools import cache

import numpy as np

from stillyou.compiling import kernel, sum_of
from stillyou.signals.gait.channels import RATE_HZ, Channel, channels_of, taper

# Each band is a triangle from one edge to the next but one. The first few hold a harmonic each.
BAND_EDGES_HZ = 0, 0.9, 1.8, 2.7, 3.7, 4.8, 6.2, 8, 10.3, 13, 16
BANDS = len(BAND_EDGES_HZ) - 2

_PACEMAKERS = {Channel.JERK, Channel.UP, Channel.FORWARD}
_PAIRS = np.array(
    [
        (first, second)
        for second in Channel
        for first in range(second)
        if second != Channel.SIDE
        and (
            {first, second} & _PACEMAKERS
            or (second < Channel.UP and Channel.SWING in (first, second))
        )
    ]
)
# A row of features for each channel's power and two for each pair, those that need gravity last.
_NEEDS_GRAVITY = np.r_[list(Channel), _PAIRS[:, 1].repeat(2)] >= Channel.UP
_PLACES = np.argsort(np.argsort(_NEEDS_GRAVITY, kind="stable"))

FEATURES = len(_PLACES) * BANDS
GRAVITY_FEATURES = int(_NEEDS_GRAVITY.sum()) * BANDS


def describe(windows: np.ndarray, rate_hz: float) -> np.ndarray:
    """(n, FEATURES) from windows of shape (n, rows, 3), evenly sampled and 2 s or longer."""
    axes = np.ascontiguousarray(windows.transpose(0, 2, 1), np.float32)
    if rate_hz != RATE_HZ:
        axes = axes @ _interpolation(axes.shape[2], rate_hz)
    channels, gravity = channels_of(axes, taper(axes.shape[2]))
    fourier, bands = _bases(channels.shape[2])
    products = _products(channels @ fourier, _PAIRS)
    features = _compress(products @ bands, _PAIRS, _PLACES).reshape(len(windows), FEATURES)
    features[~gravity, -GRAVITY_FEATURES:] = np.nan
    return features


def _interpolation(rows: int, rate_hz: float) -> np.ndarray:
    places = np.linspace(0, rows - 1, round(rows * RATE_HZ / rate_hz))
    return np.maximum(0, 1 - abs(np.arange(rows)[:, None] - places)).astype(np.float32)


@cache
def _bases(length: int) -> tuple[np.ndarray, np.ndarray]:
    """From times to the real and imaginary parts of a spectrum, and from frequencies to bands."""
    hertz = np.arange(1, BAND_EDGES_HZ[-1] * length // RATE_HZ + 1) * RATE_HZ / length
    waves = np.exp(-2j * np.pi * np.outer(np.arange(length) / RATE_HZ, hertz))
    waves *= np.sqrt(taper(length) / length)[:, None]
    waves -= waves.mean(axis=0)
    bands = [np.interp(hertz, BAND_EDGES_HZ[band : band + 3], [0, 1, 0]) for band in range(BANDS)]
    return np.c_[waves.real, waves.imag].astype(np.float32), np.array(bands, np.float32).T.copy()


@kernel(fastmath=True)
def _products(spectra: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Each channel's power spectrum, then the two parts of each pair's cross-spectrum."""
    count, channels, bins = len(spectra), spectra.shape[1], spectra.shape[2] // 2
    parts = spectra.reshape(count, channels, 2, bins)
    products = np.empty((count, channels + 2 * len(pairs), bins), np.float32)
    for index in range(count):
        z, out = parts[index], products[index]
        for a in range(channels):
            for k in range(bins):
                out[a, k] = z[a, 0, k] * z[a, 0, k] + z[a, 1, k] * z[a, 1, k]
        for pair in range(len(pairs)):
            a, b, row = pairs[pair, 0], pairs[pair, 1], channels + 2 * pair
            for k in range(bins):
                out[row, k] = z[a, 0, k] * z[b, 0, k] + z[a, 1, k] * z[b, 1, k]
            for k in range(bins):
                out[row + 1, k] = z[a, 1, k] * z[b, 0, k] - z[a, 0, k] * z[b, 1, k]
    return products


@kernel(fastmath=True, error_model="numpy")
def _compress(banded: np.ndarray, pairs: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The logarithm of each power; each cross-spectrum's phase, with the root of its share."""
    features = np.empty_like(banded)
    channels = len(places) - 2 * len(pairs)
    totals = np.empty(channels, np.float32)
    for index in range(len(banded)):
        rows, out = banded[index], features[index]
        for channel in range(channels):
            totals[channel] = sum_of(rows[channel]) + 1e-6
            for band in range(BANDS):
                out[places[channel], band] = np.log(rows[channel, band] + np.float32(1e-5))
        for pair in range(len(pairs)):
            row = channels + 2 * pair
            scale = np.float32(1) / np.sqrt(totals[pairs[pair, 0]] * totals[pairs[pair, 1]])
            for band in range(BANDS):
                real, imaginary = rows[row, band] * scale, rows[row + 1, band] * scale
                root = np.sqrt(np.sqrt(real * real + imaginary * imaginary) + np.float32(1e-4))
                out[places[row], band], out[places[row + 1], band] = real / root, imaginary / root
    return features
