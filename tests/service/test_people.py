"""Enrolling in three ways, and what can be seen and erased afterwards."""

import base64
from urllib.parse import quote

import pytest
from service.harness import CONSENT, pieces_of, signal_of, sqlite_only, theft
from sqlalchemy import select

import stillyou
from stillyou.readers import write_csv
from stillyou.simulation.ecg import heartbeat
from stillyou.simulation.gait import walk
from stillyou.simulation.touch import swipes
from stillyou.store.tables import metadata


def everything_in(store):
    with store.transaction(write=False) as transaction:
        return repr(
            [transaction.connection.execute(select(t)).all() for t in metadata.sorted_tables]
        )


def guide(api, enrollment, recording):
    for n, piece in enumerate(pieces_of(recording, 10)):
        reply = api.send(enrollment, n, piece).json()
        if not reply["request"]:
            break
    return reply


def test_samples_enroll_as_the_library_does_and_record_consent(api):
    recordings = [walk(0, 0, 60), heartbeat(0, 0, 40), swipes(0, 0, 60)]
    body = {"person": "ann", "consent": CONSENT, "recordings": [*map(signal_of, recordings)]}
    person = api.ok("POST", "people", json=body)
    assert [(c["statement"], c["kinds"]) for c in person["consents"]] == [
        (CONSENT, ["ecg", "gait", "touch"])
    ]
    export = api.ok("GET", "exports/ann")
    exported = stillyou.Profile.from_bytes(base64.b64decode(export["profile"]))
    for probe in walk(0, 1, 20), heartbeat(0, 1, 20), swipes(0, 1, 20):
        expected = stillyou.enroll(recordings).verify(probe).score
        assert exported.verify(probe).score == pytest.approx(expected)
    assert [entry["event"] for entry in export["audit"]] == ["enrolled", "exported"]


def test_an_upload_enrolls_and_a_second_extends(api, store, tmp_path):
    for visit in 0, 1:
        write_csv(walk(0, visit, 60), tmp_path / "walk.csv")
        file = (tmp_path / "walk.csv").read_bytes()
        person = api.ok(
            "POST", "uploads", params={"person": "ann", "consent": CONSENT}, content=file
        )
    both = stillyou.enroll(walk(0, 0, 60)).extend(walk(0, 1, 60))
    assert person["signals"]["gait"]["enrolled"] == both.describe()["gait"]["enrolled"]
    assert len(person["consents"]) == 2


@sqlite_only
def test_nobody_is_enrolled_without_consent_or_enough_signal(api):
    enough, little = [signal_of(theft().enrollment)], [signal_of(walk(0, 0, 3))]
    for path, request, cause in [
        ("people", {"json": {"person": "ann", "recordings": enough}}, "consent"),
        ("people", {"json": {"person": "ann", "consent": " ", "recordings": enough}}, "consent"),
        ("people", {"json": {"person": "a", "consent": "x", "recordings": little}}, "too little"),
        ("enrollments", {"json": {"person": "ann"}}, "consent"),
        ("uploads?person=ann", {"content": b"t,x,y,z"}, "consent"),
        ("uploads?person=ann&consent=x", {"content": b"\x00\x01"}, ""),
    ]:
        response = api.call("POST", path, **request)
        assert response.status_code == 422 and cause in response.json()["detail"]
    assert api.ok("GET", "people") == []


