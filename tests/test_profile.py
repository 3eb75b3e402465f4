import copy
from functools import cache

import numpy as np
import pytest
from simulated import simulated

import stillyou
from stillyou import Model, Profile, Recording, StillYouError
from stillyou.errors import FormatError, NotEnoughSignal


@cache
def profile_of(person):
    return stillyou.enroll(simulated("ecg", person))


def test_unsure_gives_a_reason_to_act_on():
    profile = stillyou.enroll([simulated("gait"), simulated("ecg")])
    walk, t = simulated("gait", 1, 1), np.arange(5000) / 250
    for recording, reason in [
        (walk.between(0, 3.5), "only|too little"),
        (Recording.gait(walk.t[::25], walk.values[::25]), "2 Hz"),
        (Recording.ecg(t, 0 * t), "flat|no heartbeat"),
        (Recording.ecg([], []), "at least|no heartbeat|too"),
        (simulated("touch"), "no touch is enrolled"),
    ]:
        verdict = profile.verify(recording)
        assert verdict.outcome == "unsure"
        assert any(words in verdict.reason for words in reason.split("|")), verdict.reason


def test_extending_is_like_enrolling_with_both_and_leaves_the_first_alone():
    first, second, probe = (simulated("ecg", 1, visit) for visit in range(3))
    before = profile_of(1).verify(probe)
    extended = profile_of(1).extend(second)
    assert extended.verify(probe).score == pytest.approx(
        stillyou.enroll([first, second]).verify(probe).score, abs=1e-3
    )
    assert profile_of(1).verify(probe) == before
    with pytest.raises(StillYouError, match="enrolled already"):
        extended.extend(second)


def test_a_default_profile_does_not_grow_with_its_signal_but_for_fingerprints():
    def size(duration_s):
        trait = stillyou.enroll(simulated("ecg", 1, 0, duration_s)).traits["ecg"]
        return sum(sums.size for sums in trait.template["anchor"].values())

    assert size(30) == size(120) < 500


def test_identify_names_the_person_or_nobody():
    profiles = {f"simulated-{person}": profile_of(person) for person in range(1, 6)}
    probe = simulated("ecg", 3, 1, 30)
    found = stillyou.identify(profiles, probe)
    assert found.name == found.candidates[0][0] == "simulated-3"
    assert stillyou.identify(profiles | {"twin": profile_of(3)}, probe).outcome == "unsure"
    del profiles["simulated-3"]
    assert stillyou.identify(profiles, probe).name is None
    assert stillyou.identify({}, probe).outcome == "unsure"


def test_mistakes_are_named(tmp_path):
    ecg, bare = simulated("ecg"), profile_of(1).to_bytes(with_models=False)
    (tmp_path / "model").write_bytes(bare)
    for mistake, error, cause in [
        (lambda: stillyou.enroll([]), NotEnoughSignal, "no recordings"),
        (lambda: stillyou.enroll(["walk.csv"]), StillYouError, "stillyou.read"),
        (lambda: stillyou.enroll(ecg, method="best"), StillYouError, "choose from default"),
        (lambda: stillyou.enroll(ecg, method="self-detector"), StillYouError, "not for ecg"),
        (lambda: stillyou.enroll(ecg, models=[Model.shipped("gait")]), StillYouError, "for gait"),
        (lambda: profile_of(1).verify(ecg, false_accept_rate=2), StillYouError, "means 1%"),
        (lambda: Profile.from_bytes(bare), FormatError, "without its models"),
        (lambda: Model.load(tmp_path / "model"), FormatError, "not a model"),
        (lambda: stillyou.train({"a": [ecg]}), NotEnoughSignal, "8 people"),
        (lambda: stillyou.train({"a": [ecg, simulated("gait")]}), StillYouError, "one kind"),
    ]:
        with pytest.raises(error, match=cause):
            mistake()


def test_a_recording_counts_once_however_often_it_is_given():
    first, second = simulated("ecg"), simulated("ecg", 1, 1)
    assert stillyou.enroll([first, first.shifted(500)]).describe() == profile_of(1).describe()
    both = stillyou.enroll([first, second]).describe()
    assert profile_of(1).extend([first, second]).describe() == both


def test_as_much_more_walking_as_was_asked_for_is_enough():
    walk = simulated("gait")
    for had_s in 0, 6:
        with pytest.raises(NotEnoughSignal, match=f"{had_s} s of walking found.* {12 - had_s} s"):
            stillyou.enroll(walk.between(0, had_s))
    assert stillyou.enroll(walk.between(0, 12)).describe()["gait"]["enrolled"] == "12 s of walking"


def test_a_profile_can_be_copied():
    probe = simulated("ecg", 1, 1, 30)
    assert copy.deepcopy(profile_of(1)).verify(probe) == profile_of(1).verify(probe)


def test_arguments_of_the_wrong_type_are_named():
    ecg = simulated("ecg")
    assert stillyou.compare(profile_of(1), ecg).shape == (1, 1)
    for mistake, cause in [
        (lambda: stillyou.enroll(ecg, models=["ecg.safetensors"]), "Model.load"),
        (lambda: stillyou.identify([profile_of(1)], ecg), "with their names"),
        (lambda: stillyou.compare([ecg], [profile_of(1)]), "expected a Profile"),
        (lambda: profile_of(1).verify(ecg, false_accept_rate="1%"), "means 1%"),
        (lambda: stillyou.train([ecg]), "by name"),
        (lambda: stillyou.train({"a": ["walk.csv"]}), "expected a Recording"),
    ]:
        with pytest.raises(StillYouError, match=cause):
            mistake()
