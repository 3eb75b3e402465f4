"""Faults that are reported against similar tools, each from the file to the verdict."""

import csv
from functools import cache

import numpy as np
import pytest
from real_data import shared
from saved_files import EPOCH_S, G, text
from simulated import simulated

import stillyou
from stillyou import Recording, StillYouError, read
from stillyou.signals import samples_of
from stillyou.signals.ecg import r_peaks_s

ECG = simulated("ecg", visit=1).between(0, 30)
MV = ECG.values[:, 0]
WALK = simulated("gait", visit=1).between(0, 30)


@cache
def owner():
    return stillyou.enroll([simulated(kind) for kind in ("gait", "ecg", "touch")])


def ecg_file(t=ECG.t, values=MV):
    return read(text("time,ecg", t, values))


def assert_same_verdict(found, expected):
    got, wanted = owner().verify(found), owner().verify(expected)
    assert got.outcome == wanted.outcome == "accept"
    assert got.score == pytest.approx(wanted.score, rel=0.01)


@pytest.mark.parametrize("values", [0 * MV, np.random.default_rng(0).normal(size=len(MV))])
def test_a_flat_line_or_noise_has_no_beats(values):
    found = ecg_file(values=values)
    assert len(r_peaks_s(found)) == 0 and owner().verify(found).outcome == "unsure"


def test_what_follows_45_flat_seconds_is_used():
    flat_s = np.arange(-45, 0, 1 / ECG.rate_hz)
    found = read(text("millis,value", np.r_[flat_s, ECG.t] * 1000, np.r_[0 * flat_s, MV]))
    assert r_peaks_s(found).min() >= 0
    assert len(r_peaks_s(found)) == pytest.approx(len(r_peaks_s(ECG)), abs=2)
    assert owner().verify(found).outcome == "accept"


@pytest.mark.parametrize("values", [-MV, MV / 1000, MV * 1000, (MV * 800 + 2048).round()])
def test_the_unit_and_polarity_of_an_ecg_change_nothing(values):
    np.testing.assert_allclose(r_peaks_s(ecg_file(values=values)), r_peaks_s(ECG), atol=0.005)
    assert_same_verdict(ecg_file(values=values), ECG)


def test_there_is_no_default_rate():
    with pytest.raises(StillYouError, match="--rate"):
        read(text("", MV), kind="ecg")


@pytest.mark.parametrize("missing", ["NaN", ""])
def test_one_missing_sample_loses_only_that_spot(missing):
    found = ecg_file(values=[*MV[:3000], missing, *MV[3001:]])
    assert len(found) == len(ECG) - 1 and len(r_peaks_s(found)) == len(r_peaks_s(ECG))


def at_rate(rate_hz):
    t = np.arange(73 * 52) / rate_hz
    return Recording.ecg(t, np.interp(t, ECG.t, MV))


def test_packets_of_73_with_one_time_each_give_the_result_of_the_whole():
    whole = at_rate(130)
    found = ecg_file(np.repeat(whole.t[::73], 73) * 1000, whole.values[:, 0])
    np.testing.assert_allclose(r_peaks_s(found), r_peaks_s(whole), atol=0.005)
    assert_same_verdict(found, whole)


def test_packets_of_73_pushed_one_by_one_give_the_result_of_the_whole():
    whole, once, often = at_rate(130), stillyou.Monitor(owner()), stillyou.Monitor(owner())
    for first in range(0, len(whole), 73):
        status = often.push(whole[first : first + 73])
    assert status.trust == pytest.approx(once.push(whole).trust) and status.state == "trusted"


def test_a_repeated_packet_counts_once_and_a_lost_one_is_a_gap():
    packets = np.array_split(np.arange(len(ECG)), 5)
    rows = np.concatenate([packets[number - 1] for number in (1, 3, 2, 2, 5)])
    found = ecg_file(ECG.t[rows], MV[rows])
    np.testing.assert_allclose(found.t, ECG.t[np.unique(rows)])
    samples, hole_s = samples_of(found), ECG.t[packets[3]]
    assert len(samples) > 10
    assert ((samples.end_s < hole_s[0] + 0.01) | (samples.start_s > hole_s[-1] - 0.01)).all()


