"""A file that was saved again in another way reads the same, or the message says why not."""

import io
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from saved_files import ECG, EPOCH_S, STARTED, SWIPES, WALK, G, assert_same, clock, text

from stillyou import Recording, StillYouError, read
from stillyou.readers import examine, write_csv
from stillyou.readers.formats import text as text_format
from stillyou.readers.meaning import rows

HEADERS = {
    "gait": "time,x (m/s²),y (m/s²),z (m/s²)",
    "ecg": "time,ecg (µV)",
    "touch": "time,stroke,x,y,pressure,area",
}
TIMES = {
    "seconds": lambda t: t,
    "ms from boot": lambda t: (t * 1e3).round().astype(int) + 86_123_456,
    "µs from boot": lambda t: (t * 1e6).round().astype(int) + 1_500_000_000,
    "ns from 2000": lambda t: (t * 1e9).round().astype(int) + 764 * 10**15,
    "seconds from 1970": lambda t: t + EPOCH_S,
    "ms from 1970": lambda t: (t * 1e3).round().astype(int) + EPOCH_S * 1000,
    "ISO": lambda t: clock(t, "%Y-%m-%dT%H:%M:%S.%fZ"),
    "an offset": lambda t: clock(t + 19800, "%Y-%m-%d %H:%M:%S.%f+05:30"),
    "dots": lambda t: clock(t, "%d.%m.%Y %H:%M:%S.%f"),
    "American": lambda t: clock(t, "%m/%d/%y %I:%M:%S.%f %p"),
    "a month's name": lambda t: clock(t, "%d %B %Y %H:%M:%S.%f"),
}
EDITS = {
    "upper case": lambda lines: [lines[0].upper().replace("Μ", "µ"), *lines[1:]],
    "a title": lambda lines: ["Export of Jane Roe; 2 pages", "Version,3", "", *lines],
    "blank rows": lambda lines: ["", *lines[:9], "", "  ", ",,,", *lines[9:], "", ""],
    "spaces at the end": lambda lines: [f"{line} " for line in lines],
}


@settings(max_examples=60)
@given(
    recording=st.sampled_from([WALK[:200], ECG[:200], SWIPES]),
    time=st.sampled_from(list(TIMES)),
    marks=st.sampled_from(
        [(",", "."), (", ", "."), (";", "."), (";", ","), ("\t", ","), ("|", ".")]
    ),
    quote=st.sampled_from(["", '"']),
    edits=st.lists(st.sampled_from(list(EDITS)), unique=True).map(sorted),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"]),
)
def test_every_spelling_reads_the_same(recording, time, marks, quote, edits, line_end, encoding):
    separator, decimal = marks
    columns = TIMES[time](recording.t - recording.t[0]), *recording.values.T
    saved = text(
        HEADERS[recording.kind].replace(",", "\a"), *columns, separator="\a", decimal=decimal
    )
    lines = [
        separator.join(quote + cell + quote for cell in line.split("\a"))
        for line in saved.getvalue().decode().splitlines()
    ]
    for edit in reversed(edits):
        lines = EDITS[edit](lines)
    reading = examine(io.BytesIO(line_end.join(lines).encode(encoding)))
    assert_same(reading.recording, recording)
    assert reading.rows_skipped == 0
    assert reading.recording.started == (
        None if re.search("^seconds$|boot|2000", time) else STARTED
    )


@pytest.mark.parametrize(
    "spell",
    [
        lambda it: f"{it:,.2f}",
        lambda it: f"{it:,.2f}".translate(str.maketrans(",.", ".,")),
        lambda it: f"{it:,.2f}".replace(",", "\u202f").replace("-", "−"),
        lambda it: f"({-it:.2f})" if it < 0 else f"{it:.2f}",
        lambda it: f"{it:.8E}",
        lambda it: f"{it:.2f} µV",
    ],
)
def test_numbers_as_spreadsheets_show_them(spell):
    microvolts = ECG.values[:, 0] * 5000
    found = read(text("t;ecg", ECG.t, map(spell, microvolts), separator=";"))
    np.testing.assert_allclose(found.values[:, 0], microvolts, atol=0.01)


