"""Who may call what, and how much."""

import json

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance
from service.harness import (
    bearer,
    client_of,
    new_key,
    served,
    signal_of,
    sqlite_only,
    theft,
    wait_for,
)

from stillyou import StillYouError
from stillyou.service import Settings
from stillyou.service.routes import sessions as session_routes
from stillyou.store import api_keys

CHECKS = [not_a_server_error, response_schema_conformance]
PUBLIC = {"/v1/health", "/v1/ready"}


def test_every_route_takes_only_its_own_credential(api, store, store_url, run):
    api.enroll()
    own = {"sessions": api.open(), "enrollments": api.begin("bob")}
    others = api.open(), api.begin("bob")
    revoked_id, revoked = new_key(store)
    assert api.call("GET", "people", revoked).status_code == 200
    assert run("keys", "revoke", revoked_id, "--store", store_url).code == 0
    session, tried = own["sessions"], 0
    for template, methods in api.client.get("/openapi.json").json()["paths"].items():
        about = template.split("/")[2]
        path = template.format(id=own.get(about, session)["id"], name="ann")
        for method in methods if template not in PUBLIC else ():
            for_device = template.endswith(("/batches", "/sensor-logger"))
            for_viewer = method == "get" and about == "sessions"
            wrong = {revoked, "sy_key_guess", others[0]["viewer_token"], session["id"]}
            wrong |= {target["token"] for target in (*own.values(), *others)}
            wrong |= set() if for_viewer else {session["viewer_token"]}
            if for_device:
                wrong = wrong - {own[about]["token"]} | {api.key}
            for headers in {}, *map(bearer, wrong):
                for body in {"sequence": 1}, {"payload": []}:
                    api.clock.now += 1
                    headers["Stillyou-Session"] = session["id"]
                    response = api.client.request(method, path, headers=headers, json=body)
                    assert response.status_code == 401, (method, template, headers)
                    assert "invalid_token" in response.headers["WWW-Authenticate"]
            tried += 1
    assert tried >= 19
    assert api.read(session)["state"] == "unsure"
    assert api.ok("GET", f"sessions/{session['id']}", session["viewer_token"])["trust"] == 0.5


@sqlite_only
def test_a_credential_in_the_address_counts_only_for_sensor_logger(api):
    api.enroll()
    session = api.open()
    assert api.client.get("/v1/people", params={"token": api.key}).status_code == 401
    path = f"/v1/sessions/{session['id']}/batches?token={session['token']}"
    assert api.client.post(path, json={"sequence": 0}).status_code == 401


def test_keys_are_shown_once_and_revoking_cancels_their_enrollments(api, store_url, run):
    made = run("keys", "create", "=1+1", "--store", store_url, "--json").json
    body = {"person": "ann", "consent": "yes"}
    enrollment = api.ok("POST", "enrollments", made["key"], json=body)
    listed = run("keys", "list", "--store", store_url).out
    assert made["id"] in listed and "=1+1" in listed and made["key"] not in listed
    assert [run("keys", "revoke", made["id"], "--store", store_url).code for _ in range(2)] == [
        0,
        2,
    ]
    assert api.send(enrollment, 0).status_code == 401


def gait_with(value):
    return '{"sequence": 0, "gait": {"t": [0], "x": [V], "y": [0], "z": [0]}}'.replace("V", value)


def ecg(t, values):
    return json.dumps({"sequence": 0, "ecg": {"t": t, "ecg": values}})


@sqlite_only
def test_bad_batches_get_problem_details_that_name_the_cause_and_change_nothing(api):
    api.enroll()
    session = api.open()
    in_ms = signal_of(theft().pieces[0])
    in_ms["gait"]["t"] = [1000 * t for t in in_ms["gait"]["t"]]
    for body, status, cause in [
        *((gait_with(v), 422, "finite") for v in ("NaN", "Infinity", "-Infinity", "1e999")),
        *((gait_with(v), 422, "gait.x.0") for v in ("null", '"9.123"', "true")),
        (gait_with("1e300"), 422, "beyond"),
        (ecg([0, 1], [9.123]), 422, "as long as t"),
        ('{"sequence": -1}', 422, "sequence"),
        ('{"sequence": 0, "gate": {}}', 422, "gate"),
        (b"\xff\x00", 422, "JSON"),
        (json.dumps({"sequence": 0, **in_ms}), 413, "seconds"),
        (ecg([0] * 20_001, [0] * 20_001), 413, "20000 samples"),
        ('{"gait":' + "[" * 100_000, 413, "recursion"),
        (b" " * 2_000_001, 413, "2 MB"),
        ((b" " * 100_000 for _ in range(21)), 413, "2 MB"),
    ]:
        path = f"sessions/{session['id']}/batches"
        response = api.call("POST", path, session["token"], content=body)
        assert response.headers["Content-Type"] == "application/problem+json"
        assert (response.status_code, response.json()["status"]) == (status, status), cause
        assert cause in response.json()["detail"] and "9.123" not in response.text
    assert api.stream(session) == theft().states


