"""Many people's recordings at once, for training and evaluation."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from stillyou.readers import read
from stillyou.readers.plain import recording_of
from stillyou.recording import Recording

FIRST_DAY = datetime(2000, 1, 1)  # a `day` column counts from a day that it does not name


@dataclass
class Person:
    name: str
    recordings: list[Recording] = field(default_factory=list)
    """All of them, in time order."""
    enroll: list[Recording] = field(default_factory=list)
    """With `probe`, what a `role` column sets aside; both are empty without one."""
    probe: list[Recording] = field(default_factory=list)


def read_people(
    path: str | PathLike[str], *, kind: str | None = None, **options: Any
) -> dict[str, list[Recording]]:
    """Each person's recordings, in time order."""
    return {one.name: one.recordings for one in read_population(path, kind=kind, **options)}


def read_population(
    path: str | PathLike[str], *, kind: str | None = None, **options: Any
) -> list[Person]:
    path = Path(path)
    if path.is_dir():
        return [
            Person(
                entry.stem,
                [
                    read(file, kind=kind, **options)
                    for file in (sorted(entry.iterdir()) if entry.is_dir() else [entry])
                ],
            )
            for entry in sorted(path.iterdir())
        ]
    frame = pl.read_parquet(path) if path.suffix == ".parquet" else pl.read_csv(path)
    usual = {"recording": "", "day": 0, "device": None, "role": ""}
    frame = frame.with_columns(pl.lit(v).alias(k) for k, v in usual.items() if k not in frame)

    def recordings(rows: pl.DataFrame) -> list[Recording]:
        parts = sorted(rows.partition_by("recording"), key=lambda part: part["day"][0])
        return [
            recording_of(part, part["device"][0], FIRST_DAY + timedelta(part["day"][0]))
            for part in parts
        ]

    return [
        Person(
            str(rows["person"][0]),
            recordings(rows),
            recordings(rows.filter(role="enroll")),
            recordings(rows.filter(role="probe")),
        )
        for rows in frame.partition_by("person")
    ]
