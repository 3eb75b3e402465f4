"""Damaged and oversized files give a recording or a clear error, and soon."""

import io
import json
from functools import cache
from zipfile import ZIP_DEFLATED, ZipFile

import edfio
import numpy as np
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from saved_files import ECG, SWIPES, WALK, clock, text

from stillyou import StillYouError, read
from stillyou.readers.limits import DEEPEST_JSON, LONGEST_LINE, MOST_BYTES, TooLarge

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")  # a warning is not a clear error


def zipped(content):
    file = io.BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        archive.writestr("walk.csv", content)
    return file


@cache
def sound_files():
    walk, ecg, swipes = WALK[:40], ECG[:250], SWIPES[:60]
    frame = pl.DataFrame(np.c_[walk.t, walk.values], ["t", "x", "y", "z"])
    frame.write_parquet(parquet := io.BytesIO())
    frame.write_excel(workbook := io.BytesIO())
    actions = np.where(np.diff(swipes.values[:, 0], prepend=-1), "down", "move")
    dates = clock(walk.t, "%d-%b-%Y %H:%M:%S.%f")
    files = {
        "gait": text("Time;X;Y;Z", dates, *walk.values.T.round(2), separator=";", decimal=","),
        "ecg": text("Sample Rate,250 hertz\n\nUnit,µV", ecg.values[:60, 0].round(3)),
        "strokes": text("t,stroke,x,y,pressure,area", swipes.t, *swipes.values.T.round(1)),
        "events": text("t,type,x (mm),y (mm)", swipes.t, actions, *swipes.values.T[1:3].round(1)),
        "sensors": text("t,sensor,x,y,z", walk.t, ["acc", "gyro"] * 20, *walk.values.T.round(1)),
        "json": text(frame.write_json()),
        "json lines": text(frame.write_ndjson()),
        "zip": zipped(frame.write_csv()),
        "parquet": parquet,
        "xlsx": workbook,
        "edf": io.BytesIO(
            edfio.Edf([edfio.EdfSignal(ecg.values[:, 0], 250, label="ECG")]).to_bytes()
        ),
    }
    return {name: file.getvalue() for name, file in files.items()}


def read_or_refuse(source):
    try:
        found = read(source)
    except StillYouError as error:
        assert 10 < len(str(error)) < 1500
    else:
        assert len(found) and (np.diff(found.t) >= 0).all()
        assert np.isfinite(found.t).all() and np.isfinite(found.values[:, :3]).all()


JUNK = st.binary(max_size=6) | st.sampled_from(
    [b"\n", b",", b";", b'"', b"\0", b"e300", b"-", b":", b"nan", b"[", b"{", b"9" * 25]
)


@pytest.mark.parametrize("name", sound_files())
@given(data=st.data())
def test_a_garbled_file_gives_a_recording_or_a_clear_error(name, data):
    content = bytearray(sound_files()[name])
    places = st.integers(0, len(content))
    for at, gone, junk in data.draw(
        st.lists(st.tuples(places, st.integers(0, 30), JUNK), max_size=5)
    ):
        content[at : at + gone] = junk
    read_or_refuse(io.BytesIO(content[: data.draw(st.none() | places)]))


@pytest.mark.parametrize("name", sound_files())
def test_the_files_are_sound_before_they_are_garbled(name):
    assert len(read(io.BytesIO(sound_files()[name]))) >= 20


KEYS = st.sampled_from(
    ["t", "x", "y", "z", "ecg", "stroke", "sensor", "action", "", "^.*$", "user"]
)
CELLS = st.none() | st.floats() | st.integers(-3, 3) | st.sampled_from(["down", "move", "1:02", ""])


@given(st.recursive(CELLS, lambda it: st.lists(it) | st.dictionaries(KEYS, it), max_leaves=20))
def test_any_json_gives_a_recording_or_a_clear_error(document):
    read_or_refuse(text(json.dumps(document)))


@given(st.lists(KEYS, min_size=1, max_size=6), st.lists(st.lists(CELLS, min_size=6), max_size=6))
def test_any_table_gives_a_recording_or_a_clear_error(names, rows):
    read_or_refuse(text(",".join(names), *list(zip(*rows, strict=False))[: len(names)]))


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MOST_BYTES + 1)
    with pytest.raises(TooLarge, match="4,096 MB"):
        read(tmp_path / "huge.csv")


def far_cell():
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 1)
    return file


def many_rows():
    pl.DataFrame({"t": np.zeros(600_000), "ecg": 0}).write_parquet(file := io.BytesIO())
    return file


ROWS = "t,ecg\n" + "".join(f"{n / 250},{n % 7}\n" for n in range(30_000))
TOO_LARGE = {
    "unpacked zip": lambda: zipped(b"1\n" * (3 << 20)),
    "in a line": lambda: text("1," * LONGEST_LINE),
    "characters in a line": lambda: text(ROWS + "1" * (LONGEST_LINE + 1)),
    "columns": lambda: text(("1," * 5000 + "\n") * 3),
    "nesting": lambda: text('{"a":' * (DEEPEST_JSON + 2) + "1" + "}" * (DEEPEST_JSON + 2)),
    "cells": far_cell,
    "rows": many_rows,
}


@pytest.mark.parametrize("limit", TOO_LARGE)
def test_each_limit_is_named(limit):
    with pytest.raises(TooLarge, match=limit):
        read(TOO_LARGE[limit](), most_bytes=4 << 20)


def test_a_damaged_parquet_page_neither_panics_nor_ends_the_process(capfd):
    frame = pl.DataFrame({"t": np.arange(40) / 250, "ecg": np.arange(40) % 7})
    frame.write_parquet(file := io.BytesIO(), compression="uncompressed")
    for at in range(4, 40):
        content = bytearray(file.getvalue())
        content[at] = 1
        read_or_refuse(io.BytesIO(content))
    assert not capfd.readouterr().err
