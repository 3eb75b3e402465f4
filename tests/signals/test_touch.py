from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from real_data import people

from stillyou import Recording
from stillyou.packing import pack, unpack
from stillyou.signals import Samples
from stillyou.signals.touch import SIGNAL, lengths_mm
from stillyou.signals.touch.features import CONTACT_FEATURES, LEVEL_FEATURES, PORTABLE_FEATURES
from stillyou.simulation.touch import swipes

VISIT = swipes(1, 0, 30)


def arc(rate_hz=60, heading=-1j, length_mm=30.0, start_s=0.0, number=0):
    """One smooth swipe, as rows of time, stroke, x, y, pressure and area."""
    phase = np.linspace(0, 1, round(0.3 * rate_hz) + 1)
    along = (1 - np.cos(2.4 * phase)) / (1 - np.cos(2.4))
    path = 35 + 55j + heading * length_mm * (along + 0.3j * along * (1 - along))
    contact = 0.7 - 0.3 * phase**4
    numbers = np.full(len(phase), number)
    return np.c_[start_s + 0.3 * phase, numbers, path.real, path.imag, contact, contact / 3]


def recording(rows, lifted=True):
    return Recording.touch(rows[:, 0], rows[:, 1], rows[:, 2:4], *rows[:, 4:].T, lifted=lifted)


def cut(*strokes):
    return SIGNAL.samples(recording(np.concatenate(strokes)))


def streamed(pieces):
    """The samples of a stream whose cutter is saved and restored after every piece."""
    cutter, parts = SIGNAL.cutter(None), []
    for piece in pieces:
        parts.append(cutter.push(piece))
        cutter = SIGNAL.cutter(unpack("cutter", 1, pack("cutter", 1, cutter.state())))
    return Samples.join([*parts, cutter.finish()])


def assert_same(found, expected):
    np.testing.assert_equal(found.state(), expected.state())


def test_a_swipe_has_its_direction_length_times_and_wave():
    headings = {"up": -1j, "down": 1j, "left": -1, "right": 1}
    strokes = [
        arc(heading=heading, length_mm=10 + 5 * i, start_s=i, number=i)
        for i, heading in enumerate(headings.values())
    ]
    samples = cut(*strokes)
    assert [SIGNAL.groups[group] for group in samples.group] == list(headings)
    assert lengths_mm(samples) == pytest.approx([10, 15, 20, 25], abs=1e-3)
    assert samples.start_s == pytest.approx([0, 1, 2, 3])
    assert samples.end_s == pytest.approx([0.3, 1.3, 2.3, 3.3])
    assert samples.waves[1, [0, -1]] == pytest.approx(np.array([[0, 35, 55], [0.3, 35, 70]]))
    assert np.isfinite(samples.features).all()
    assert samples.reason == ""


def test_one_row_at_a_time_gives_the_same_samples():
    short = VISIT.between(0, 8)
    assert_same(streamed(short[i : i + 1] for i in range(len(short))), SIGNAL.samples(short))


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.lists(st.integers(0, len(VISIT)), max_size=8))
def test_a_damaged_stream_gives_sound_samples_however_it_is_cut(seed, cuts):
    rng = np.random.default_rng(seed)
    rows = np.c_[VISIT.t, VISIT.values]
    rows[:, 0] = np.cumsum(rng.choice([0, 0.004, 0.016, 0.2], len(rows), p=[0.1, 0.2, 0.69, 0.01]))
    rows[:, 1] %= rng.choice([1, 2, 100])
    rows[:, 2:] *= rng.choice([0.1, 1, 1e12])
    rows[:, 2:4] += (rng.random((len(rows), 1)) < 0.02) * rng.normal(0, 30, (len(rows), 2))
    rows[rng.random(len(rows)) < 0.01, 4] = rng.choice([np.nan, -5, 0])
    whole, edges = recording(rows), [0, *sorted(cuts), len(rows)]
    samples = SIGNAL.samples(whole)
    pieced = streamed(whole[a:b] for a, b in pairwise(edges))
    assert_same(pieced, samples)
    assert pieced.reason == samples.reason
    assert np.isfinite(samples.features[:, : -SIGNAL.optional_features]).all()
    assert not np.isinf(samples.features).any()


