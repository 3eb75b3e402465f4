"""From a file, as an app saved it, to a recording."""

from __future__ import annotations

from typing import Any

import polars as pl

from stillyou.errors import StillYouError
from stillyou.readers.plain import recording_of, write_csv
from stillyou.recording import Recording

__all__ = ["read", "write_csv"]


def read(
    source: Any,
    *,
    kind: str | None = None,
    rate_hz: float | None = None,
    dpi: float | None = None,
    unit: str | None = None,
    columns: Any = None,
    device: str | None = None,
) -> Recording:
    """The recording in a path, a binary file object, or a pandas or Polars frame."""
    if hasattr(source, "columns"):
        frame = pl.DataFrame({name: source[name].to_numpy() for name in source.columns})
        return recording_of(frame, device=device)
    try:
        if hasattr(source, "read"):
            data = source.read()
        else:
            with open(source, "rb") as file:  # noqa: PTH123
                data = file.read()
        frame = pl.read_parquet(data) if data[:4] == b"PAR1" else pl.read_csv(data)
    except (OSError, pl.exceptions.PolarsError):
        raise StillYouError("the file cannot be read as CSV or Parquet") from None
    return recording_of(frame, device=device)
