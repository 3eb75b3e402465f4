import tracemalloc
from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from real_data import people, shared

import stillyou
from stillyou import Recording
from stillyou.packing import pack, unpack
from stillyou.signals import Samples
from stillyou.signals.ecg import R_INDEX, RATE_HZ, SIGNAL, WAVE_CELLS, r_peaks_s
from stillyou.simulation.ecg import heartbeat

ECG = heartbeat(1, 0, 30)
T, MV = ECG.t, ECG.values[:, 0]
SAMPLES = SIGNAL.samples(ECG)


def bell(t, center_s, width_s):
    return np.exp(-0.5 * ((t[:, None] - center_s) / width_s) ** 2).sum(axis=1)


def beats_at(t, r_s, s_depth=0.2):
    noise = np.random.default_rng(0).normal(0, 0.01, len(t))
    qrs = bell(t, r_s, 0.01) - s_depth * bell(t, r_s + 0.028, 0.01)
    return 0.1 * bell(t, r_s - 0.14, 0.02) + qrs + 0.25 * bell(t, r_s + 0.22, 0.04) + noise


def peaks_of(samples):
    return samples.start_s + R_INDEX / RATE_HZ


def streamed(recording, cuts):
    """With the cutter saved and restored at every cut."""
    parts, cutter = [], SIGNAL.cutter(None)
    for first, last in pairwise([0, *sorted(cuts), len(recording)]):
        parts.append(cutter.push(recording[first:last]))
        cutter = SIGNAL.cutter(unpack("cutter", 1, pack("cutter", 1, cutter.state())))
    return Samples.join([*parts, cutter.finish()])


def assert_same(found, expected):
    np.testing.assert_allclose(found.end_s, expected.end_s, atol=1e-9)
    np.testing.assert_array_equal(found.waves, expected.waves)
    np.testing.assert_array_equal(found.features, expected.features)


def troubled():
    """Beats, noise, a flat line, beats again and a gap."""
    mv = MV.copy()
    mv[1500:2200] = np.random.default_rng(0).normal(0, 0.4, 700)
    mv[2200:3400] = 0.3
    mv[5600:5700] = np.nan
    return Recording.ecg(T, mv)


@given(st.lists(st.integers(0, 7400), max_size=40))
def test_any_cutting_of_a_stream_gives_the_same_samples(cuts):
    whole = SIGNAL.samples(troubled())
    assert len(whole) > 15
    assert_same(streamed(troubled(), cuts), whole)


def test_one_row_at_a_time_gives_the_same_samples():
    recording, cutter = ECG[:2000], SIGNAL.cutter(None)
    parts = [cutter.push(recording[row : row + 1]) for row in range(len(recording))]
    assert_same(Samples.join([*parts, cutter.finish()]), SIGNAL.samples(recording))
    assert not any(part.reason for part in parts)


def test_a_beat_is_a_sample_within_a_second_and_the_state_stays_small():
    cutter = SIGNAL.cutter(None)
    cutter.push(ECG.between(0, 5))
    for now_s in np.arange(5.25, 30, 0.25):
        samples = cutter.push(ECG.between(now_s - 0.25, now_s))
        assert (now_s - peaks_of(samples) < 1).all()
        assert len(pack("cutter", 1, cutter.state())) < 8000


def test_a_long_recording_needs_little_memory_beside_its_samples():
    hours = Recording.ecg(np.arange(240 * len(T)) / RATE_HZ, np.tile(MV, 240))
    tracemalloc.start()
    found = len(r_peaks_s(hours))
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == pytest.approx(240 * len(r_peaks_s(ECG)), rel=0.03)
    assert peak_bytes < hours.values.nbytes / 4


@given(st.sampled_from([-1, 1]), st.floats(-6, 9), st.floats(-1e4, 1e4), st.floats(0, 2e9))
def test_unit_polarity_offset_and_clock_change_nothing(sign, decades, offset, zero_s):
    samples = SIGNAL.samples(Recording.ecg(T + zero_s, sign * 10**decades * (MV + offset)))
    np.testing.assert_allclose(samples.end_s - zero_s, SAMPLES.end_s, atol=1e-4)
    np.testing.assert_allclose(samples.features, SAMPLES.features, atol=1e-3)


