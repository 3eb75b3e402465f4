"""The recordings of real people and the real exports, which lie outside the repository."""

import os
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

import polars as pl
import pytest

import stillyou
from stillyou import Recording

SHARED = Path(os.environ.get("STILLYOU_SHARED", Path(__file__).parents[2] / "shared"))


def missing(what):
    """Skip for want of something, except in CI, which must have it all."""
    if os.environ.get("CI"):
        pytest.fail(f"CI may skip nothing, but {what}")
    pytest.skip(what)


def shared(relative):
    path = SHARED / relative
    if not path.exists():
        missing(f"the public recordings are absent ({relative}): see docs/contributing.md")
    return path


@dataclass
class Person:
    name: str
    enroll: list
    probe: list
    everything: list


def recording_of(kind, rows):
    about = {
        "device": rows["device"][0],
        "started": datetime(2020, 1, 1) + timedelta(rows["day"][0]),
    }
    t = rows["t"].to_numpy()
    if kind == "gait":
        return Recording.gait(t, rows.select("x", "y", "z").to_numpy(), **about)
    if kind == "ecg":
        return Recording.ecg(t, rows["ecg"].to_numpy(), **about)
    contact = rows["pressure"].to_numpy(), rows["area"].to_numpy()
    xy = rows.select("x", "y").to_numpy()
    return Recording.touch(t, rows["stroke"].to_numpy(), xy, *contact, **about)


@cache
def people(kind, name):
    def recordings(rows):
        return [recording_of(kind, part) for part in rows.partition_by("recording")]

    return [
        Person(
            rows["person"][0],
            recordings(rows.filter(role="enroll")),
            recordings(rows.filter(role="probe")),
            recordings(rows),
        )
        for rows in pl.read_parquet(shared(f"data/{kind}/{name}.parquet")).partition_by("person")
    ]


TEST_SETS = {"gait": "motionsense", "ecg": "heartprint", "touch": "serwadda"}


def held_out(kind):
    """Every third person of a set: the people whom `model_of_others` has never seen."""
    return people(kind, TEST_SETS[kind])[::3]


@cache
def model_of_others(kind):
    everyone = people(kind, TEST_SETS[kind])
    return stillyou.train({p.name: p.everything for i, p in enumerate(everyone) if i % 3})
