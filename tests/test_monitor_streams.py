"""The monitor on streams that go wrong: clocks that go back, and pieces that are hours long."""

import math
import tracemalloc
from functools import cache

import numpy as np
import pytest
from simulated import simulated

import stillyou
from stillyou import Monitor, Policy, Recording, StillYouError
from stillyou.monitor import play


@cache
def profile():
    return stillyou.enroll(simulated("ecg"))


def trusting():
    monitor = Monitor(profile())
    assert monitor.push(simulated("ecg", 1, 1, 40)).state == "trusted"
    return monitor


def test_signal_on_a_restarted_clock_does_not_live_on_earlier_trust():
    status = trusting().push(simulated("ecg", 2, 1, 30))
    assert status.state == "unsure"
    assert "one clock" in status.reason


def test_a_packet_that_comes_again_changes_nothing():
    monitor = trusting()
    before = monitor.to_bytes()
    monitor.push(simulated("ecg", 1, 1, 40).between(35, 37))
    assert monitor.to_bytes() == before


def test_a_long_loop_in_one_piece_is_heard_a_little_at_a_time():
    stretch, monitor = simulated("ecg", 1, 1, 40).between(0, 20), trusting()
    values = np.tile(stretch.values[:, 0], 90)
    looped = Recording.ecg(40 + np.arange(len(values)) / stretch.rate_hz, values)
    tracemalloc.start()
    status = monitor.push(looped)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "repeats" in status.reason
    assert peak < looped.values.nbytes


def test_the_reason_is_that_of_the_latest_signal():
    replay, own = simulated("ecg").between(0, 10), simulated("ecg", 1, 1, 40).shifted(11)
    both = Recording.ecg(np.r_[replay.t, own.t], np.r_[replay.values, own.values][:, 0])
    monitor = Monitor(profile())
    monitor.push(both)
    assert "no usable signal for" in monitor.tick(500).reason


def test_what_would_never_lock_or_never_end_is_refused():
    for mistake, cause in [
        (lambda: Policy(stale_s=math.inf), "finite"),
        (lambda: list(play(Monitor(profile()), [simulated("ecg")], -1)), "above 0"),
        (lambda: Monitor(profile()).tick("12:00"), "seconds"),
        (lambda: Monitor("ann"), "expected a Profile"),
    ]:
        with pytest.raises(StillYouError, match=cause):
            mistake()
