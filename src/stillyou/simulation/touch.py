"""Swipes of a simulated person: a thumb with its own reach, pace, curve and weight."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from stillyou.recording import Recording

RATE_HZ = 60.0
PIXEL_MM = 0.06
SCREEN_MM = np.array([62.0, 110.0])
TAP_SHARE = 0.06
HEADINGS = np.array([-0.5, 0.5, 1.0, 0.0]) * np.pi  # up, down, left, right
HEADING_SHARES = (0.35, 0.25, 0.2, 0.2)
# As shares of how much people differ from each other.
VISIT_SPREAD, DIRECTION_SPREAD, SWIPE_SPREAD = 0.12, 0.35, 0.4


class Habits(NamedTuple):
    x_mm: float
    y_mm: float
    log_length_mm: float
    log_duration_s: float
    tilt: float
    bow: float
    log_windup: float
    """How late the speed peaks."""
    logit_release: float
    """How much of the whole movement is done when the finger leaves the glass."""
    log_pause_s: float
    pressure: float
    area: float


USUAL = np.array(Habits(34, 56, 3.0, -1.7, 0, 0, 0.2, 0.6, -0.3, 0.55, 0.19))
SPREAD = np.array(Habits(9, 11, 0.3, 0.4, 0.17, 0.07, 0.25, 0.6, 0.25, 0.1, 0.04))


def swipes(person: int, visit: int, duration_s: float) -> Recording:
    """About a swipe a second, with a few taps. A person's number fixes their habits."""
    lifelong = np.random.default_rng([3, person])
    rng = np.random.default_rng([3, person, 1, visit])
    quirks = (
        lifelong.normal(size=len(USUAL))
        + DIRECTION_SPREAD * lifelong.normal(size=(len(HEADINGS), len(USUAL)))
        + VISIT_SPREAD * rng.normal(size=len(USUAL))
    )
    strokes: list[np.ndarray] = []
    now_s = 0.0
    while True:
        direction = rng.choice(len(HEADINGS), p=HEADING_SHARES)
        quirk = quirks[direction] + SWIPE_SPREAD * rng.normal(size=len(USUAL))
        habits = Habits(*(USUAL + SPREAD * quirk))
        t, *channels = _stroke(habits, HEADINGS[direction], rng)
        if now_s + t[-1] > duration_s:
            break
        strokes.append(np.column_stack([now_s + t, np.full(len(t), len(strokes)), *channels]))
        now_s += t[-1] + np.exp(habits.log_pause_s)
    rows = np.concatenate([np.empty((0, 6)), *strokes])
    return Recording.touch(rows[:, 0], rows[:, 1], rows[:, 2:4], rows[:, 4], rows[:, 5])


def _stroke(habits: Habits, heading: float, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """Time, position, pressure and area."""
    effort = rng.normal(0, 0.25)  # a longer swipe also takes a little longer
    length_mm = min(np.exp(habits.log_length_mm + effort), 50.0)
    duration_s = np.exp(habits.log_duration_s + effort / 2)
    if rng.random() < TAP_SHARE:
        length_mm, duration_s = 0.2, 0.06
    t = np.arange(max(round(duration_s * RATE_HZ), 4) + 1) / RATE_HZ
    phase = t / t[-1]

    # The smoothest reach (least jerk), cut short where the finger leaves the glass.
    reach = phase ** np.exp(habits.log_windup) / (1 + np.exp(-habits.logit_release))
    along = reach**3 * (10 - 15 * reach + 6 * reach**2)
    along = 0.9 * along / along[-1] + 0.1 * phase
    path = (along - 0.5 + 2j * habits.bow * along * (1 - along)) * length_mm
    path *= np.exp(1j * (heading + habits.tilt))
    offsets = np.column_stack([path.real, path.imag]) + rng.normal(0, 0.04, (len(t), 2))
    middle = np.clip(
        [habits.x_mm, habits.y_mm], 1 - offsets.min(axis=0), SCREEN_MM - 1 - offsets.max(axis=0)
    )
    xy = np.round((middle + offsets) / PIXEL_MM) * PIXEL_MM

    contact = (1.1 - 0.55 * phase**6) * (1 + rng.normal(0, 0.03, (2, len(t))))
    pressure, area = np.clip(contact * [[habits.pressure], [habits.area]], 0.02, 0.98)
    return t, xy, pressure, area