@pytest.mark.parametrize("per_second", [1, 1e3, 1e6, 1e9])
@pytest.mark.parametrize("zero_s", [0, 5000, EPOCH_S - 946684800, EPOCH_S])
def test_the_unit_and_zero_of_the_clock_change_nothing(per_second, zero_s):
    found = read(text("timestamp,x,y,z", (WALK.t + zero_s) * per_second, *WALK.values.T))
    assert_same_verdict(found, WALK)


def test_timestamps_are_believed_over_a_stated_rate():
    walk = text("Sample rate: 50 Hz\ntime,x,y,z", np.arange(len(WALK)) / 49.4, *WALK.values.T)
    assert read(walk).rate_hz == read(walk, rate_hz=50).rate_hz == pytest.approx(49.4)
    ecg = at_rate(130.6)
    found = read(text("time,ecg", ecg.t, ecg.values[:, 0]), rate_hz=130)
    np.testing.assert_allclose(r_peaks_s(found), r_peaks_s(ecg), atol=0.001)


@pytest.mark.parametrize("factor", [-1, 1 / G, -1 / G])
def test_the_sign_and_unit_of_a_walk_change_nothing(factor):
    assert_same_verdict(read(text("time,x,y,z", WALK.t, *WALK.values.T * factor)), WALK)


def test_a_walk_without_gravity_is_not_rejected_for_it():
    linear = WALK.values - WALK.values.mean(axis=0)
    verdict = owner().verify(read(text("time,x,y,z", WALK.t, *linear.T)))
    assert verdict.outcome == "accept" or (
        verdict.outcome == "unsure" and "gravity" in verdict.reason
    )


@pytest.mark.parametrize("pressure", [0, 0.5, 1])
def test_a_pressure_that_never_changes_is_absent(pressure):
    swipes = simulated("touch", visit=1).between(0, 30)
    columns = swipes.t, *swipes.values.T[:3]
    constant = read(text("t,stroke,x,y,pressure", *columns, [pressure] * len(swipes)))
    without = owner().verify(read(text("t,stroke,x,y", *columns)))
    assert owner().verify(constant) == without and without.score > 0


def test_real_exports_give_their_known_answers(run):
    tolerances = {"duration_s": (0.2, 0.02), "beats": (2, 0.04), "strokes": (0, 0)}
    with shared("exports/answers.csv").open(encoding="utf-8") as lines:
        answers = list(csv.DictReader(lines))
    assert len(answers) > 20
    for answer in answers:
        name = answer["file"]
        found = run("inspect", shared(f"exports/{name}"), "--json", *answer["options"].split()).json
        if answer["expect"] == "unusable":
            assert not found["usable"] and found["reason"], name
        assert found["kind"] == answer["kind"], name
        for key, (absolute, relative) in tolerances.items():
            if answer[key]:
                assert found[key] == pytest.approx(float(answer[key]), relative, absolute), name
        if answer["gravity"]:
            mean = [float(answer[f"mean_{axis}"]) for axis in "xyz"]
            assert found["gravity"] == (answer["gravity"] == "yes"), name
            assert found["mean"] == pytest.approx(mean, abs=0.15), name


def test_three_real_walkers_each_score_highest_on_their_own_profile():
    names = ("linear", "clock_gyro", "gforce_clock")
    walks = [read(shared(f"exports/physicstoolbox_{name}.csv")) for name in names]
    cuts = [int(0.7 * len(walk)) for walk in walks]
    profiles = [stillyou.enroll(walk[:cut]) for walk, cut in zip(walks, cuts, strict=True)]
    scores = stillyou.compare(profiles, [walk[cut:] for walk, cut in zip(walks, cuts, strict=True)])
    assert np.isfinite(scores).all() and scores.argmax(axis=1).tolist() == [0, 1, 2]