def test_a_guided_enrollment_over_two_replicas_asks_what_the_library_asks(api, replica, store):
    replicas, library = [api, replica()], stillyou.Enrollment(["touch", "gait"])
    enrollment = api.begin(kinds=["touch", "gait"])
    supply = {"touch": pieces_of(swipes(0, 0, 400), 10), "gait": pieces_of(walk(0, 0, 400), 10)}
    reply, sequence = api.send(enrollment, 0).json(), 0
    while request := library.ask():
        assert (reply["request"], reply["kinds"]) == (vars(request), [request.kind])
        assert reply["progress"] == pytest.approx(library.progress)
        assert store.names() == []
        piece, sequence = supply[request.kind].pop(0), sequence + 1
        library.tell(piece)
        for retry in replicas[sequence % 2], api:
            reply = retry.send(enrollment, sequence, piece).json()
    assert reply["done"] and api.ok("GET", f"enrollments/{enrollment['id']}")["done"]
    assert store.get("ann").describe() == library.profile().describe()
    assert api.ok("GET", "people/ann")["consents"][0]["statement"] == CONSENT
    assert not api.send(enrollment, 999, walk(1, 0, 60)).json()["counted"]


def test_a_guided_enrollment_replaces_a_signal_only_when_told_to(api, store):
    begun_earlier = api.begin(kinds=["gait"])
    api.enroll()
    before, session = store.get("ann").to_bytes(), api.open()
    refused = api.call(
        "POST", "enrollments", json={"person": "ann", "consent": "x", "kinds": ["gait"]}
    )
    assert refused.status_code == 409
    assert "already" in guide(api, begun_earlier, walk(1, 0, 400))["failure"]
    assert store.get("ann").to_bytes() == before
    assert guide(api, api.begin(kinds=["gait"], replace=True), walk(1, 0, 400))["done"]
    assert store.get("ann").to_bytes() != before
    assert api.send(session, 0).status_code == 401


def test_an_enrollment_stops_when_cancelled_or_expired(api):
    cancelled, expired = api.begin(), api.begin()
    api.ok("DELETE", f"enrollments/{cancelled['id']}")
    assert api.send(cancelled, 0).status_code == 401
    assert [api.send(expired, 0, after_s=1000).status_code for _ in range(2)] == [200, 401]


@pytest.mark.parametrize("by", ["api", "command"])
def test_erasing_leaves_no_trace_of_the_name(api, store, store_url, run, by, tmp_path):
    def erase(name):
        if by == "api":
            return api.call("DELETE", f"people/{name}").status_code == 204
        return run("people", "forget", name, "--store", store_url).code == 0

    api.enroll("Annabel"), api.enroll("bob")
    session, other = api.open("Annabel"), api.open("bob")
    enrollment, only_begun = api.begin("Annabel"), api.begin("Annabella")
    assert api.stream(session)[-1] == "locked"
    assert erase("Annabel") and erase("Annabella") and not erase("Annabel")
    assert "Annabel" not in everything_in(store) and session["id"] not in everything_in(store)
    assert not any(b"Annabel" in file.read_bytes() for file in tmp_path.glob("store.db*"))
    codes = [
        api.send(target, 99).status_code for target in (session, enrollment, only_begun, other)
    ]
    assert codes == [401, 401, 401, 200]
    assert api.events()[1:] == [
        ("enrolled", None),
        ("enrolled", "bob"),
        ("locked", None),
        ("erased", None),
        ("erased", None),
    ]


def test_any_name_stays_text(api):
    names = [
        "<script>alert(1)</script>",
        "=1+1",
        "'; DROP TABLE people; --",
        "a/b?c#100%",
        "李 Zoë",
    ]
    for name in names:
        api.enroll(name)
        assert api.ok("GET", f"people/{quote(name, safe='')}")["name"] == name
        checked = api.check(api.open(name), allow="unsure")
        assert checked.headers["Stillyou-Person"] == quote(name, safe="")
    first = api.ok("GET", "people", params={"limit": 2})
    rest = api.ok("GET", "people", params={"after": first[-1]["name"]})
    assert sorted(person["name"] for person in first + rest) == sorted(names)
    assert api.call("POST", "sessions", json={"person": "a\r\nb"}).status_code == 422


def test_the_store_holds_no_secret_in_the_clear(api, store):
    api.enroll()
    session, enrollment = api.open(), api.begin("bob")
    for secret in api.key, session["token"], session["viewer_token"], enrollment["token"]:
        assert secret[-20:] not in everything_in(store)
