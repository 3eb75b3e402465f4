"""Tables whose columns already have types: Parquet, and pandas and Polars frames."""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO, Any, TypeVar

import numpy as np
import polars as pl

from stillyou.readers.limits import MOST_COLUMNS, Limits, check_count
from stillyou.readers.table import BATCH_ROWS, HEAD_ROWS, Column, Table, distinct

_T = TypeVar("_T")
_STDERR = 2
_BORROWING_STDERR = threading.Lock()


def parquet_table(file: IO[bytes], limits: Limits) -> Table:
    file.seek(0)
    rows = _quietly(lambda: _flat(pl.scan_parquet(file)))
    count = _quietly(rows.select(pl.len()).collect).item()
    limits.check_rows(count)

    def batches(columns: Sequence[Column]) -> Iterator[pl.DataFrame]:
        wanted = rows.select(column.key for column in columns)
        for start in range(0, count, 2 * BATCH_ROWS):
            yield _quietly(wanted.slice(start, 2 * BATCH_ROWS).collect)

    return Table(_quietly(rows.head(HEAD_ROWS).collect), batches, count)


def _quietly(work: Callable[[], _T]) -> _T:
    """Polars prints a Rust panic over some damaged files. All else on stderr is passed on."""
    with _BORROWING_STDERR, ExitStack() as stack:
        try:
            stderr = stack.enter_context(os.fdopen(os.dup(_STDERR), "wb"))
            held = stack.enter_context(TemporaryFile())
        except OSError:  # no stderr, or nowhere to write
            return work()
        os.dup2(held.fileno(), _STDERR)
        try:
            return work()
        finally:
            os.dup2(stderr.fileno(), _STDERR)
            held.seek(0)
            stderr.write(re.sub(rb"(?s)\s*thread '[^\n]* panicked at.*", b"", held.read()))


def frame_table(frame: Any) -> Table:
    if not isinstance(frame, pl.DataFrame | pl.LazyFrame):
        frame = _from_pandas(frame)
    return Table.of(_flat(frame.lazy()).collect())


def _from_pandas(frame: Any) -> pl.DataFrame:
    """Column by column, because Polars' own conversion needs PyArrow."""
    if frame.index.name is not None or frame.index.dtype.kind in "fmM":
        frame = frame.reset_index(names=frame.index.name or "time", allow_duplicates=True)
    columns = []
    for name, (_, cells) in zip(distinct(map(str, frame.columns)), frame.items(), strict=True):
        if cells.dtype.kind in "mM":
            values = cells.to_numpy(f"{cells.dtype.kind}8[us]")
        elif cells.dtype.kind in "iufb":
            values = cells.to_numpy(np.float64, na_value=np.nan)
        else:
            values = [
                None if gone else str(it) for it, gone in zip(cells, cells.isna(), strict=True)
            ]
        columns.append(pl.Series(name, values))
    return pl.DataFrame(columns)


def _flat(rows: pl.LazyFrame) -> pl.LazyFrame:
    """The columns, and the fields of structs, that hold one number, time or text in a cell."""
    schema = rows.collect_schema()
    check_count(len(schema), MOST_COLUMNS, "columns")
    found = []
    for place, (name, kind) in enumerate(schema.items()):
        if isinstance(kind, pl.Struct):
            found += [
                (f"{name} {it.name}", pl.nth(place).struct[number], it.dtype)
                for number, it in enumerate(kind.fields)
            ]
        else:
            found.append((name, pl.nth(place), kind))
    plain = [
        (name, cells if kind.is_numeric() or kind.is_temporal() else cells.cast(pl.String))
        for name, cells, kind in found
        if not kind.is_nested() and kind not in (pl.Binary, pl.Object)
    ]
    names = distinct(name for name, _ in plain)
    return rows.select(cells.alias(name) for name, (_, cells) in zip(names, plain, strict=True))
