"""Login sessions. The store holds the truth, and a request is answered only after its commit."""

from __future__ import annotations

import secrets
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from cachetools import TTLCache
from sqlalchemy import Row
from sqlalchemy.exc import SQLAlchemyError

from stillyou.errors import FormatError, StillYouError
from stillyou.monitor import Monitor, Status
from stillyou.recording import Kind
from stillyou.service.grouping import Grouper
from stillyou.service.metrics import Metrics
from stillyou.service.problems import Problem, log, not_allowed
from stillyou.service.samples import Delivery
from stillyou.service.watch import Watch
from stillyou.store import Store, Transaction, audit
from stillyou.store import sessions as rows
from stillyou.store.api_keys import hash_of, new_secret

DEVICE_PREFIX, VIEWER_PREFIX = "sy_device_", "sy_viewer_"
MOST_CACHED = 5000
CACHED_S = 60


@dataclass(frozen=True)
class Caller:
    role: Literal["backend", "device", "viewer"]
    credential: str
    """The id of an API key that was checked, or a token that is yet to be."""

    def may_reach(self, row: Row[Any]) -> bool:
        if self.role == "backend":
            return True
        expected = row.token_hash if self.role == "device" else row.viewer_hash
        return secrets.compare_digest(hash_of(self.credential), expected)

    def refusal(self) -> Problem:
        if self.role == "backend":
            return Problem(404, "there is no such session: it has ended or expired")
        return not_allowed()


@dataclass(frozen=True)
class Job:
    """With no delivery and no `confirms`, it only looks."""

    session_id: str
    caller: Caller
    delivery: Delivery | None = None
    confirms: bool = False

    @property
    def writes(self) -> bool:
        return self.confirms or bool(self.delivery and self.delivery.recordings)


@dataclass(frozen=True)
class Report:
    person: str
    kinds: tuple[Kind, ...]
    status: Status
    expires_at: float
    sequence: int
    counted: bool


@dataclass
class _Cached:
    """Good only while the store shows the same `version` and `profile_version`."""

    version: int
    profile_version: str
    watch: Watch


