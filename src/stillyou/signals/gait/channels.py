"""Turns a window of acceleration into channels that no turn or mirroring of the phone changes."""

from __future__ import annotations

from enum import IntEnum
from functools import cache

import numpy as np
from numba import njit

RATE_HZ = 40
LEAST_GRAVITY = 4.5  # m/s²: a weaker mean says that the sensor has taken gravity out


class Channel(IntEnum):
    JERK = 0
    """How fast the acceleration changes: a spike at each heel strike."""
    SIZE = 1
    SWING = 2
    """The size of the acceleration without the heel strike's ringing."""
    SWING_JERK = 3
    TWIST = 4
    """How fast the acceleration turns."""
    UP = 5
    """This channel and all that follow need gravity."""
    FORWARD = 6
    LEVEL = 7
    """The size of the horizontal acceleration."""
    UP_SIZE = 8
    SIDE_SIZE = 9
    SIDE_SWAY = 10
    """Positive while the sideways acceleration goes with the slow sway of the body."""
    DIAGONAL = 11
    """Positive along the diagonal from down and back to up and forward."""
    LOOP = 12
    """How fast, and which way, the acceleration circles when seen from the side."""
    RISING = 13
    UP_RINGING = 14
    SIDE_RINGING = 15
    SIDE = 16
    """Its sign is that of the pocket and of the sensor's maker, so only its power is of use."""


_COUNT = len(Channel)

# The Gaussian blur in seconds, and whether the slope is taken, of each filtered copy.
_FILTERS = (0, False), (0.014, True), (0.03, False), (0.022, True), (0.075, False), (0.085, True)


def channels_of(windows: np.ndarray, rate_hz: float) -> tuple[np.ndarray, np.ndarray]:
    """(n, channels, times) at `RATE_HZ` from (n, rows, 3), and which windows hold gravity."""
    filters = _filters(windows.shape[1], rate_hz)
    copies = np.ascontiguousarray(windows.transpose(0, 2, 1), np.float32) @ filters
    copies = copies.reshape(len(windows), 3, len(_FILTERS), -1)
    return _channels(copies, taper(copies.shape[3]))


@cache
def taper(length: int) -> np.ndarray:
    """Weights that sum to 1 and fade out, so that a step cut by the window's edge counts little."""
    weights = np.sin(np.pi * (np.arange(length) + 0.5) / length)
    return (weights / weights.sum()).astype(np.float32)


@cache
def _filters(rows: int, rate_hz: float) -> np.ndarray:
    """One matrix that resamples and filters, through the window's cosine series."""
    duration_s = rows / rate_hz
    speeds = np.pi * np.arange(rows)[:, None] / duration_s
    series = np.cos(speeds * (np.arange(rows) + 0.5) / rate_hz).T * 2 / rows
    series[:, 0] /= 2
    phases = speeds * (np.arange(round(duration_s * RATE_HZ)) + 0.5) / RATE_HZ
    waves = [
        np.exp(-((speeds * blur_s) ** 2) / 2)
        * (-np.sin(phases) * speeds / RATE_HZ if slope else np.cos(phases))
        for blur_s, slope in _FILTERS
    ]
    return (series @ np.hstack(waves)).astype(np.float32)


