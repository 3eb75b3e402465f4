"""Logs whose clocks, codes and rows are laid out as no app in the docs does it."""

import gzip
import io
import json
from datetime import timedelta

import numpy as np
import pytest
from saved_files import ECG, EPOCH_S, STARTED, SWIPES, WALK, G, assert_same, clock, text

from stillyou import StillYouError, read
from stillyou.readers import examine
from stillyou.readers.limits import TooLarge
from stillyou.readers.population import read_people

T, (X, Y, Z) = WALK.t, WALK.values.T
MS = (T * 1000).round().astype(int)
IN_G = WALK.values.T / G
SPIN = np.random.default_rng(0).normal(size=(3, len(T)))
MV = ECG.values[:, 0]


def printed(line, *columns):
    return [line.format(*row) for row in zip(*columns, strict=True)]


def in_turns(header, *logs):
    return text(header, [line for lines in zip(*logs, strict=True) for line in lines])


def timed(times):
    return text("time,x,y,z", times, X, Y, Z)


WALKS = {
    "a date without marks": lambda: timed(clock(T + 57, "%Y%m%d%H%M%S%f")),
    "a date as in a file name": lambda: timed(clock(T + 57, "%Y_%m_%d_%H_%M_%S_%f")),
    "the year last": lambda: timed(clock(T, "%a %b %d %H:%M:%S.%f GMT+01:00 %Y")),
    "unpadded milliseconds": lambda: timed([f"12:0:{it // 1000}.{it % 1000}" for it in MS]),
    "a 16-bit clock": lambda: timed((MS + 62_000) % 2**16),
    "steps": lambda: text("dt,x,y,z", np.full(len(T), 0.02), X, Y, Z),
    "ticks and a rate": lambda: text("// Update Rate: 50.0Hz\ntime,x,y,z", MS * 10, X, Y, Z),
    "a period": lambda: text("@ Sampling Rate:20ms\nx,y,z", X, Y, Z),
    "a label before the names": lambda: text(";Headers, time,z,y,x", T, Z, Y, X),
    "sums beside the table": lambda: text("t,z,y,x,,,", T, Z, Y, X, *SPIN),
    "units in words": lambda: text(
        "time," + ",".join(f"{it}_ACCELERATION_METERS_PER_SECOND_SQUARED" for it in "XYZ"),
        *(T, X, Y, Z),
    ),
    "a chip's counts without names": lambda: text("", MS, *IN_G * 8192, *SPIN * 999),
    "an Empatica E4": lambda: text(
        f"{EPOCH_S}.000000, {EPOCH_S}.000000, {EPOCH_S}.000000\n50.000000, 50.000000, 50.000000",
        *IN_G * 64,
    ),
    "sensors by a bare code": lambda: in_turns(
        "time,type,x,y,z",
        printed("{},4,{},{},{}", MS, *SPIN),
        printed("{},1,{},{},{}", MS, X, Y, Z),
    ),
    "a legend for each sensor": lambda: in_turns(
        "% ACCE;Time(s);Acc_X;Acc_Y;Acc_Z\n% GYRO;Time(s);Gyr_X;Gyr_Y;Gyr_Z",
        *(printed("ACCE;{};{};{};{}", T, X, Y, Z), printed("GYRO;{};{};{};{}", T, *SPIN)),
    ),
    "NaN for the other sensors": lambda: in_turns(
        "ms,ax,ay,az,gx",
        printed("{},{},{},{},NaN", MS, X, Y, Z),
        *(printed("{},NaN,NaN,NaN,{}", MS + late, SPIN[0]) for late in (3, 6)),
    ),
    "labels": lambda: text("Ready", printed("t={} | AcX = {} | AcY = {} | AcZ = {}", MS, X, Y, Z)),
    "labels, a sensor a line": lambda: in_turns(
        "",
        printed("{} -> Rotation X: {}, Y: {}, Z: {}", clock(T, "%H:%M:%S.%f"), *SPIN),
        printed("{} -> Acceleration X: {}, Y: {}, Z: {}", clock(T, "%H:%M:%S.%f"), X, Y, Z),
    ),
    "an address that is no label": lambda: text(
        "time,address,x,y,z", T, ["A1:23:B4:56:C7:89"] * len(T), X, Y, Z
    ),
    "a label that takes turns": lambda: text(
        "t,x,y,z,side", T, X, Y, Z, np.where(MS // 500 % 2, "left", "right")
    ),
    "a list beside the signal": lambda: text("t,x,y,z,gps", T, X, Y, Z, ['"1.5,2,3,4"'] * len(T)),
    "a serial monitor": lambda: text("", printed("{} -> {},{},{}", clock(T, "%X.%f"), X, Y, Z)),
    "printed tuples": lambda: text("", printed("({}, {}, {}, {})", MS, X, Y, Z)),
    "rows quoted whole": lambda: text('"t,z,y,x"', printed('"{},{},{},{}"', T, Z, Y, X)),
    "a vector in a cell": lambda: text("t,accel", T, printed('"[{}, {}, {}]"', X, Y, Z)),
    "JSON with names above its rows": lambda: text(
        json.dumps({"columns": [*"tzyx"], "data": np.c_[T, Z, Y, X].tolist()})
    ),
    "JSON items without their list": lambda: text(
        "", printed('{{"t":{},"x":{},"y":{},"z":{}}},', T, X, Y, Z)
    ),
    "gzip": lambda: io.BytesIO(gzip.compress(timed(T).getvalue())),
}


@pytest.mark.parametrize("layout", WALKS)
def test_a_walk_reads_the_same_with(layout):
    assert_same(read(WALKS[layout]()), WALK)


def test_uneven_steps_are_added_up():
    steps = np.random.default_rng(0).integers(19, 22, len(T))
    found = read(text("x,y,z,Milliseconds", X, Y, Z, steps))
    np.testing.assert_allclose(found.t, steps.cumsum() / 1000)


def test_a_respelled_date_is_kept():
    assert read(WALKS["a date without marks"]()).started == STARTED + timedelta(seconds=57)


ECGS = {
    "all of it in one cell": lambda: text(
        f'date,type,frequency,signal\n"{STARTED}",ECG,250,"{",".join(map(str, MV))}"'
    ),
    "PhysioNet's sample interval": lambda: text(
        "'sample interval','ECG'\n'0.004 sec','mV'", range(len(MV)), MV
    ),
    "leads nested in JSON": lambda: text(
        json.dumps({"frequency": 250, "samples": {"leadI": [*MV], "leadII": [*-MV], "AVR": [*MV]}})
    ),
    "raw beside filtered": lambda: text("Timestamp,Filtered,Raw", ECG.t, -MV, MV),
    "counts": lambda: text("time,adc_count", ECG.t, MV),
}


@pytest.mark.parametrize("layout", ECGS)
def test_an_ecg_reads_the_same_with(layout):
    assert_same(read(ECGS[layout]()), ECG)


def test_packets_timed_by_their_arrival_are_not_shuffled_together():
    late_s = np.repeat(np.resize([0, 0.021, -0.015, 0.01], 21), 73)[: len(MV)]
    reading = examine(text("t,ecg", ECG.t + late_s, MV))
    np.testing.assert_allclose(reading.recording.values[:, 0], MV)
    assert "overlap" in reading.notes[0]


STROKE, PX, PY = (SWIPES.values[:, :3] * [1, 400 / 25.4, 400 / 25.4]).T
ACTION = np.where(np.diff(STROKE, prepend=-1), 0, np.where(np.diff(STROKE, append=-1), 1, 2))


def coded(header, down, up, move, *others):
    return text(header, SWIPES.t * 1000, np.array([down, up, move])[ACTION], PX, PY, *others)


TOUCHES = {
    "UIKit's codes": lambda: coded("time,phase,x,y", 0, 3, 1),
    "codes in order": lambda: coded("time,action,x,y", 1, 3, 2),
    "letters": lambda: coded("time,action,x,y", *"DUM"),
    "held": lambda: coded("time,BTN_TOUCH,x,y", "DOWN", "UP", "HELD"),
    "Flutter": lambda: coded("time,event,dx,dy", "onPanStart", "onPanEnd", "onPanUpdate"),
    "a kind of gesture": lambda: coded("time,action,x,y,gesture", 0, 1, 2, STROKE // 6),
    "no names": lambda: coded("", 0, 1, 2),
    "logcat": lambda: text(
        "",
        printed(
            "03-16 12:00:00.000 47-47/app E/Tag: MotionEvent {{ action=ACTION_{}, id[0]=0, "
            "x[0]={}, y[0]={}, pointerCount=1, eventTime={:.0f}, source=0x1002 }}",
            *(np.array(["DOWN", "UP", "MOVE"])[ACTION], PX, PY, SWIPES.t * 1000),
        ),
    ),
}


@pytest.mark.parametrize("layout", TOUCHES)
def test_swipes_read_the_same_with(layout):
    assert_same(read(TOUCHES[layout](), dpi=400), SWIPES, columns=3)


def test_an_up_at_zero_is_no_position():
    down = ACTION != 1
    found = read(text("t,action,x,y", SWIPES.t, ACTION, PX * down, PY * down), dpi=400)
    np.testing.assert_allclose(found.values[:, 1:3], SWIPES.values[down, 1:3])


LINEAR_G = IN_G - IN_G.mean(axis=1, keepdims=True)
AMBIGUOUS = {
    "--unit g": lambda: text("t,x,y,z", T, *LINEAR_G),
    "walk does in g": lambda: text("time,lin_acc_x,lin_acc_y,lin_acc_z", T, *LINEAR_G),
    "unit of time with --unit": lambda: text("time (s),ecg", ECG.t * 1000, MV),
    "offset": lambda: text("millis,x,y,z", MS, *(IN_G * 67 + 335).round()),
    "--dpi": lambda: text("t,stroke,x,y", SWIPES.t, STROKE, PX // 9 + 100, PY // 9 + 100),
    "left, right.*table=": lambda: in_turns(
        "time,device,x,y,z",
        *(printed("{},left,{},{},{}", MS, X, Y, Z), printed("{},right,{},{},{}", MS, Z, X, Y)),
    ),
}


@pytest.mark.parametrize("cause", AMBIGUOUS)
def test_what_could_be_read_two_ways_is_refused_with(cause):
    with pytest.raises(StillYouError, match=cause):
        read(AMBIGUOUS[cause]())


def test_gzip_is_held_to_the_limit_and_names_a_person(tmp_path):
    (tmp_path / "ann.csv.gz").write_bytes(WALKS["gzip"]().getvalue())
    assert list(read_people(tmp_path)) == ["ann"]
    with pytest.raises(TooLarge, match="unpacked"):
        read(io.BytesIO(gzip.compress(b"1\n" * (3 << 20))), most_bytes=4 << 20)
