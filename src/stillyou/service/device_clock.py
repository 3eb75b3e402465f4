"""Holds a device's clock against the server's, so that signal can come late but never early."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

from stillyou.service.problems import Problem, too_soon

SLACK_S = 5.0
DRIFT = 0.001  # ten times what a cheap crystal gains
LONGEST_BATCH_S = 120.0
LONGEST_DELAY_S = 60.0


@dataclass(frozen=True)
class DeviceClock:
    """The monitor's time is the device's plus `shift_s`, and the server's minus `lag_s`."""

    shift_s: float = 0.0
    """Zero until the device's clock jumps."""
    lag_s: float = math.inf
    """That of the promptest batch so far."""
    least_lag_s: float = -math.inf
    """With less, the first sample would be older than the session."""
    latest_s: float = -math.inf

    def monitor_s(self, now: float) -> float | None:
        return now - self.lag_s if math.isfinite(self.lag_s) else None

    def after(self, first_s: float, last_s: float, now: float, opened_at: float) -> DeviceClock:
        """The clock once a batch with these device times is heard, or else a refusal."""
        span_s = last_s - first_s
        if span_s > LONGEST_BATCH_S:
            raise Problem(413, f"a batch spans at most {LONGEST_BATCH_S:.0f} s; t is in seconds")
        shift_s, least_lag_s, present_s = self.shift_s, self.least_lag_s, self.monitor_s(now)
        if present_s is None:
            least_lag_s = max(opened_at, now - span_s - LONGEST_DELAY_S) - first_s
        furthest_s = now - least_lag_s + SLACK_S + DRIFT * (now - opened_at)
        if present_s is not None and self._jumped(first_s, last_s, furthest_s):
            shift_s = present_s - last_s  # the monitor drops what then overlaps earlier signal
        end_s = last_s + shift_s
        if end_s > furthest_s:
            raise too_soon("this signal comes faster than time passes", end_s - furthest_s)
        return replace(
            self,
            shift_s=shift_s,
            lag_s=min(self.lag_s, now - end_s),
            least_lag_s=least_lag_s,
            latest_s=max(self.latest_s, end_s),
        )

    def _jumped(self, first_s: float, last_s: float, furthest_s: float) -> bool:
        """The device was restarted, or its clock was set."""
        first_s, last_s = first_s + self.shift_s, last_s + self.shift_s
        forward = last_s > furthest_s and first_s > self.latest_s + SLACK_S
        return forward or last_s < self.latest_s - LONGEST_DELAY_S
