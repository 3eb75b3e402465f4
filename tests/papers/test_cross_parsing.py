"""The ECG paper's strings, parser and models."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import butter, sosfiltfilt
from simulated import simulated

import stillyou
from stillyou.errors import NotEnoughSignal, StillYouError
from stillyou.methods import method_named
from stillyou.methods.papers.strings import (
    cross_parse,
    lloyd_max_quantizer,
    quantize,
    uniform_quantizer,
)
from stillyou.signals import samples_of
from stillyou.signals.ecg import R_INDEX, RATE_HZ


def naive_phrases(model, probe):
    phrases = 0
    while probe:
        length = 1
        while length < len(probe) and probe[: length + 1] in model:
            length += 1
        probe, phrases = probe[length:], phrases + 1
    return phrases


def parsed(model, probe):
    return cross_parse(np.array(list(model), np.uint8), np.array([list(probe)], np.uint8))[0]


def test_a_worked_example():
    assert parsed(b"10010100110", b"01111000110") == 3  # 011, 110, 00110


strings = st.lists(st.sampled_from([0, 1, 2, 255]), max_size=80).map(bytes)


@settings(max_examples=300)
@given(strings, strings)
def test_cross_parsing_equals_the_naive_parser(model, probe):
    assert parsed(model, probe) == naive_phrases(model, probe)


def test_the_longest_model_is_parsed_right():
    rng = np.random.default_rng(0)
    model, probe = (bytes(rng.integers(0, 2, size, np.uint8)) for size in (200 * 150, 150))
    assert parsed(model, probe) == naive_phrases(model, probe)


def squared_error(values, quantizer):
    symbols = quantize(values[None], quantizer)[0]
    return sum(values[symbols == s].var() * np.mean(symbols == s) for s in np.unique(symbols))


def test_lloyd_max_finds_the_known_optimum_for_a_normal_distribution():
    values = np.random.default_rng(0).normal(0.5, 0.1, 200_000).astype(np.float32)
    error = squared_error(values, lloyd_max_quantizer(values, 8))
    assert error / 0.1**2 == pytest.approx(0.0345, rel=0.02)


def test_lloyd_max_has_less_error_than_the_uniform_quantizer_on_heartbeats():
    values = method_named("cross-parsing").rows(samples_of(simulated("ecg"))).ravel()
    uniform = squared_error(values, uniform_quantizer(256))
    assert squared_error(values, lloyd_max_quantizer(values, 256)) < 0.6 * uniform


def test_a_row_is_the_band_passed_mean_of_ten_beats():
    beats = samples_of(simulated("ecg"))[:25]
    rows = method_named("cross-parsing").rows(beats)
    mean = np.pad(beats.waves[10:20].mean(axis=0), 1000, mode="edge")
    for edge_hz, sort in (2, "highpass"), (30, "lowpass"):
        mean = sosfiltfilt(butter(2, edge_hz, sort, fs=RATE_HZ, output="sos"), mean)
    mean = mean[1000 + R_INDEX - 50 : 1000 + R_INDEX + 100]
    assert len(rows) == 2
    np.testing.assert_allclose(rows[1], (mean - mean.min()) / np.ptp(mean), atol=0.015)


def test_the_adaptive_model_grows_and_then_forgets_its_oldest_mean():
    method = method_named("cross-parsing-adaptive", most_rows=5)
    model = stillyou.Model.shipped("ecg")
    beats = samples_of(simulated("ecg"))
    enrolled = method.enroll([beats[:40]], model) | {"threshold": 151}
    witness, means = method.witness(enrolled, model), method.rows(beats)
    for heard, kept in (beats[40:50], means[:5]), (beats[50:75], means[2:7]):
        list(witness.hear(heard))
        np.testing.assert_allclose(witness.teach(enrolled, None)["rows"], kept, atol=1e-6)

    refusing = enrolled | {"threshold": 0}
    witness = method.witness(refusing, model)
    list(witness.hear(beats[40:]))
    assert witness.teach(refusing, None) is refusing


@pytest.mark.parametrize("name", ["cross-parsing", "cross-parsing-lloyd-max"])
def test_the_threshold_from_enrollment_parts_the_owner_from_others(name):
    profile = stillyou.enroll(simulated("ecg"), method=name)
    own = simulated("ecg", 1, 0, 1500).between(130, 180)
    others = [profile.verify(simulated("ecg", person, 1, 30)).outcome for person in range(2, 8)]
    assert profile.verify(own).outcome == "accept"
    assert others.count("reject") >= 4


def test_three_means_are_needed_unless_that_is_lowered():
    short, method = simulated("ecg").between(0, 18), method_named("cross-parsing")
    with pytest.raises(NotEnoughSignal, match="more"):
        stillyou.enroll(short, method=method)
    assert stillyou.enroll(short, method=replace(method, least_means=1)).kinds == ("ecg",)


@pytest.mark.parametrize("parameters", [{"levels": 257}, {"most_rows": 201}, {"low_hz": 40}])
def test_parameters_past_the_limits_are_refused(parameters):
    with pytest.raises(StillYouError, match=next(iter(parameters))):
        method_named("cross-parsing", **parameters)