@sqlite_only
def test_each_credential_has_its_own_rate(replica):
    api = replica(key_rate_hz=2, token_rate_hz=1)
    api.enroll()
    busy, calm = api.open(), api.open()
    codes = [api.send(busy, 0, after_s=0).status_code for _ in range(8)]
    assert codes == [200] * 6 + [429] * 2
    assert api.send(calm, 0, after_s=0).status_code == 200
    assert api.send(busy, 0, after_s=1).status_code == 200
    refusal = [api.call("GET", "people") for _ in range(12)][-1]
    assert (refusal.status_code, refusal.headers["Retry-After"]) == (429, "1")


@sqlite_only
def test_guessing_is_slowed_and_shuts_out_nobody_who_is_in(replica):
    api = replica(token_rate_hz=1)
    api.ok("GET", "people")
    codes = [api.call("GET", "people", f"sy_key_{n}").status_code for n in range(7)]
    assert codes == [401] * 5 + [429] * 2
    assert api.call("GET", "people").status_code == 200
    assert api.client.get("/v1/ready").status_code == 200


@sqlite_only
def test_metrics_count_requests_and_locks_and_name_nobody(api):
    api.enroll("Annabel")
    session = api.open("Annabel")
    api.stream(session), api.ok("GET", "people/Annabel")
    text = api.call("GET", "metrics").text
    assert f'route="send_to_session",status="200"}} {len(theft().pieces)}' in text
    assert "stillyou_locks_total 1" in text
    assert "Annabel" not in text and session["id"] not in text


@pytest.mark.parametrize("origin", ["*", "example.com", "https://example.com/", "https://a b"])
def test_an_origin_must_be_exact(origin):
    with pytest.raises(StillYouError, match="origin"):
        Settings(origins=[origin])


def statuses_of_generated_requests(api, operation):
    if not api.call("GET", "people/ann").is_success:
        api.enroll()
    in_session = "/sessions" in operation.path
    target = api.open() if in_session else api.begin("bob", kinds=["touch", "gait", "ecg"])
    for_device = operation.path.endswith(("/batches", "/sensor-logger"))
    cases = [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]
    statuses = set()

    @settings(max_examples=20, suppress_health_check=list(HealthCheck))
    @given(st.one_of(cases), st.booleans())
    def try_it(case, exists):
        if exists and "{id}" in case.path and not case.path.endswith("/events"):  # it never ends
            case.path_parameters["id"] = target["id"]
        response = case.call(headers=bearer(target["token"] if for_device else api.key))
        case.validate_response(response, checks=CHECKS)
        statuses.add(response.status_code)

    try_it()
    return statuses


def test_schemathesis_finds_no_server_error_and_no_undocumented_reply(replica):
    api = replica(key_rate_hz=1e6, token_rate_hz=1e6)
    with served(api.client.app) as url, client_of(url) as api.client:
        schema = schemathesis.openapi.from_url(f"{url}/openapi.json")
        operations = [result.ok() for result in schema.get_all_operations()]
        statuses = [statuses_of_generated_requests(api, operation) for operation in operations]
    assert len(operations) >= 21 and {200, 201, 404, 422} <= set().union(*statuses)


@sqlite_only
def test_event_streams_are_few_and_end_when_their_key_is_revoked(api, store, monkeypatch):
    monkeypatch.setattr(session_routes, "MOST_LISTENERS", 1)
    monkeypatch.setattr(session_routes, "LOOKS_PER_KEY_CHECK", 1)
    api.enroll()
    path, (key_id, key) = f"sessions/{api.open()['id']}/events", new_key(store)
    with served(app := api.client.app) as url, client_of(url) as api.client:
        with api.client.stream("GET", f"/v1/{path}", headers=bearer(key)) as response:
            lines = response.iter_lines()
            assert next(lines) == "event: state"
            assert api.call("GET", path).status_code == 429
            with store.transaction() as transaction:
                api_keys.revoke(transaction.connection, key_id)
            assert "event: ended" in list(lines)
        for _ in range(2):  # a listener who hangs up makes room too
            with api.client.stream("GET", f"/v1/{path}", headers=bearer(api.key)) as response:
                assert response.status_code == 200
            wait_for(lambda: not app.state.context.listeners)
