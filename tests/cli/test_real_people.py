"""The main job from the command line, on people whom the model has never seen."""

from collections import Counter

import pytest
from real_data import held_out, model_of_others

from stillyou.readers import write_csv

PEOPLE = 8


def saved(recordings, stem):
    for index, recording in enumerate(recordings):
        write_csv(recording, f"{stem}-{index}.csv")
    return [f"{stem}-{index}.csv" for index in range(len(recordings))]


@pytest.mark.parametrize("kind", ["gait", "ecg", "touch"])
def test_owners_are_accepted_and_strangers_locked_out(run, kind):
    model_of_others(kind).save("others.safetensors")
    people = [person for person in held_out(kind) if person.enroll and person.probe][:PEOPLE]
    later, devices = {}, {}
    for index, person in enumerate(people):
        name = person.name
        devices[name] = ["--device", person.enroll[0].device]
        files = saved(person.enroll, f"enroll-{index}")
        enrolled = run("enroll", name, *files, "--model", "others.safetensors", *devices[name])
        assert enrolled.code == 0, enrolled.err
        later[name] = saved(person.probe[:4], f"later-{index}")

    names, counts = list(later), Counter()
    for owner, stranger in zip(names, names[1:] + names[:1], strict=True):
        own, other, device = later[owner], later[stranger], devices[owner]
        counts["owner accepted"] += run("verify", owner, own[0], *device).code == 0
        counts["stranger accepted"] += run("verify", owner, other[0], *device).code == 0
        counts["stranger rejected"] += run("verify", owner, other[0], *device).code == 1
        found = run("identify", own[0], *device, "--json").json
        counts["owner closest"] += [c["name"] for c in found["candidates"][:1]] == [owner]
        counts["owner named"] += found["name"] == owner
        counts["other named"] += found["name"] not in (owner, None)
        visit = run("watch", owner, *own, *other, *device, "--no-learn", "--json")
        taken_s, locked_s = visit.json["files"][len(own)]["start_s"], visit.json["locked_at_s"]
        assert (visit.code == 1) == (locked_s is not None)
        before = [change["state"] for change in visit.json["changes"] if change["t"] <= taken_s]
        counts["owner trusted"] += "trusted" in before
        counts["owner locked"] += "locked" in before
        counts["stranger locked"] += visit.code == 1 and locked_s > taken_s

    print(counts)
    for right in ("accepted", "closest", "trusted"):
        assert counts[f"owner {right}"] >= PEOPLE / 2
    assert counts["stranger rejected"] >= PEOPLE / 2
    assert counts["stranger locked"] >= PEOPLE / 2
    assert counts["owner named"] > counts["other named"]
    assert max(counts["stranger accepted"], counts["other named"]) <= 1
    assert counts["owner locked"] <= 2
