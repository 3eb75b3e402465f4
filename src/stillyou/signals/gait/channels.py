"""Turns a window of acceleration into channels that no turn or mirroring of the phone changes."""

from __future__ import annotations

from enum import IntEnum
from functools import cache

import numpy as np

from stillyou.compiling import inner, kernel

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
_REACH = 10  # cells that a filter spans on either side


def _kernel(blur_s: float, slope: bool) -> np.ndarray:
    offsets = np.arange(-_REACH, _REACH + 1)
    bell = np.exp(-((offsets / RATE_HZ / blur_s) ** 2) / 2)
    bell[bell < 0.01] = 0
    return offsets * bell / (offsets**2 @ bell) if slope else bell / bell.sum()


# Each axis is filtered into six copies: as it is, smooth and slow, each followed by its slope.
_RAW, _RAW_SLOPE, _SMOOTH, _SMOOTH_SLOPE, _SLOW, _SLOW_SLOPE = range(6)
_BLURS_S = 0.001, 0.014, 0.03, 0.022, 0.075, 0.085
_KERNELS = np.array([_kernel(s, copy % 2 == 1) for copy, s in enumerate(_BLURS_S)], np.float32)


@cache
def taper(length: int) -> np.ndarray:
    """Weights that sum to 1 and fade out, so that a step cut by the window's edge counts little."""
    weights = np.sin(np.pi * (np.arange(length) + 0.5) / length)
    return (weights / weights.sum()).astype(np.float32)


