"""The monitor on real people whom its model has never seen, and on simulated ones."""

import itertools
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache

import numpy as np
import pytest
from real_data import held_out, model_of_others, people
from simulated import simulated

import stillyou
from stillyou import Kind, Monitor, Policy, Recording, StillYouError
from stillyou.methods.default import adaptation
from stillyou.monitor import play
from stillyou.monitor.monitor import combined


@cache
def profile_of(*kinds):
    return stillyou.enroll([simulated(kind) for kind in kinds])


def heard(kind="ecg", person=1, visit=1, start_s=0, duration_s=40, day=1):
    recording = simulated(kind, person, visit, duration_s).shifted(start_s)
    return replace(recording, started=datetime(2030, 1, 1) + timedelta(day))


def states(monitor, *recordings):
    return [status.state for status in play(monitor, recordings, 2)]


@cache
def stranger(kind="ecg"):
    """The simulated person who is least like the owner."""
    scores = stillyou.compare([profile_of(kind)], [heard(kind, person) for person in range(2, 9)])
    return 2 + int(scores.argmin())


def test_it_starts_unsure_trusts_on_evidence_and_fades_in_silence():
    monitor = Monitor(profile_of("ecg"))
    assert (monitor.status.state, monitor.status.trust) == ("unsure", 0.5)
    assert monitor.push(heard()).state == "trusted"
    assert monitor.tick(45).state == "trusted"
    faded = monitor.tick(120)
    assert (faded.state, faded.trust) == ("unsure", 0.5)
    assert "no usable signal" in faded.reason


def test_after_a_silence_trust_must_be_earned_again():
    monitor = Monitor(profile_of("ecg"))
    monitor.push(heard())
    assert monitor.push(heard(visit=2, start_s=500).between(500, 503)).state == "unsure"


def test_a_lock_holds_until_it_is_confirmed():
    monitor = Monitor(profile_of("ecg"))
    monitor.push(heard())
    assert monitor.push(heard(person=stranger(), start_s=40)).state == "locked"
    assert monitor.push(heard(visit=2, start_s=80)).state == "locked"
    assert monitor.tick(10_000).state == "locked"
    assert Monitor.from_bytes(monitor.to_bytes(), profile_of("ecg")).status.state == "locked"
    assert monitor.confirm().state == "unsure"
    assert monitor.push(heard(visit=3, start_s=10_000)).state == "trusted"


def test_a_stranger_cannot_shed_doubt_by_pausing():
    bursts = [heard(person=stranger(), duration_s=70).between(s, s + 7) for s in range(0, 70, 7)]
    apart = [burst.shifted(100 * index) for index, burst in enumerate(bursts)]
    assert states(Monitor(profile_of("ecg")), *apart)[-1] == "locked"


def test_a_strict_policy_never_locks_later_than_a_relaxed_one():
    snatch = heard(), heard(person=stranger(), start_s=40)
    locked_for = [
        states(Monitor(profile_of("ecg"), policy=name), *snatch).count("locked")
        for name in ("relaxed", "balanced", "strict")
    ]
    assert 0 < locked_for[0] <= locked_for[1] <= locked_for[2]


def test_one_signal_going_quiet_does_not_block_another():
    sitting = Recording.gait(np.arange(2000) / 50, np.tile([0, 0, 9.8], (2000, 1)))
    assert states(Monitor(profile_of("ecg", "gait")), heard(), sitting)[-1] == "trusted"


def test_a_flood_of_support_cannot_drown_out_a_stranger():
    monitor = Monitor(profile_of("gait", "ecg"))
    monitor.push(heard("gait", duration_s=120))
    assert monitor.push(heard(person=stranger(), start_s=100, duration_s=25)).state == "locked"
    assert combined({Kind.GAIT: 4.5, Kind.TOUCH: 4.5, Kind.ECG: -4}) < 0


@pytest.mark.parametrize("kind", Kind)
def test_a_looped_stretch_earns_nothing(kind):
    stretch = heard(kind).between(3, 23.37)
    looped = [stretch.shifted(20.38 * turn) for turn in range(5)]
    statuses = list(play(Monitor(profile_of(kind)), looped, 2))
    assert {status.state for status in statuses if status.t > 35} == {"unsure"}
    assert "repeats" in statuses[-1].reason


def test_a_replay_is_known_in_another_unit_and_polarity():
    real = simulated("ecg").between(20, 60)
    copy = Recording.ecg(real.t + 1e6, 7 - 1000 * real.values[:, 0])
    assert "trusted" not in states(Monitor(profile_of("ecg")), copy)
    assert "enrolled" in profile_of("ecg").verify(copy).reason