@pytest.mark.parametrize("rate_hz", [100, 130.6, 360, 513.625, 2000])
def test_any_rate_from_100_hz_gives_the_same_beats(rate_hz):
    t = np.arange(0, T[-1], 1 / rate_hz)
    samples = SIGNAL.samples(Recording.ecg(t, np.interp(t, T, MV)))
    np.testing.assert_allclose(samples.end_s, SAMPLES.end_s, atol=0.005)
    assert np.corrcoef(samples.waves.mean(0), SAMPLES.waves.mean(0))[0, 1] > 0.99


@pytest.mark.parametrize("kept", [slice(None, None, 4), slice(None, None, 100), T % 1 < 0.8])
def test_too_slow_or_broken_a_signal_says_what_is_needed(kept):
    samples = SIGNAL.samples(Recording.ecg(T[kept], MV[kept]))
    assert len(samples) == 0
    assert "100 Hz" in samples.reason


@pytest.mark.parametrize("rows", [0, 1, 2, 300])
def test_next_to_no_signal_gives_no_samples(rows):
    assert SIGNAL.samples(ECG[:rows]).features.shape == (0, SAMPLES.features.shape[1])
    assert len(r_peaks_s(ECG[:rows])) == 0


@pytest.mark.parametrize("per_minute", [35, 60, 120, 190])
def test_slow_and_fast_hearts_give_every_beat(per_minute):
    r_s = np.arange(0.5, 29.5, 60 / per_minute)
    recording = Recording.ecg(T, beats_at(T, r_s))
    np.testing.assert_allclose(r_peaks_s(recording), r_s, atol=0.01)
    assert len(SIGNAL.samples(recording)) == len(r_s)


@pytest.mark.parametrize("s_depth", [0.2, 0.9, 1.0, 1.1, 1.4])
def test_waves_are_upright_and_aligned_on_r_however_deep_s_is(s_depth):
    r_s = np.arange(0.5, 29.5, 0.83)
    samples = SIGNAL.samples(Recording.ecg(T, -beats_at(T, r_s, s_depth)))
    assert samples.waves.shape == (len(r_s), WAVE_CELLS)
    assert (samples.waves.argmax(axis=1) == R_INDEX).all()
    np.testing.assert_allclose(peaks_of(samples), r_s, atol=0.008)


@pytest.mark.parametrize("every", [2, 3, 7])
def test_ectopic_beats_are_counted_but_are_no_samples(every):
    slots_s = np.arange(0.5, 29.5, 0.85)
    odd = np.arange(len(slots_s)) % every == every - 1
    normal_s, ectopic_s = slots_s[~odd], slots_s[odd] - 0.3
    mv = beats_at(T, normal_s) - 1.5 * bell(T, ectopic_s, 0.025)
    assert len(r_peaks_s(Recording.ecg(T, mv))) == len(slots_s)
    found_s = peaks_of(SIGNAL.samples(Recording.ecg(T, mv)))
    assert len(found_s) >= len(normal_s) - 1
    assert abs(found_s[:, None] - normal_s).min(axis=1).max() < 0.01


@pytest.mark.parametrize("hum_hz", [50, 60])
def test_mains_hum_and_drift_leave_the_waves_alone(hum_hz):
    disturbed = MV + np.sin(2 * np.pi * hum_hz * T) + np.sin(2 * np.pi * 0.1 * T)
    samples = SIGNAL.samples(Recording.ecg(T, disturbed))
    np.testing.assert_allclose(samples.waves[-30:], SAMPLES.waves[-30:], atol=0.15)


