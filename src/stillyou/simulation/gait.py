"""A simulated person walking with a phone in a trouser pocket."""

from __future__ import annotations

import numpy as np

from stillyou.recording import Recording

RATE_HZ = 50
GRAVITY = 9.81

# Typical amplitudes in m/s² of a stride's harmonics, for up, forward and sideways.
_AMPLITUDES = np.array(
    [
        [0.9, 2.6, 1.5, 1.2, 1.3, 1.0, 0.8, 0.6, 0.5, 0.4, 0.3, 0.2],
        [1.3, 1.9, 1.4, 1.2, 1.1, 1.0, 0.8, 0.7, 0.5, 0.4, 0.3, 0.2],
        [0.6, 0.6, 0.8, 0.7, 0.8, 0.6, 0.6, 0.5, 0.4, 0.3, 0.2, 0.2],
    ]
)
_HARMONICS = np.arange(1, _AMPLITUDES.shape[1] + 1)


def walk(person: int, visit: int, duration_s: float) -> Recording:
    """The same person always has the same gait; each visit changes it a little."""
    body, day = np.random.default_rng([1, person]), np.random.default_rng([2, person, visit])
    shape = _AMPLITUDES.shape
    harmonics = _AMPLITUDES * np.exp(
        body.normal(0, 0.35, shape) + 2j * np.pi * body.random(shape) + _change(day, 0.04)
    )
    stride_hz = body.uniform(0.8, 1.05) * day.normal(1, 0.008)
    pocket = body.normal(size=(3, 3)) + day.normal(0, 0.1, (3, 3))
    turn = np.linalg.qr(pocket).Q

    t = np.arange(round(duration_s * RATE_HZ)) / RATE_HZ
    strides = np.arange(int(duration_s * stride_hz * 1.1) + 3)
    pace, force, sensor = day.spawn(3)  # apart, so that a longer walk only adds to a shorter one
    begins_s = np.cumsum(pace.normal(1, 0.015, len(strides))) / stride_hz
    phase = np.interp(t, begins_s - begins_s[0], strides)
    changes = np.exp(force.normal(0, 0.1, (len(strides), *shape)))

    xyz = sensor.normal([GRAVITY, 0, 0], 0.2, (len(t), 3))
    for axis, place in np.ndindex(shape):
        wave = harmonics[axis, place] * np.exp(2j * np.pi * _HARMONICS[place] * phase)
        xyz[:, axis] += wave.real * np.interp(phase, strides, changes[:, axis, place])
    return Recording.gait(t, xyz @ turn * np.sign(np.linalg.det(turn)))


def _change(rng: np.random.Generator, size: float) -> np.ndarray:
    """Small changes to the logarithm of each harmonic: its strength and its timing."""
    strength, timing = rng.normal(0, size, (2, *_AMPLITUDES.shape))
    return strength + 1j * timing