@pytest.mark.parametrize("recording", [WALK, ECG, SWIPES, replace(WALK, values=WALK.values / 300)])
def test_what_is_written_reads_back_exactly(recording, tmp_path):
    write_csv(recording, tmp_path / "[a]*.csv")
    found = read(tmp_path / "[a]*.csv", device="pixel-8")
    assert np.array_equal(found.t, recording.t) and np.array_equal(found.values, recording.values)
    assert found.device == "pixel-8"


def test_decimal_commas_that_begin_after_a_flat_start():
    values = np.r_[np.zeros(3000), ECG.values[:, 0].round(3) + 2]
    file = text("t;ecg", np.arange(len(values)) / 250, values, separator=";", decimal=",")
    np.testing.assert_allclose(read(file).values[:, 0], values)


def lines_of(recording):
    file = text(HEADERS[recording.kind], recording.t, *recording.values.T)
    return file.getvalue().decode().splitlines()


DAMAGE = ["#N/A,1,2,3", "1.0,,2,3", "1.0,NaN,2,3", "1.0,inf,2,3", "1.0,2", '1.0,"x,2,3', "\0\xff\0"]


@pytest.mark.parametrize("damage", [*DAMAGE, "time,x,y,z", "86400,1,2,3", "-1e300,1,2,3"])
@pytest.mark.parametrize("row", [0, 1, 200, 399])
def test_a_damaged_row_costs_that_row_and_is_counted(damage, row, monkeypatch):
    monkeypatch.setattr(text_format, "BLOCK_CHARACTERS", 5000)
    monkeypatch.setattr(rows, "BLOCK_ROWS", 64)
    lines = lines_of(WALK)
    lines[row + 1] = damage
    reading = examine(text("\n".join(lines)))
    assert_same(
        reading.recording, Recording.gait(np.delete(WALK.t, row), np.delete(WALK.values, row, 0))
    )
    assert reading.rows_skipped == 1 or (row == 0 and not re.search(r"\d", damage))


def test_a_missing_sample_of_a_bare_column_keeps_its_place_in_time():
    found = read(text("", [*ECG.values[:5, 0], "NaN", *ECG.values[6:, 0]]), rate_hz=250)
    np.testing.assert_allclose(found.t, np.delete(ECG.t, 5))


@given(st.lists(st.integers(0, 14), min_size=5, max_size=30), st.booleans())
def test_packets_in_any_order_are_sorted_as_a_recording_sorts_them(order, shared_times):
    places = np.concatenate([np.arange(100) + 100 * packet for packet in order])
    t = ECG.t[places // 100 * 100 if shared_times else places]
    expected = Recording.ecg(t, ECG.values[places, 0])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rows, "BLOCK_ROWS", 64)
        found = rows.sound_rows([t.copy(), ECG.values[places, 0]], 2, 60, [])
    assert np.array_equal(np.c_[*found], np.c_[expected.t, expected.values])


def test_newest_first_is_turned_round():
    header, *lines = lines_of(WALK)
    assert_same(read(text("\n".join([header, *reversed(lines)]))), WALK)


def test_a_clock_that_starts_again_does_not_shuffle_two_walks_together():
    reading = examine(text("t,x,y,z", np.r_[WALK.t[:250], WALK.t[:150] + 0.01], *WALK.values.T))
    np.testing.assert_allclose(reading.recording.values, WALK.values)
    assert np.diff(reading.recording.t).max() > 1 and "starts again" in reading.notes[0]


