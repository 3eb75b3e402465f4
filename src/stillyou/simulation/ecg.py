"""A simulated person's ECG: each wave of a beat is a bell curve of that person's own."""

from __future__ import annotations

import numpy as np

from stillyou.recording import Recording

RATE_HZ = 250

# A row for each of P, Q, R, S and the slow and the fast part of T: the least and the most
# among people. Times count from the R peak, at 75 beats a minute.
_CENTERS_S = np.array(
    [(-0.18, -0.12), (-0.034, -0.02), (0, 0), (0.018, 0.04), (0.17, 0.21), (0.22, 0.28)]
)
_WIDTHS_S = np.array(
    [(0.016, 0.028), (0.006, 0.011), (0.007, 0.014), (0.007, 0.016), (0.045, 0.07), (0.026, 0.042)]
)
_HEIGHTS_MV = np.array([(0.04, 0.18), (-0.2, 0), (0.7, 1.3), (-0.5, 0), (0.02, 0.14), (0.08, 0.36)])
_RATE_EXPONENTS = np.array([0.1, 0, 0, 0, 0.4, 0.4])  # a slower heart has a later T wave


def heartbeat(person: int, visit: int, duration_s: float) -> Recording:
    """One lead in mV. A person's number fixes the waveform, and each visit changes it a little."""
    body, day = np.random.default_rng([person, 0, 1]), np.random.default_rng([person, visit, 2])
    centers_s, widths_s, heights_mv = (
        body.uniform(*bounds.T) * day.normal(1, change, len(bounds))
        for bounds, change in ((_CENTERS_S, 0.005), (_WIDTHS_S, 0.01), (_HEIGHTS_MV, 0.03))
    )
    usual_rr_s = body.uniform(0.7, 1.0) * day.normal(1, 0.04)
    breath_hz, breath_phase = day.uniform(0.2, 0.3), day.uniform(0, 2 * np.pi)

    t = np.arange(round(duration_s * RATE_HZ)) / RATE_HZ
    breath = np.sin(2 * np.pi * breath_hz * t + breath_phase)
    ecg_mv = 0.06 * breath
    centers_s *= (usual_rr_s / 0.8) ** _RATE_EXPONENTS
    r_s = day.uniform(0.3, 0.8)
    while (r := round(r_s * RATE_HZ)) < len(t):
        near = slice(max(r - RATE_HZ // 2, 0), r + RATE_HZ)
        bells = np.exp(-0.5 * ((t[near, None] - r_s - centers_s) / widths_s) ** 2)
        ecg_mv[near] += bells @ (heights_mv * day.normal(1 + 0.03 * breath[r], 0.02, 6))
        r_s += usual_rr_s * day.normal(1 + 0.04 * breath[r], 0.02)
    return Recording.ecg(t, ecg_mv + day.normal(0, 0.012, len(t)))