def test_mistakes_are_named():
    monitor = Monitor(profile_of("ecg"))
    for mistake, cause in [
        (lambda: monitor.push(heard("gait")), "no gait is enrolled"),
        (lambda: monitor.push([1, 2]), "expected a Recording"),
        (lambda: monitor.tick(float("nan")), "finite"),
        (lambda: Monitor(profile_of("ecg"), policy="lax"), "relaxed"),
        (lambda: Policy(lock_below=1), "lock_below"),
        (lambda: Monitor.from_bytes(monitor.to_bytes(), profile_of("ecg", "gait")), "another"),
    ]:
        with pytest.raises(StillYouError, match=cause):
            mistake()


def after(profile, *recordings, confirmed=False, **options):
    monitor = Monitor(profile, **options)
    if confirmed:
        monitor.confirm()
    for recording in recordings:
        monitor.push(recording)
    return monitor.profile


def test_a_trusted_visit_is_learned_and_can_be_undone():
    profile, later = profile_of("ecg"), heard(duration_s=90).between(60, 90)
    taught = after(profile, heard(duration_s=90).between(0, 60))
    assert taught.describe()["ecg"]["days_learned"] == 1
    assert taught.verify(later).score > profile.verify(later).score
    assert taught.rollback().verify(later) == profile.verify(later)


def test_nothing_is_learned_from_a_short_or_locked_visit_or_a_stranger():
    profile, thief = profile_of("ecg"), heard(person=stranger(), start_s=40)
    assert after(profile, heard(duration_s=12)) is profile
    assert after(profile, heard(), thief) is profile
    assert after(profile, thief, confirmed=True) is profile
    assert after(profile, heard(), learn=False) is profile


def test_many_visits_on_one_day_are_one_lesson():
    profile = profile_of("ecg")
    for visit in range(1, 4):
        profile = after(profile, heard(visit=visit), confirmed=True)
    assert profile.describe()["ecg"]["days_learned"] == 1


def taught_by(places):
    """A template enrolled at the origin, and taught one place a day."""
    template = adaptation.template({"view": np.float32([[0, 0, 50]])}, 0, [])
    for day, place in enumerate(places, 1):
        template = adaptation.taught(template, "view", day, np.float32([[*place, 1]]) * 1000)
    return template


def test_lessons_never_outweigh_the_enrollment():
    x, _, count = adaptation.sums_of(taught_by([(1, 0)] * 30), "view")[0]
    assert x / count == pytest.approx(0.5)


def test_steady_drift_is_flagged_and_scatter_is_not():
    assert adaptation.is_drifting(taught_by([(0.1 * day, 0.01) for day in range(1, 6)]))
    assert not adaptation.is_drifting(taught_by([(0.2, 0), (0, 0.25), (-0.3, 0), (0, 0.35)]))


def test_real_owners_on_stairs_stay_in_and_their_strangers_are_locked_out():
    everyone = [person for person in people("gait", "bbmas") if person.probe]
    model = stillyou.train({p.name: p.everything for p in everyone[12:]}, methods=["default"])
    owners, thieves = [], []
    for owner, thief in zip(everyone[:12], everyone[1:12] + everyone[:1], strict=True):
        profile, walk = stillyou.enroll(owner.enroll, models=[model]), owner.probe[0]
        owners.append(Monitor(profile).push(walk).state)
        monitor, other = Monitor(profile), thief.probe[0]
        monitor.push(walk.between(0, walk.t[0] + 30))
        thieves.append(monitor.push(other.shifted(walk.t[0] + 31 - other.t[0])).state)
    assert owners.count("locked") <= 1
    assert thieves.count("locked") >= 11


def test_real_stolen_logins_are_seldom_trusted():
    tested, trusted = held_out("ecg")[:20], []
    for owner, thief in itertools.pairwise(tested):
        monitor = Monitor(stillyou.enroll(owner.enroll, models=[model_of_others("ecg")]))
        trusted.append("trusted" in states(monitor, thief.probe[0]))
    assert sum(trusted) <= 2


def test_a_confirmation_lapses_in_a_long_silence():
    def learns_a_short_visit(start_s):
        monitor = Monitor(profile_of("ecg"), policy=Policy(learn_after_s=1e9))
        monitor.tick(0)
        monitor.confirm()
        monitor.push(heard(start_s=start_s))
        return monitor.profile is not profile_of("ecg")

    assert learns_a_short_visit(start_s=30)
    assert not learns_a_short_visit(start_s=3600)


def test_no_real_enrollment_of_few_rows_a_swipe_is_trusted_when_replayed():
    for person in people("touch", "bbmas"):
        for recording in person.enroll:
            monitor = Monitor(stillyou.enroll(recording))
            assert "trusted" not in states(monitor, recording), person.name
