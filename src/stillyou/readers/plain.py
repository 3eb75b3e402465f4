"""The plain layouts: `t,x,y,z`, `t,ecg` and `t,stroke,x,y[,pressure,area]`, in standard units."""

from __future__ import annotations

from datetime import datetime
from os import PathLike

import numpy as np
import polars as pl

from stillyou.errors import StillYouError
from stillyou.recording import COLUMNS, Kind, Recording


def write_csv(recording: Recording, path: str | PathLike[str]) -> None:
    """Save in the plain layout of the recording's kind."""
    columns = {"t": recording.t}
    for name, values in zip(COLUMNS[recording.kind], recording.values.T, strict=True):
        if not len(values) or not np.isnan(values).all():
            columns[name] = values
    pl.DataFrame(columns, nan_to_null=True).write_csv(str(path))


def recording_of(
    rows: pl.DataFrame, device: str | None = None, started: datetime | None = None
) -> Recording:
    def column(*names: str) -> np.ndarray:
        return rows.select(pl.col(names).cast(pl.Float64, strict=False)).to_numpy()

    has = set(rows.columns).issuperset
    if has(("t", "stroke", "x", "y")):
        contact = [column(name)[:, 0] if has([name]) else None for name in COLUMNS[Kind.TOUCH][3:]]
        t, stroke = column("t", "stroke").T
        return Recording.touch(
            t, stroke, column("x", "y"), *contact, device=device, started=started
        )
    if has(("t", "x", "y", "z")):
        return Recording.gait(
            column("t")[:, 0], column("x", "y", "z"), device=device, started=started
        )
    if has(("t", "ecg")):
        return Recording.ecg(*column("t", "ecg").T, device=device, started=started)
    raise StillYouError("the columns must be t,x,y,z or t,ecg or t,stroke,x,y")
