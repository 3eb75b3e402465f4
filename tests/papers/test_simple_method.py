"""What `SimpleMethod` does for a method that states only its rule."""

from collections import Counter

import numpy as np
import pytest
from real_data import people
from simulated import simulated

import stillyou
from stillyou import Kind, Monitor, Policy
from stillyou.methods import method_named, methods_for
from stillyou.methods.simple import SimpleMethod
from stillyou.methods.simple.calibration import calibrate, log_ratio, threshold
from stillyou.methods.simple.strangers import stand_ins
from stillyou.signals import samples_of, signal_of
from stillyou.training import train_on_samples

FAMILIES = {
    (kind, method.part): method
    for kind in Kind
    for method in methods_for(kind)
    if isinstance(method, SimpleMethod)
}


def test_calibration_recovers_a_known_likelihood_ratio_and_its_thresholds():
    rng = np.random.default_rng(0)
    fit = calibrate(rng.normal(52, 1, 5000), rng.normal(50, 1, 20_000))
    np.testing.assert_allclose(log_ratio(fit, np.array([50, 51, 52])), [-2, 0, 2], atol=0.15)
    strangers = log_ratio(fit, rng.normal(50, 1, 100_000))
    for rate in 0.003, 0.01, 0.3:
        assert np.mean(strangers > threshold(fit, rate)) == pytest.approx(rate, rel=0.25)
    assert np.mean(strangers > threshold(fit, 1e-5)) <= 1e-5


def test_a_few_perfect_scores_claim_little():
    fit = calibrate(np.ones(8), np.zeros(56))
    assert 0 < log_ratio(fit, 1.0) < 3
    assert threshold(fit, 0.01) > log_ratio(fit, 1.0)


def test_no_stand_in_is_one_persons_row():
    people = [np.tile(100 * row, (20, 1)) for row in np.eye(8)]
    found = stand_ins(people, 200)
    assert np.linalg.norm(found[:, None] - 100 * np.eye(8), axis=2).min() > 10


@pytest.mark.parametrize(("kind", "part"), FAMILIES)
def test_eight_people_with_little_signal_train_a_small_model(kind, part):
    method, least = FAMILIES[kind, part], 2 * signal_of(kind).least_to_verify
    people = {str(n): [samples_of(simulated(kind, n, 1, 30))[:least]] for n in range(2, 10)}
    model = train_on_samples(people, methods=[method])
    profile = stillyou.enroll(simulated(kind), models=[model], method=method)
    assert len(model.to_bytes()) < 75_000
    assert np.isfinite(profile.verify(simulated(kind, 1, 1, 30)).score)


def rows_kept(profile):
    return profile.describe()["gait"]["rows_kept"]


def test_a_visit_teaches_once_and_never_undoes_a_later_enrollment():
    method = method_named("self-detector-growing", radius=1.0)
    profile = stillyou.enroll(simulated("gait"), method=method)
    monitor, stream = Monitor(profile, policy=Policy(lock_below=-99)), simulated("gait", 1, 1, 30)
    monitor.push(stream.between(0, 15))
    taught = monitor.profile
    assert rows_kept(taught) > rows_kept(profile) == rows_kept(taught.rollback())
    assert monitor.teach(taught) is taught

    resumed = Monitor.from_bytes(monitor.to_bytes(), taught)
    for one in monitor, resumed:
        one.push(stream.between(15, 30))
    assert rows_kept(resumed.profile) == rows_kept(monitor.profile) > rows_kept(taught)

    extended = taught.extend(simulated("gait", 1, 2, 20))
    assert rows_kept(extended) > rows_kept(taught)
    assert monitor.teach(extended) is extended


def test_a_monitor_acts_on_a_weak_methods_evidence():
    everyone, name = people("gait", "wisdm"), "usage-control-s"
    model = stillyou.train({p.name: p.everything for p in everyone[12:]}, methods=[name])
    tested, owners, strangers = everyone[:12], Counter(), Counter()
    for place, person in enumerate(tested):
        profile = stillyou.enroll(person.enroll, models=[model], method=name)
        for ends, holder in (owners, person), (strangers, tested[place - 1]):
            ends[Monitor(profile).push(holder.probe[0][:2400]).state] += 1
    assert owners["trusted"] >= 8
    assert strangers["locked"] >= 4 > owners["locked"]