@njit(cache=True, fastmath=True, error_model="numpy")
def _channels(copies: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    channels = np.empty((len(copies), _COUNT, len(weights)), np.float32)
    gravity = np.empty(len(copies), np.bool_)
    for index in range(len(copies)):
        gravity[index] = _into_body_frame(copies[index], weights)
        _combine(copies[index], channels[index])
    return channels, gravity


@njit(cache=True, fastmath=True, error_model="numpy")
def _into_body_frame(copies: np.ndarray, weights: np.ndarray) -> bool:
    """Takes gravity out and turns the axes to up, forward and sideways, in place.

    A walker vaults over each leg like an upturned pendulum, braking while the load on it rises.
    So the horizontal direction that goes with the rise of the vertical acceleration is the line
    of travel, sign included, wherever the phone is carried.
    """
    up, forward = np.zeros(3, np.float32), np.zeros(3, np.float32)
    for axis in range(3):
        for time in range(len(weights)):
            up[axis] += weights[time] * copies[axis, 0, time]
        for copy in range(0, len(_FILTERS), 2):
            copies[axis, copy] -= up[axis]
    if _normalize(up) < LEAST_GRAVITY:
        return False
    for time in range(len(weights)):
        rise = _along(up, copies[:, 5, time]) * weights[time]
        for axis in range(3):
            forward[axis] += rise * copies[axis, 4, time]
    forward -= _along(up, forward) * up
    _normalize(forward)
    ux, uy, uz = up
    fx, fy, fz = forward
    sx, sy, sz = uy * fz - uz * fy, uz * fx - ux * fz, ux * fy - uy * fx
    xs, ys, zs = copies[0].ravel(), copies[1].ravel(), copies[2].ravel()
    for place in range(len(xs)):
        x, y, z = xs[place], ys[place], zs[place]
        xs[place] = ux * x + uy * y + uz * z
        ys[place] = fx * x + fy * y + fz * z
        zs[place] = sx * x + sy * y + sz * z
    return True


@njit(cache=True, fastmath=True, error_model="numpy")
def _combine(copies: np.ndarray, out: np.ndarray) -> None:
    up, forward, side = copies[0], copies[1], copies[2]
    for time in range(out.shape[1]):
        u, f, s = up[0, time], forward[0, time], side[0, time]
        du, df, ds = up[1, time], forward[1, time], side[1, time]
        mu, mf, ms = up[2, time], forward[2, time], side[2, time]
        dmu, dmf, dms = up[3, time], forward[3, time], side[3, time]
        now = out[:, time]
        now[Channel.JERK.value] = _norm(du, df, ds)
        now[Channel.SIZE.value] = _norm(u, f, s)
        now[Channel.SWING.value] = _norm(mu, mf, ms)
        now[Channel.SWING_JERK.value] = _norm(up[5, time], forward[5, time], side[5, time])
        twist = _norm(mf * dms - ms * dmf, ms * dmu - mu * dms, mu * dmf - mf * dmu)
        now[Channel.TWIST.value] = _root(twist)
        now[Channel.UP.value], now[Channel.FORWARD.value], now[Channel.SIDE.value] = u, f, s
        now[Channel.LEVEL.value] = np.sqrt(f * f + s * s)
        now[Channel.UP_SIZE.value], now[Channel.SIDE_SIZE.value] = abs(u), abs(s)
        now[Channel.SIDE_SWAY.value] = _root(s * side[4, time])
        now[Channel.DIAGONAL.value] = _root(u * f)
        now[Channel.LOOP.value] = _root(u * df - f * du)
        now[Channel.RISING.value] = dmu / (abs(dmu) + np.float32(0.4))
        now[Channel.UP_RINGING.value] = _root(_norm(u - mu, du - dmu, np.float32(0.1)))
        now[Channel.SIDE_RINGING.value] = _root(_norm(s - ms, ds - dms, np.float32(0.1)))


@njit(inline="always")
def _norm(x: float, y: float, z: float) -> float:
    return np.sqrt(x * x + y * y + z * z)


@njit(inline="always")
def _root(value: float) -> float:
    """A signed square root, smooth at 0, so that the hardest step does not drown the others."""
    return value / np.sqrt(abs(value) + np.float32(0.05))


@njit(inline="always")
def _along(direction: np.ndarray, vector: np.ndarray) -> float:
    return direction[0] * vector[0] + direction[1] * vector[1] + direction[2] * vector[2]


@njit(inline="always")
def _normalize(vector: np.ndarray) -> float:
    length = np.sqrt(_along(vector, vector))
    vector /= length + np.float32(1e-12)
    return length
