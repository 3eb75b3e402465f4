"""The gait paper's rules, against its own description of them."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from simulated import simulated
from sklearn.svm import OneClassSVM

import stillyou
from stillyou.errors import NotEnoughSignal, StillYouError
from stillyou.methods import method_named
from stillyou.methods.papers.spectrum import magnitudes

SELF_DETECTORS = [
    "self-detector",
    "self-detector-growing",
    "self-detector-sliding",
    "usage-control",
    "usage-control-s",
]
NOBODY = np.empty((0, 15), np.float32)


def at_degrees(angles):
    """Rows in a plane. Within the paper's radius, two match if they are at most 8° apart."""
    rows = np.zeros((len(angles), 15), np.float32)
    rows[:, 0], rows[:, 14] = np.cos(np.radians(angles)), np.sin(np.radians(angles))
    return 7 * rows


def as_the_paper_says(name, enrolled, stream, recent_usage):
    detectors = [{"angle": angle, "used": 0, "recent": recent_usage} for angle in enrolled]
    verdicts = []
    for angle in stream:
        matches = [d for d in detectors if abs(d["angle"] - angle) <= 8]
        verdicts.append(bool(matches))
        if not matches or name == "self-detector":
            continue
        leaving = detectors[:1] if name == "self-detector-sliding" else []
        if name.startswith("usage-control"):
            for detector in detectors:
                detector["recent"] = max(detector["recent"] - 1, 0)
            for detector in matches if name == "usage-control-s" else matches[:1]:
                detector.update(used=detector["used"] + 1, recent=recent_usage)
            leaving = sorted((d for d in detectors if not d["recent"]), key=lambda d: d["used"])[:1]
            if not leaving or (name == "usage-control-s" and len(matches) < 2):
                continue
        detectors = [d for d in detectors if not any(d is gone for gone in leaving)]
        detectors.append({"angle": angle, "used": 0, "recent": recent_usage})
    return verdicts, [detector["angle"] for detector in detectors]


@pytest.mark.parametrize("name", SELF_DETECTORS)
@settings(max_examples=60)
@given(
    enrolled=st.lists(st.integers(0, 50), min_size=1, max_size=12),
    stream=st.lists(st.integers(0, 70), min_size=20, max_size=60),
    recent_usage=st.integers(1, 10),
)
def test_self_detectors_follow_the_paper_at_once_or_window_by_window(
    name, enrolled, stream, recent_usage
):
    verdicts, remaining = as_the_paper_says(name, enrolled, stream, recent_usage)
    method = method_named(name, recent_usage=recent_usage)
    template = method.template(at_degrees(enrolled), NOBODY)
    _, accepted, changes = method.follow(template, at_degrees(stream))
    assert accepted.tolist() == verdicts
    np.testing.assert_array_equal((template | changes)["rows"], at_degrees(remaining))
    for row, verdict in zip(at_degrees(stream)[:, None], verdicts, strict=True):
        assert method.accepts(template, row) == verdict
        template = template | method.learn(template, row)
    np.testing.assert_array_equal(template["rows"], at_degrees(remaining))


def test_growing_drops_its_oldest_detector_at_the_cap():
    method = method_named("self-detector-growing", most_rows=3)
    template = method.template(at_degrees([0, 1]), NOBODY)
    changes = method.follow(template, at_degrees([2, 3, 4]))[2]
    np.testing.assert_array_equal(changes["rows"], at_degrees([2, 3, 4]))


@pytest.mark.parametrize("variant", ["", "-growing", "-sliding"])
def test_one_class_svms_equal_a_new_fit_after_every_accept(variant):
    rows = np.random.default_rng(0).normal(100, 20, (130, 15)).astype(np.float32)
    rows[60:90] += 60
    own, expected = rows[:40], []
    for row in rows[40:, None]:
        expected.append(OneClassSVM(nu=0.1, gamma=1e-5, tol=1e-6).fit(own).predict(row)[0] == 1)
        if variant and expected[-1]:
            own = np.concatenate([own[variant == "-sliding" :], row])
    method = method_named(f"one-class-svm{variant}")
    template = method.template(rows[:40], NOBODY)
    _, accepted, changes = method.follow(template, rows[40:])
    assert 5 < sum(expected) < 85
    assert accepted.tolist() == expected
    np.testing.assert_array_equal((template | changes)["rows"], own)


def test_the_features_are_the_first_five_magnitudes_of_each_axis():
    t = np.arange(40) / 20
    window = np.column_stack(
        [np.full(40, -3), np.sin(2 * np.pi * 2 * t), np.cos(2 * np.pi * 3 * t)]
    )
    expected = np.zeros((5, 3))
    expected[0, 0], expected[4, 1] = 120, 20  # 3 Hz lies beyond the fifth bin
    np.testing.assert_allclose(magnitudes(window[None]), expected.reshape(1, 15), atol=1e-4)


def test_forty_windows_are_enrolled_unless_that_is_lowered():
    profile = stillyou.enroll(simulated("gait"), method="usage-control-s")
    assert profile.describe()["gait"]["rows_kept"] == 40
    short = simulated("gait").between(0, 30)
    with pytest.raises(NotEnoughSignal, match="more"):
        stillyou.enroll(short, method="usage-control-s")
    profile = stillyou.enroll(short, method=method_named("usage-control-s", windows=10))
    assert profile.describe()["gait"]["rows_kept"] == 10


def test_the_radius_decides_and_not_the_false_accept_rate():
    later = simulated("gait", 1, 1, 30)
    for radius, rate, outcome in (1.0, 1e-6, "accept"), (1e-6, 0.5, "reject"):
        method = method_named("self-detector", radius=radius)
        profile = stillyou.enroll(simulated("gait"), method=method)
        assert profile.verify(later, false_accept_rate=rate).outcome == outcome


@pytest.mark.parametrize(
    ("name", "parameter", "value"),
    [
        ("self-detector", "radius", -0.1),
        ("self-detector", "radius", float("nan")),
        ("usage-control", "windows", 2.5),
        ("usage-control", "recent_usage", 10**12),
        ("one-class-svm", "nu", 1),
        ("one-class-svm", "gamma", "scale"),
    ],
)
def test_a_bad_parameter_is_named(name, parameter, value):
    with pytest.raises(StillYouError, match=parameter):
        method_named(name, **{parameter: value})
