"""Ways to run the service in tests, and a visit whose course the library has worked out."""

import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

import httpx2 as httpx
import numpy as np
import pytest
import uvicorn

import stillyou
from stillyou.recording import COLUMNS
from stillyou.simulation.gait import walk
from stillyou.store import api_keys

STEP_S = 2.0
CONSENT = "Terms of 2027, section 4"


class Clock:
    """The server's time, which passes only when a test says so."""

    def __init__(self):
        self.now = 1.8e9

    def __call__(self):
        return self.now


def bearer(credential):
    return {"Authorization": f"Bearer {credential}"}


def new_key(store):
    with store.transaction() as transaction:
        return api_keys.create(transaction.connection, "tests")


def signal_of(recording):
    columns = dict(zip(COLUMNS[recording.kind], recording.values.T, strict=True))
    present = {name: c.tolist() for name, c in columns.items() if not np.isnan(c).any()}
    lifted = {"lifted": recording.lifted} if recording.kind == "touch" else {}
    return {recording.kind: {"t": recording.t.tolist(), **present, **lifted}}


def pieces_of(recording, step_s=STEP_S):
    starts = np.arange(recording.t[0], recording.t[-1], step_s)
    return [recording.between(start, start + step_s) for start in starts]


@dataclass
class Theft:
    """The owner walks until trusted, and then a stranger until locked out."""

    enrollment: stillyou.Recording
    pieces: list
    states: list
    owners_pieces: int


def theft():
    assert _find_theft(), "the monitor trusted no owner and then locked out a stranger"
    return _find_theft()


@cache
def _find_theft():
    """From the least alike on, the first simulated pair for whom the library does just that."""
    enrollments = [walk(owner, 0, 80) for owner in range(10)]
    profiles = [*map(stillyou.enroll, enrollments)]
    scores = stillyou.compare(profiles, [walk(100 + stranger, 0, 20) for stranger in range(30)])
    for pair in np.argsort(scores, axis=None)[:20].tolist():
        stranger, owner = divmod(pair, len(profiles))
        owners = pieces_of(walk(owner, 1, 40))
        pieces = owners + pieces_of(walk(100 + stranger, 0, 90).shifted(40.1))
        monitor = stillyou.Monitor(profiles[owner])
        states = [monitor.push(piece).state for piece in pieces]
        if states[len(owners) - 5 : len(owners)] == ["trusted"] * 5 and "locked" in states:
            end = states.index("locked") + 1
            return Theft(enrollments[owner], pieces[:end], states[:end], len(owners))
    return None


class Api:
    """The backend and its devices. `client` is any httpx client."""

    def __init__(self, client, key, clock=None):
        self.client, self.key, self.clock = client, key, clock or Clock()

    def call(self, method, path, credential=None, headers=None, **request):
        headers = bearer(credential or self.key) | (headers or {})
        return self.client.request(method, f"/v1/{path}", headers=headers, **request)

    def ok(self, method, path, credential=None, **request):
        response = self.call(method, path, credential, **request)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def enroll(self, person="ann", recording=None):
        recordings = [signal_of(recording or theft().enrollment)]
        body = {"person": person, "consent": CONSENT, "recordings": recordings}
        return self.ok("POST", "people", json=body)

    def open(self, person="ann", **options):
        return self.ok("POST", "sessions", json={"person": person, **options})

    def begin(self, person="ann", **options):
        return self.ok(
            "POST", "enrollments", json={"person": person, "consent": CONSENT, **options}
        )

    def send(self, target, sequence, piece=None, *, after_s=STEP_S):
        self.clock.now += after_s
        path = f"{'sessions' if 'viewer_token' in target else 'enrollments'}/{target['id']}/batches"
        body = {"sequence": sequence, **(signal_of(piece) if piece else {})}
        return self.call("POST", path, target["token"], json=body)

    def stream(self, session, start=0, stop=None):
        """Sends these pieces of the theft in their own time, and gives the states."""
        numbered = list(enumerate(theft().pieces))[start:stop]
        return [self.send(session, n, piece).json()["state"] for n, piece in numbered]

    def trusted(self, person="ann", **options):
        session = self.open(person, **options)
        assert self.stream(session, stop=theft().owners_pieces)[-1] == "trusted"
        return session

    def read(self, session):
        return self.ok("GET", f"sessions/{session['id']}")

    def check(self, session, **params):
        return self.call("GET", "check", headers={"Stillyou-Session": session["id"]}, params=params)

    def events(self):
        return [(entry["event"], entry["person"]) for entry in self.ok("GET", "audit")]


def wait_for(condition, timeout_s=30):
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return result


def client_of(url, **options):
    return httpx.Client(base_url=url, timeout=60, trust_env=False, **options)


@contextmanager
def served(app):
    """Runs an ASGI app in a thread, on a free loopback port, and gives its URL."""
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
    with socket.create_server(("127.0.0.1", 0)) as bound:
        thread = threading.Thread(target=server.run, args=[[bound]])
        thread.start()
        try:
            wait_for(lambda: server.started)
            yield f"http://127.0.0.1:{bound.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@dataclass
class Process:
    popen: subprocess.Popen
    printed: str
    url: str

    def stop(self):
        """Gives all that it printed."""
        self.popen.terminate()
        return self.printed + self.popen.communicate(timeout=30)[0]


@contextmanager
def command(*options):
    """Runs `stillyou serve` on a free loopback port, up to the first link that it prints."""
    line = [sys.executable, "-m", "stillyou.cli", "serve", "--port=0", *map(str, options)]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as run:
        try:
            printed = ""
            while "://127.0.0.1:" not in printed:
                printed += (more := run.stdout.readline())
                assert more, printed
            yield Process(run, printed, printed.split()[-1])
        finally:
            run.terminate()


sqlite_only = pytest.mark.parametrize("store_url", ["sqlite"], indirect=True)
"""For behavior in which the database has no part."""