@kernel()
def channels_of(windows: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(n, channels, cells) from (n, 3, cells) at `RATE_HZ`, and which windows hold gravity."""
    count, _, cells = windows.shape
    channels = np.empty((count, _COUNT, cells), np.float32)
    gravity = np.empty(count, np.bool_)
    copies = np.empty((3, len(_KERNELS), cells), np.float32)
    mirrored = np.empty(cells + 2 * _REACH, np.float32)
    for index in range(count):
        x = _filter(windows[index, 0], weights, mirrored, copies[0])
        y = _filter(windows[index, 1], weights, mirrored, copies[1])
        z = _filter(windows[index, 2], weights, mirrored, copies[2])
        pull = _norm(x, y, z)
        gravity[index] = pull >= LEAST_GRAVITY
        if gravity[index]:
            _into_body_frame(copies, weights, x / pull, y / pull, z / pull)
        _combine(copies, channels[index])
    return channels, gravity


@inner(fastmath=True)
def _filter(
    axis: np.ndarray, weights: np.ndarray, mirrored: np.ndarray, out: np.ndarray
) -> np.float32:
    """Writes the filtered copies of an axis less its mean, and returns that mean."""
    cells, mean = len(axis), np.float32(0)
    for cell in range(cells):
        mean += weights[cell] * axis[cell]
    for place in range(len(mirrored)):
        cell = abs(place - _REACH)
        mirrored[place] = axis[min(cell, 2 * cells - 2 - cell)] - mean
    for copy in range(len(_KERNELS)):
        filtered = out[copy]
        filtered[:] = 0
        for tap in range(2 * _REACH + 1):
            weight, shifted = _KERNELS[copy, tap], mirrored[tap:]
            for cell in range(cells if weight else 0):
                filtered[cell] += weight * shifted[cell]
    return mean


@inner(fastmath=True, error_model="numpy")
def _into_body_frame(
    copies: np.ndarray, weights: np.ndarray, ux: np.float32, uy: np.float32, uz: np.float32
) -> None:
    """Turns the axes in place to up (`u`), forward (`f`) and sideways (`s`).

    A walker vaults over each leg like an upturned pendulum, which ties braking and pushing off to
    the rise and fall of the body. So the horizontal direction that goes with the slope of the
    vertical acceleration is the line of travel, with a sign that holds from window to window.
    """
    xs, ys, zs = copies[0], copies[1], copies[2]
    fx = fy = fz = np.float32(0)
    for cell in range(len(weights)):
        rise = ux * xs[_SLOW_SLOPE, cell] + uy * ys[_SLOW_SLOPE, cell] + uz * zs[_SLOW_SLOPE, cell]
        rise *= weights[cell]
        fx += rise * xs[_SLOW, cell]
        fy += rise * ys[_SLOW, cell]
        fz += rise * zs[_SLOW, cell]
    vertical = ux * fx + uy * fy + uz * fz
    fx, fy, fz = fx - vertical * ux, fy - vertical * uy, fz - vertical * uz
    length = _norm(fx, fy, fz) + np.float32(1e-12)
    fx, fy, fz = fx / length, fy / length, fz / length
    sx, sy, sz = uy * fz - uz * fy, uz * fx - ux * fz, ux * fy - uy * fx
    for copy in range(len(xs)):
        for cell in range(len(weights)):
            x, y, z = xs[copy, cell], ys[copy, cell], zs[copy, cell]
            xs[copy, cell] = ux * x + uy * y + uz * z
            ys[copy, cell] = fx * x + fy * y + fz * z
            zs[copy, cell] = sx * x + sy * y + sz * z


@inner(fastmath=True, error_model="numpy")
def _combine(copies: np.ndarray, out: np.ndarray) -> None:
    up, forward, side = copies[0], copies[1], copies[2]
    for cell in range(out.shape[1]):
        u, f, s = up[_RAW, cell], forward[_RAW, cell], side[_RAW, cell]
        du, df, ds = up[_RAW_SLOPE, cell], forward[_RAW_SLOPE, cell], side[_RAW_SLOPE, cell]
        mu, mf, ms = up[_SMOOTH, cell], forward[_SMOOTH, cell], side[_SMOOTH, cell]
        dmu, dmf, dms = (
            up[_SMOOTH_SLOPE, cell],
            forward[_SMOOTH_SLOPE, cell],
            side[_SMOOTH_SLOPE, cell],
        )
        now = out[:, cell]
        now[Channel.JERK.value] = _norm(du, df, ds)
        now[Channel.SIZE.value] = _norm(u, f, s)
        now[Channel.SWING.value] = _norm(mu, mf, ms)
        now[Channel.SWING_JERK.value] = _norm(
            up[_SLOW_SLOPE, cell], forward[_SLOW_SLOPE, cell], side[_SLOW_SLOPE, cell]
        )
        twist = _norm(mf * dms - ms * dmf, ms * dmu - mu * dms, mu * dmf - mf * dmu)
        now[Channel.TWIST.value] = _root(twist)
        now[Channel.UP.value], now[Channel.FORWARD.value], now[Channel.SIDE.value] = u, f, s
        now[Channel.LEVEL.value] = np.sqrt(f * f + s * s)
        now[Channel.UP_SIZE.value], now[Channel.SIDE_SIZE.value] = abs(u), abs(s)
        now[Channel.SIDE_SWAY.value] = _root(s * side[_SLOW, cell])
        now[Channel.DIAGONAL.value] = _root(u * f)
        now[Channel.LOOP.value] = _root(u * df - f * du)
        now[Channel.RISING.value] = dmu / (abs(dmu) + np.float32(0.4))
        now[Channel.UP_RINGING.value] = _root(_norm(u - mu, du - dmu, np.float32(0.1)))
        now[Channel.SIDE_RINGING.value] = _root(_norm(s - ms, ds - dms, np.float32(0.1)))


@inner(fastmath=True, error_model="numpy")
def _norm(x: np.float32, y: np.float32, z: np.float32) -> np.float32:
    return np.sqrt(x * x + y * y + z * z)


@inner(fastmath=True, error_model="numpy")
def _root(value: np.float32) -> np.float32:
    """A signed square root, smooth at 0, so that the hardest step does not drown the others."""
    return value / np.sqrt(abs(value) + np.float32(0.05))