@given(st.integers(0, 2**32), st.floats(0.3, 20))
def test_junk_holds_no_beats(seed, frequency_hz):
    noise = np.random.default_rng(seed).normal(size=len(T))
    walk, sine = noise.cumsum(), np.sin(2 * np.pi * frequency_hz * T)
    for junk in 0 * T + 512, noise, walk, sine, np.sign(np.sin(7 * T)):
        samples = SIGNAL.samples(Recording.ecg(T, junk))
        assert len(samples) == len(r_peaks_s(Recording.ecg(T, junk))) == 0
        assert "electrodes" in samples.reason


def test_a_sensor_wandering_in_and_out_of_saturation_hardly_ever_passes_for_a_heart():
    walks = np.random.default_rng(0).normal(size=(200, len(T))).cumsum(axis=1)
    counts = [len(SIGNAL.samples(Recording.ecg(T, np.maximum(w, np.median(w))))) for w in walks]
    assert np.mean(np.array(counts) >= SIGNAL.least_to_verify) <= 0.01


def test_after_45_flat_seconds_the_real_part_is_used():
    mv = np.r_[np.zeros(45 * RATE_HZ), MV]
    samples = SIGNAL.samples(Recording.ecg(np.arange(len(mv)) / RATE_HZ, mv))
    np.testing.assert_allclose(samples.end_s - 45, SAMPLES.end_s, atol=0.005)


def test_a_missing_row_loses_no_beat_and_no_beat_spans_a_gap():
    mv = MV.copy()
    mv[3000] = np.nan
    assert len(SIGNAL.samples(Recording.ecg(T, mv))) == len(SAMPLES)
    mv[3000:3100] = np.nan
    samples = SIGNAL.samples(Recording.ecg(T, mv))
    assert len(samples) >= len(SAMPLES) - 2
    assert ((samples.end_s <= T[3000]) | (samples.start_s >= T[3100])).all()


def test_simulated_people_are_themselves_on_another_visit():
    np.testing.assert_array_equal(heartbeat(1, 0, 30).values, ECG.values)
    profiles = [stillyou.enroll([heartbeat(person, 0, 30)]) for person in range(8)]
    scores = stillyou.compare(profiles, [heartbeat(person, 1, 10) for person in range(8)])
    assert scores.argmax(axis=1).tolist() == list(range(8))


def test_beats_match_the_cardiologists_on_mit_bih():
    annotations = pl.read_parquet(shared("data/extra/mitdb-beats.parquet"))
    matched = total = 0
    for person in people("ecg", "mitdb"):
        marked_s = annotations.filter(person=person.name)["t"].to_numpy()
        found_s = r_peaks_s(person.everything[0])
        near = abs(found_s[:, None] - marked_s) <= 0.15
        matched += min(near.any(axis=0).sum(), near.any(axis=1).sum())
        total += len(found_s) + len(marked_s)
    assert 2 * matched / total >= 0.99


@pytest.mark.parametrize("name", ["heartprint", "ecg-id"])
def test_ten_seconds_from_real_hands_are_enough_to_verify(name):
    pieces = [r.between(0, 10) for person in people("ecg", name) for r in person.everything]
    enough = [len(SIGNAL.samples(piece)) >= SIGNAL.least_to_verify for piece in pieces]
    assert np.mean(enough) >= 0.99


def test_real_arrhythmia_streams_as_it_reads_whole():
    for person in people("ecg", "mitdb"):
        recording = person.enroll[0]
        assert_same(streamed(recording, range(0, len(recording), 331)), SIGNAL.samples(recording))


@pytest.mark.parametrize(
    ("name", "beats"),
    [
        ("apple_watch_a.csv", 38),
        ("apple_watch_b.csv", 24),
        ("polar_sensorlogger_ECG.txt", 49),
        ("opensignals.txt", 24),
        ("movesense.csv", 103),
        ("movesense_gap.csv", 58),
        ("ad8232_millis_adc.csv", 0),
    ],
)
def test_beats_in_real_exports(name, beats):
    recording = stillyou.read(shared(f"exports/{name}"), kind="ecg")
    assert len(r_peaks_s(recording)) == pytest.approx(beats, rel=0.03)
