"""Live streams against a replica on each core, beside an empty endpoint that parses the same body.

    python benchmarks/service.py [--quick] [--one-replica] [sqlite] [postgresql]

Each stream is a simulated walker who sends 2 s of signal every 2 s on a connection of their own.
A batch's time counts from when it was due, so a server that falls behind cannot hide it. The load
goes to loopback only, and shares the cores with the server and the database.
"""

import asyncio
import json
import os
import secrets
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import uvicorn
import uvloop
from fastapi import FastAPI, Request

import stillyou
from stillyou.service import Settings
from stillyou.service.context import Context
from stillyou.service.samples import Batch
from stillyou.service.server import allow_many_connections
from stillyou.simulation.gait import walk

STREAMS, WALKERS, EVERY_S, REPLICAS = 1000, 20, 2.0, 2
RAMP_ROUNDS = 5  # streams join over these, which are not timed
DATABASES = ("sqlite", "postgresql")


def run(quick: bool, databases=DATABASES, replicas=REPLICAS) -> list[dict]:
    allow_many_connections()
    rounds = RAMP_ROUNDS + (5 if quick else 15)
    bodies = [_bodies(walker, rounds) for walker in range(WALKERS)]
    with _servers(replicas, __file__, "--empty") as servers:
        empty = _measure(servers, [{"id": "0" * 32, "token": "none"}] * STREAMS, bodies)
    rows = []
    for database in databases:
        with _store(database) as location:
            sessions = _open_sessions(location)
            options = "-m", "stillyou.cli", "serve", "--port=0", "--store", location
            with _servers(replicas, *options) as servers:
                ours = _measure(servers, sessions, bodies)
        work = f"Service, {STREAMS:,} streams, {database}, replicas: {replicas}"
        rows += [
            {"work": f"{work}, {what}", "ours": ours[what], "peer": empty[what], "unit": "ms"}
            for what in ours
        ]
    return rows


def _bodies(walker, rounds):
    recording, bodies = walk(walker, 1, rounds * EVERY_S), []
    for n in range(rounds):
        piece = recording.between(n * EVERY_S, (n + 1) * EVERY_S)
        columns = [piece.t.round(4).tolist(), *piece.values.T.round(3).tolist()]
        batch = {"sequence": n, "gait": dict(zip("txyz", columns, strict=True))}
        bodies.append(json.dumps(batch).encode())
    return bodies


@contextmanager
def _store(database):
    os.environ.setdefault("STILLYOU_KEY", secrets.token_hex(32))
    if database == "sqlite":
        with TemporaryDirectory() as folder:
            yield f"{folder}/store.db"
    else:
        sys.path.append(str(Path(__file__).parents[1] / "tests"))
        from postgres import Postgres

        with Postgres(fsync=True) as server:
            yield server.new_database()


def _open_sessions(location):
    profiles = [stillyou.enroll(walk(walker, 0, 80)) for walker in range(WALKERS)]
    with stillyou.Store(location) as store:
        for n in range(STREAMS):
            store.put(f"walker {n}", profiles[n % WALKERS])
        sessions = Context(store, Settings()).sessions
        return [sessions.open(f"walker {n}", "balanced", True, 3600) for n in range(STREAMS)]


@contextmanager
def _server(*arguments):
    """Gives the process and the port, which ends the first line that it prints."""
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE) as process:
        try:
            yield psutil.Process(process.pid), int(process.stdout.readline().rpartition(b":")[2])
        finally:
            process.terminate()


@contextmanager
def _servers(count, *arguments):
    with ExitStack() as stack:
        yield [stack.enter_context(_server(*arguments)) for _ in range(count)]


def _measure(servers, sessions, bodies):
    def cpu_s():
        return sum(sum(process.cpu_times()[:2]) for process, _ in servers)

    times_s, rounds = [], len(bodies[0])

    async def stream(n, start):
        session, first = sessions[n], n % RAMP_ROUNDS
        head = (
            f"POST /v1/sessions/{session['id']}/batches HTTP/1.1\r\nHost: localhost\r\n"
            f"Authorization: Bearer {session['token']}\r\nContent-Type: application/json\r\n"
        ).encode()
        reader, writer = await asyncio.open_connection("127.0.0.1", servers[n % len(servers)][1])
        for turn in range(first, rounds):
            due, body = start + (turn + n / STREAMS) * EVERY_S, bodies[n % WALKERS][turn]
            await asyncio.sleep(due - time.monotonic())
            writer.write(b"%sContent-Length: %d\r\n\r\n%s" % (head, len(body), body))
            reply = await reader.readuntil(b"}")
            if b'"counted":true' not in reply and b'"locked"' not in reply:
                raise RuntimeError(f"a batch did not count: {reply!r}")
            if turn >= RAMP_ROUNDS:
                times_s.append(time.monotonic() - due)
        writer.close()

    async def load():
        start = time.monotonic() + 2
        async with asyncio.timeout(3 * rounds * EVERY_S), asyncio.TaskGroup() as streams:
            for n in range(STREAMS):
                streams.create_task(stream(n, start))
            await asyncio.sleep(start + RAMP_ROUNDS * EVERY_S - time.monotonic())
            return cpu_s()

    cpu_before_s = uvloop.run(load())
    spent_s = cpu_s() - cpu_before_s
    median, p99 = 1000 * np.quantile(times_s, [0.5, 0.99])
    return {"p99": p99, "median": median, "server CPU a batch": 1000 * spent_s / len(times_s)}


def _serve_empty():
    app = FastAPI()

    @app.post("/v1/sessions/{id}/batches")
    async def parse(request: Request, id: str) -> dict[str, bool]:
        return {"counted": Batch.model_validate_json(await request.body()).sequence >= 0}

    bound = socket.create_server(("127.0.0.1", 0), backlog=2048)
    print(f"http://127.0.0.1:{bound.getsockname()[1]}", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_keep_alive=75)).run([bound])


if __name__ == "__main__":
    if "--empty" in sys.argv:
        _serve_empty()
    else:
        chosen = [name for name in DATABASES if name in sys.argv] or DATABASES
        for row in run("--quick" in sys.argv, chosen, 1 if "--one-replica" in sys.argv else 2):
            print("{work:<70}{ours:8.2f} {unit}, empty endpoint {peer:.2f}".format(**row))