def test_a_finger_that_never_lifts_keeps_the_state_small():
    cutter = SIGNAL.cutter(None)
    for minute in range(5):
        t = 60 * minute + np.arange(60 * 240) / 240
        xy = 30 + 10 * np.c_[np.sin(t), np.cos(t)]
        assert not len(cutter.push(Recording.touch(t, 0 * t, xy, lifted=False)))
        assert len(pack("cutter", 1, cutter.state())) < 20_000
    assert "lift" in cutter.finish().reason


def test_taps_are_ignored():
    tap = arc(length_mm=0.5, start_s=1, number=1)
    assert_same(cut(arc(), tap), cut(arc()))
    assert "swipe or scroll" in cut(tap).reason


def test_strokes_that_share_a_number_are_told_apart():
    assert_same(cut(arc(), arc(start_s=1)), cut(arc(), arc(start_s=1, number=1)))


def test_repeated_rows_and_late_pieces_count_once():
    first, second = arc(), arc(start_s=1, number=1)
    assert_same(cut(first.repeat(3, axis=0)), cut(first))
    assert_same(streamed(map(recording, [first, second, second, first])), cut(first, second))


def test_two_fingers_at_once_give_nothing_and_spoil_nothing():
    pinch = np.stack([arc(), arc(heading=1j, number=1)], axis=1).reshape(-1, 6)
    after = arc(start_s=1, number=2)
    assert_same(cut(pinch, after), cut(after))


@pytest.mark.parametrize("made_up", [0, 0.5, 1, np.nan])
def test_pressure_that_is_not_sensed_is_absent_and_leaves_area(made_up):
    rows = arc()
    sensed = cut(rows).features[0]
    rows[:, 4] = made_up
    features = cut(rows).features[0]
    absent = np.isnan(features)
    assert absent.sum() == absent[-SIGNAL.optional_features :].sum() == CONTACT_FEATURES / 2
    assert (features[~absent] == sensed[~absent]).all()


def test_another_screen_leaves_portable_features_and_shifts_the_levels():
    here, there = cut(arc()).features[0], cut(arc() * [1, 1, 1, 1, 2, 50] + [9, 0, 7, -20, 0, 0])
    change = there.features[0] - here
    assert change[:PORTABLE_FEATURES] == pytest.approx(0, abs=1e-2)
    assert change[list(LEVEL_FEATURES)] == pytest.approx([7, -20, np.log(2), np.log(50)], 1e-4)


@pytest.mark.parametrize("rate_hz", [90, 120, 240, 1000])
def test_the_event_rate_matters_far_less_than_swipes_differ(rate_hz):
    change = cut(arc(rate_hz)).features[0] - cut(arc(60)).features[0]
    spread = SIGNAL.samples(VISIT).features.std(axis=0)
    assert np.abs(change / spread)[:PORTABLE_FEATURES].max() < 0.3


@pytest.mark.parametrize(
    ("junk", "advice"),
    [("flat", "swipe"), ("noise", "one way"), ("walk", "one way"), ("sine", "by hand")],
)
def test_junk_gives_no_samples_and_real_swipes_count_again_after_it(junk, advice):
    rows = np.c_[VISIT.t, VISIT.values]
    noise = np.random.default_rng(0).normal(size=(len(rows), 2))
    sine = np.sin(2 * np.pi * 0.3 * VISIT.t)[:, None] * [10, 20]
    rows[:, 2:4] = 40 + {"flat": 0, "noise": 9 * noise, "walk": noise.cumsum(0), "sine": sine}[junk]
    cutter = SIGNAL.cutter(None)
    samples = cutter.push(recording(rows))
    assert len(samples) == 0
    assert advice in samples.reason
    assert len(cutter.push(VISIT.shifted(40))) >= len(SIGNAL.samples(VISIT)) - 8


def test_simulated_people_repeat_and_swipe_every_way():
    again, samples = swipes(1, 0, 30), SIGNAL.samples(swipes(2, 0, 120))
    assert np.array_equal(again.values, VISIT.values)
    assert again.t[0] == 0 and again.t[-1] <= 30
    assert 70 < len(samples) < 170
    assert np.bincount(samples.group).min() >= 10
    assert len(swipes(1, 0, 0)) == 0


@pytest.mark.parametrize("name", ["serwadda-landscape", "bbmas"])
def test_real_people_keep_nearly_all_their_enrollment_swipes(name):
    kept = [
        sum(len(SIGNAL.samples(part)) for part in person.enroll)
        for person in people("touch", name)
        if person.enroll
    ]
    assert min(kept) >= 55  # of 60
    assert np.mean(kept) > 59.5