T, XYZ = WALK.t, WALK.values.T
MOTION = XYZ - XYZ.mean(axis=1, keepdims=True)
MV = ECG.values[:400, 0]
DOUBTS = {
    "no rate": (text("ecg", MV), "--rate", {"rate_hz": 50}),
    "row numbers for times": (text("t,ecg", range(400), MV), "--rate", {"rate_hz": 50}),
    "times that a spreadsheet rounded": (
        text("time,x,y,z", ["1.68E+18"] * 400, *XYZ),
        "never advance.*--rate",
        {"rate_hz": 50},
    ),
    "times in whole minutes": (
        text("time,x,y,z", clock(T + 56, "%Y-%m-%d %H:%M"), *XYZ),
        "rounded.*--rate",
        {"rate_hz": 50},
    ),
    "g or m/s²": (text("time,x,y,z", T, *MOTION / G), "--unit", {"unit": "g"}),
    "odd counts": (text("time,ax,ay,az", T, *XYZ * 7), "--unit", {"unit": f"{7 * G}/g"}),
    "a unit that the values deny": (
        text("t,x (g),y (g),z (g)", T, *XYZ),
        "--unit",
        {"unit": "m/s^2"},
    ),
    "rows sorted by another column": (
        text("t,x,y,z", *np.c_[T, XYZ.T][np.argsort(MV * T % 0.001)].T),
        "not in the order.*--unit",
        {"unit": "s"},
    ),
    "two signals": (text("t,ax,ay,az,ecg", T, *XYZ, MV), "ecg and gait.*--kind", {"kind": "gait"}),
    "two accelerometers": (
        text("t,hip_x,hip_y,hip_z,knee_x,knee_y,knee_z", T, *XYZ, *-XYZ),
        "--columns x=hip_x,y=hip_y,z=hip_z or x=knee_x",
        {"columns": "x=hip_x,y=hip_y,z=hip_z"},
    ),
    "two sensors": (
        text("t,sensor,x,y,z", np.r_[T, T], ["hip"] * 400 + ["knee"] * 400, *np.c_[XYZ, -XYZ]),
        "hip, knee.*table=",
        {"columns": "table=knee"},
    ),
    "two channels": (text("t,ch1,ch2", T, MV, -MV), "--columns", {"columns": ["T", 3]}),
    "another sensor": (text("t,gyro_x,gyro_y,gyro_z", T, *XYZ), "--columns", {"columns": "2,3,4"}),
}


@pytest.mark.parametrize("doubt", DOUBTS)
def test_a_doubt_names_the_option_that_settles_it(doubt):
    file, message, options = DOUBTS[doubt]
    with pytest.raises(StillYouError, match=message):
        read(file)
    found = read(file, **options)
    np.testing.assert_allclose(found.t, T)
    if found.kind == "gait":
        np.testing.assert_allclose(found.values.std(axis=0), XYZ.std(axis=1))


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (text("t,x,y,z", T, *XYZ, decimal=","), "commas both separate"),
        (text("user,t,x,y,z", ["ann"] * 300 + ["bo"] * 100, T, *XYZ), "2 people"),
        (text("t,stroke,x,y", T, T // 1, T / 10, T / 9), "shares of the screen"),
        (text("t,stroke,x,y", T, T // 1, T * 100, T * 200), "--dpi"),
        (text("t,ppg", T, MV), "found no"),
        (text("t,x,y,z"), "no rows"),
        (io.BytesIO(), "empty"),
        (io.BytesIO(b"%PDF-1.7"), "export it as CSV"),
        (io.StringIO("t,ecg"), "binary"),
        ("https://example.invalid/walk.csv", "no such file"),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_cause(file, message):
    with pytest.raises(StillYouError, match=message):
        read(file)


@pytest.mark.parametrize(
    "options",
    [{"kind": "eeg"}, {"rate_hz": 0}, {"dpi": np.nan}, {"unit": "mm"}, {"columns": "q=1"}],
)
def test_a_wrong_option_is_named(options):
    with pytest.raises(StillYouError, match="--" + next(iter(options)).removesuffix("_hz")):
        read(text("t,x,y,z", T, *XYZ), **options)


def test_a_file_named_for_another_sensor_is_not_taken_for_acceleration(tmp_path):
    for name in ("Magnetometer.csv", "Magda with gravity boots.csv"):
        write_csv(WALK, tmp_path / name)
    assert_same(read(tmp_path / name), WALK)
    with pytest.raises(StillYouError, match="another sensor"):
        read(tmp_path / "Magnetometer.csv")


@pytest.mark.parametrize("above", ["Name,Jane Roe", "Jane Roe", "Jane,Roe", "Patient,Jane Roe ECG"])
@pytest.mark.parametrize("columns", [[MV], [T, MV], [MV, -MV]])
def test_details_above_the_rows_are_never_shown_as_a_column(above, columns):
    try:
        shown = repr(examine(text(above, *columns), rate_hz=250))
    except StillYouError as error:
        shown = str(error)
    assert "column" in shown and "Roe" not in shown


def test_a_plain_file_needs_nothing_heavier_than_polars(tmp_path):
    write_csv(WALK, tmp_path / "walk.csv")
    script = "import sys, stillyou; stillyou.read(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", script, tmp_path / "walk.csv"], text=True
    )
    assert not {"pandas", "scipy", "numba", "wfdb", "edfio", "fastexcel"} & set(loaded.split())