class Sessions:
    def __init__(self, store: Store, now: Callable[[], float], metrics: Metrics) -> None:
        self._store, self._now, self._metrics = store, now, metrics
        self._cache: TTLCache[str, _Cached] = TTLCache(MOST_CACHED, CACHED_S)
        self._grouper = Grouper(self._commit_group)

    async def do(self, job: Job) -> Report:
        return await self._grouper.do(job)

    def open(self, person: str, policy: str, learn: bool, lifetime_s: float) -> dict[str, Any]:
        """The new session's id, tokens and expiry."""
        session_id, now = secrets.token_hex(16), self._now()
        token, viewer_token = new_secret(DEVICE_PREFIX), new_secret(VIEWER_PREFIX)
        with self._store.transaction() as transaction:
            transaction.lock(f"person {person}")
            profile = transaction.get(person)
            rows.add(
                transaction,
                session_id,
                Watch(profile, Monitor(profile, policy=policy, learn=learn)).to_bytes(),
                person=person,
                token_hash=hash_of(token),
                viewer_hash=hash_of(viewer_token),
                opened_at=now,
                lifetime_s=lifetime_s,
                expires_at=now + lifetime_s,
            )
        tokens = {"token": token, "viewer_token": viewer_token}
        return {"id": session_id, **tokens, "expires_at": now + lifetime_s}

    def end(self, session_id: str) -> bool:
        """Erases a session, after teaching the profile what it safely learned."""
        with self._store.transaction() as transaction:
            found = rows.facts(transaction, [session_id], lock=False).get(session_id)
            if found is None:
                return False
            transaction.lock(f"person {found.person}")  # always before the session's row
            if not rows.facts(transaction, [session_id], lock=True):
                return False
            sealed = rows.sealed_watches(transaction, [session_id])[session_id]
            rows.remove(transaction, session_id)
            try:
                saved = transaction.cipher.open(sealed, "watch", session_id)
                transaction.update(
                    found.person, lambda now: Watch.from_bytes(saved, now).monitor.teach(now)
                )
            except SQLAlchemyError:
                raise
            except Exception as error:  # it must be erased all the same
                log.warning("a session ended and taught nothing: %s", type(error).__name__)
        return True

    def end_expired(self) -> None:
        with self._store.transaction(write=False) as transaction:
            expired = rows.expired(transaction, self._now())
        for session_id in expired:
            self.end(session_id)

    async def ping(self) -> None:
        """Goes the way of a batch, to the store and back. On the way the cache drops the idle."""
        with suppress(Problem):
            await self.do(Job("", Caller("backend", "")))

    def _commit_group(self, jobs: Sequence[Job]) -> list[Report | Exception]:
        """One transaction, with one read and one write, for the jobs of many requests."""
        self._cache.expire()
        results: dict[int, Report | Exception] = {}
        wanted, writes = defaultdict(list), any(job.writes for job in jobs)
        kept, changes = {}, []
        with self._store.transaction(write=writes) as transaction:
            facts = rows.facts(transaction, {job.session_id for job in jobs}, lock=writes)
            now = self._now()
            for index, job in enumerate(jobs):
                row = facts.get(job.session_id)
                if row and now < row.expires_at and job.caller.may_reach(row):
                    wanted[job.session_id].append(index)
            # Out of the cache until the commit, as a failure would leave them ahead of the store.
            cached = {key: self._cache.pop(key, None) for key in wanted}
            stale = [key for key, entry in cached.items() if not _is_current(entry, facts[key])]
            sealed = rows.sealed_watches(transaction, stale)
            for key, indexes in wanted.items():
                try:
                    entry = _current(transaction, facts[key], cached[key], sealed.get(key))
                    if entry is None:
                        continue
                    for index in indexes:
                        results[index] = self._apply(transaction, jobs[index], facts[key], entry)
                    if entry.version != facts[key].version:
                        changes.append((key, entry.version, entry.watch.to_bytes()))
                    kept[key] = entry
                except SQLAlchemyError:
                    raise
                except Exception as error:  # one session's trouble stays its own
                    results.update(dict.fromkeys(indexes, error))
            rows.save(transaction, changes)
        self._cache.update(kept)
        self._metrics.group_size.observe(len(jobs))
        return [results.get(i) or job.caller.refusal() for i, job in enumerate(jobs)]

    def _apply(
        self, transaction: Transaction, job: Job, row: Row[Any], entry: _Cached
    ) -> Report | Problem:
        watch, now, expires_at, counted = entry.watch, self._now(), row.expires_at, False
        about = {"person": row.person, "session": row.id}
        if job.confirms:
            watch.monitor.confirm()
            expires_at = now + row.lifetime_s
            rows.prolong(transaction, row.id, expires_at)
            audit.record(
                transaction.connection, "confirmed", api_key=job.caller.credential, **about
            )
        elif job.delivery:
            try:
                counted = watch.hear(job.delivery, now, row.opened_at)
            except Problem as refusal:
                return refusal
        status = watch.status(now)
        if counted and status.state == "locked":
            audit.record(transaction.connection, "locked", **about)
            self._metrics.locks.inc()
        if counted or job.confirms:
            entry.version = rows.new_version()
        return Report(row.person, watch.profile.kinds, status, expires_at, watch.sequence, counted)


def _is_current(entry: _Cached | None, row: Row[Any]) -> bool:
    return entry is not None and (entry.version, entry.profile_version) == (
        row.version,
        row.profile_version,
    )


def _current(
    transaction: Transaction, row: Row[Any], entry: _Cached | None, sealed: bytes | None
) -> _Cached | None:
    """The session as the store has it, or None if it is over."""
    if sealed is None:
        return entry if _is_current(entry, row) else None
    if entry and entry.profile_version == row.profile_version:
        profile = entry.watch.profile
    else:
        profile = transaction.get(row.person)
    try:
        watch = Watch.from_bytes(transaction.cipher.open(sealed, "watch", row.id), profile)
    except FormatError:
        raise
    except StillYouError:  # the person was enrolled anew
        return None
    return _Cached(row.version, row.profile_version, watch)
