"""What every method promises, for every signal that it serves."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from simulated import pieces, simulated

import stillyou
from stillyou import Kind, Monitor, Profile, Recording
from stillyou.errors import NotEnoughSignal
from stillyou.methods import methods_for

METHODS = [(kind, method) for kind in Kind for method in methods_for(kind)]
pytestmark = pytest.mark.parametrize(
    ("kind", "method"), METHODS, ids=[f"{kind}-{method.name}" for kind, method in METHODS]
)


@cache
def enrolled(kind, method):
    return stillyou.enroll(simulated(kind), method=method)


def visit(kind, person=1, duration_s=30):
    return simulated(kind, person, 1, duration_s)


def saved(profile):
    return profile.to_bytes(with_models=False)


def assert_same(status, other):
    assert status.state == other.state
    assert status.trust == pytest.approx(other.trust, abs=2e-3)


def test_scoring_changes_nothing(kind, method):
    profile = enrolled(kind, method)
    before, first = saved(profile), profile.verify(visit(kind))
    profile.verify(visit(kind, person=2))
    Monitor(profile).push(visit(kind))
    assert np.isfinite(first.score)
    assert profile.verify(visit(kind)) == first
    assert saved(profile) == before


def test_compare_gives_the_score_of_verify(kind, method):
    profiles = [enrolled(kind, method), stillyou.enroll(simulated(kind, 2), method=method)]
    probes = [visit(kind), visit(kind, person=2), visit(kind)[:3]]
    alone = [[profile.verify(probe).score for profile in profiles] for probe in probes]
    np.testing.assert_allclose(stillyou.compare(profiles, probes), alone, atol=1e-3)
    assert np.isnan(alone[2]).all()


@settings(max_examples=4)
@given(shares=st.lists(st.floats(0, 1), max_size=12), person=st.sampled_from([1, 2]))
def test_any_cutting_of_a_stream_gives_the_same(kind, method, shares, person):
    stream, profile = visit(kind, person), enrolled(kind, method)
    whole, cut = Monitor(profile), Monitor(profile)
    whole.push(stream)
    middle = len(stream) // 2
    cuts = [int(share * len(stream)) for share in shares] + list(range(middle, middle + 40))
    for piece in pieces(stream, cuts):
        cut.push(piece)
    assert_same(cut.status, whole.status)
    later = simulated(kind, 1, 2, 20)
    assert cut.profile.verify(later).score == pytest.approx(
        whole.profile.verify(later).score, abs=0.01
    )


def test_a_saved_profile_behaves_the_same(kind, method):
    profile = enrolled(kind, method)
    loaded = Profile.from_bytes(profile.to_bytes())
    assert loaded.verify(visit(kind)) == profile.verify(visit(kind))
    assert loaded.describe() == profile.describe()
    assert Monitor(loaded).push(visit(kind)) == Monitor(profile).push(visit(kind))


@pytest.mark.parametrize("person", [1, 2])
def test_a_saved_monitor_carries_on_where_it_was(kind, method, person):
    profile, stream = enrolled(kind, method), visit(kind, person)
    kept, restored = Monitor(profile), Monitor(profile)
    for piece in pieces(stream, range(0, len(stream), len(stream) // 13)):
        restored = Monitor.from_bytes(restored.to_bytes(), profile)
        assert restored.push(piece) == kept.push(piece)
    assert saved(restored.profile) == saved(kept.profile)


def test_a_monitor_stops_growing(kind, method):
    if hasattr(method, "most_rows"):
        method = replace(method, most_rows=min(method.most_rows, 80))
    monitor = Monitor(enrolled(kind, method), policy=stillyou.Policy(lock_below=-1e9))
    stream, sizes = simulated(kind, 1, 0, 1500).between(120, 1500), []
    for piece in pieces(stream, [len(stream) * 2 // 3]):
        monitor.push(piece)
        sizes.append(len(monitor.to_bytes()))
    assert sizes[1] < min(1.1 * sizes[0] + 4096, 300_000)


def test_too_short_an_enrollment_says_how_much_more(kind, method):
    with pytest.raises(NotEnoughSignal, match=r"at least \d+ .* more"):
        stillyou.enroll(simulated(kind).between(0, 4), method=method)


def test_a_flat_signal_and_the_enrollment_itself_earn_nothing(kind, method):
    profile, real = enrolled(kind, method), simulated(kind)
    values = real.values.copy()
    values[:, kind == "touch" :] = 1.0
    for recording in Recording(kind, real.t, values), real, real.between(33.3, 60).shifted(500):
        assert profile.verify(recording).outcome == "unsure"
        assert "trusted" not in {
            s.state for s in stillyou.monitor.play(Monitor(profile), [recording])
        }
