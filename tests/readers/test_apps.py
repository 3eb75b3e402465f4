"""Small files in the shape that apps save, with simulated signal in them."""

import io
import json
from datetime import datetime
from zipfile import ZipFile

import edfio
import numpy as np
import pandas as pd
import polars as pl
import pytest
import wfdb
import xlsxwriter
from saved_files import ECG, EPOCH_S, STARTED, SWIPES, WALK, G, assert_same, clock, text

from stillyou import StillYouError, read
from stillyou.readers import examine

T, (X, Y, Z) = WALK.t, WALK.values.T
NS = (T * 1e9).astype(np.int64) + EPOCH_S * 10**9
GRAVITY = WALK.values.mean(axis=0)
LINEAR = WALK.values - GRAVITY
SPIN = np.random.default_rng(0).normal(size=(3, len(T)))
LENGTH = np.linalg.norm(WALK.values, axis=1)
MV = ECG.values[:, 0]


def zipped(files):
    file = io.BytesIO()
    with ZipFile(file, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content.getvalue())
    return file


def as_json(document):
    return io.BytesIO(json.dumps(document).encode())


def as_json_lines(records):
    return io.BytesIO("\n".join(map(json.dumps, records)).encode())


def sensor_logger(xyz):
    return text("time,seconds_elapsed,z,y,x", NS, T, *np.broadcast_to(xyz, LINEAR.shape).T[::-1])


def sensor_logger_json():
    sensors = {"Gyroscope": SPIN.T, "Accelerometer": LINEAR, "TotalAcceleration": WALK.values}
    records = [
        {"sensor": name, "time": str(ns), "seconds_elapsed": str(t)}
        | dict(zip("xyz", map(str, row), strict=True))
        for name, rows in sensors.items()
        for ns, t, row in zip(NS, T, rows, strict=True)
    ]
    return as_json([*records, {"sensor": "Metadata", "platform": "android"}])


def sensor_logger_pushes():
    payload = [
        {"name": name, "time": int(ns), "values": dict(zip("xyz", row, strict=True))}
        for ns, linear in zip(NS, LINEAR, strict=True)
        for name, row in (("accelerometer", linear), ("gravity", GRAVITY))
    ]
    batches = [payload[first : first + 100] for first in range(0, len(payload), 100)]
    batches[1], batches[2] = batches[2], batches[1]
    return as_json_lines({"messageId": n, "payload": batch} for n, batch in enumerate(batches))


def phyphox(separator, decimal):
    names = ["Time (s)", *(f"Acceleration {axis} (m/s^2)" for axis in "xyz"), "Absolute (m/s^2)"]
    header = separator.join(f'"{name}"' for name in names)
    return text(header, T, X, Y, Z, LENGTH, separator=separator, decimal=decimal)


def phyphox_zip():
    times = 'event,system time text\n"START","2024-03-16 13:00:00.000 UTC+01:00"'
    gyroscope = text("Time (s),X (rad/s),Y (rad/s),Z (rad/s)", T, *SPIN)
    files = {"Gyroscope.csv": gyroscope, "Raw Data.csv": phyphox(";", ",")}
    return zipped(files | {"meta/time.csv": text(times), "__MACOSX/._Raw Data.csv": text("x")})


def workbook():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        book.add_worksheet("Notes").write(0, 0, "a walk")
        sheet = book.add_worksheet("Walk")
        sheet.write(0, 0, "My walk")
        frame = pl.DataFrame({"When": pl.from_epoch(pl.Series(NS), "ns"), "X": X, "Y": Y, "Z": Z})
        frame.write_excel(book, sheet, position="B3")
    return file


def parquet(frame):
    frame.write_parquet(file := io.BytesIO())
    return file


ISO = clock(T, "%Y-%m-%dT%H:%M:%S.%f")
IN_G = WALK.values.T / G
DATED_WALKS = {
    "Sensor Logger": lambda: sensor_logger(WALK.values),
    "Sensor Logger, iOS, in g": lambda: sensor_logger(WALK.values / G),
    "Sensor Logger zip, Android": lambda: zipped(
        {
            "Accelerometer.csv": sensor_logger(LINEAR),
            "Gravity.csv": sensor_logger(GRAVITY * 2),
            "TotalAcceleration.csv": sensor_logger(WALK.values),
            "Gyroscope.csv": sensor_logger(SPIN.T),
            "Light.csv": text("time,seconds_elapsed,lux", NS, T, SPIN[0]),
        }
    ),
    "Sensor Logger zip, iOS": lambda: zipped(
        {
            "walk/Accelerometer.csv": sensor_logger(LINEAR),
            "walk/AccelerometerUncalibrated.csv": sensor_logger(WALK.values / G + 0.01),
            "walk/Gravity.csv": sensor_logger(GRAVITY),
            "walk/WristMotion.csv": text(
                "time,accelerationX,accelerationY,accelerationZ,gravityX,gravityY,gravityZ",
                *(NS, *SPIN, *IN_G),
            ),
            "walk/Annotation.csv": io.BytesIO(),
        }
    ),
    "Sensor Logger JSON": sensor_logger_json,
    "Sensor Logger pushes": sensor_logger_pushes,
    "phyphox zip": phyphox_zip,
    "Physics Toolbox": lambda: text(
        "time,gFx,gFy,gFz,ax,ay,az,wx,wy,wz", ISO, *IN_G, *LINEAR.T, *SPIN
    ),
    "AndroSensor": lambda: text(
        "sep=;\n"
        + "".join(f"{it} {axis} (m/s²);" for it in ("GRAVITY", "ACCELEROMETER") for axis in "XYZ")
        + "Time since start in ms ;YYYY-MO-DD HH-MI-SS_SSS",
        *np.broadcast_to(GRAVITY, LINEAR.shape).T,
        *(X, Y, Z, T * 1000, [it[:-3] for it in clock(T, "%Y-%m-%d %H:%M:%S:%f")]),
        separator=";",
    ),
    "MATLAB Mobile": lambda: text("Timestamp,X,Y,Z", clock(T, "%d-%b-%Y %H:%M:%S.%f"), X, Y, Z),
    "Polar Sensor Logger": lambda: text(
        "Phone timestamp;sensor timestamp [ns];X [mg];Y [mg];Z [mg]",
        *(clock(T // 1, "%Y-%m-%dT%H:%M:%S.%f"), NS - 946684800 * 10**9, *IN_G * 1000),
        separator=";",
    ),
    "SensorLog": lambda: text(
        "loggingTime(txt),loggingSample(N),gyroTimestamp_sinceReboot(s),"
        + "".join(f"gyroRotation{axis}(rad/s)," for axis in "XYZ")
        + "accelerometerTimestamp_sinceReboot(s),"
        + ",".join(f"accelerometerAcceleration{axis}(G)" for axis in "XYZ"),
        clock(T * 1.01 + 3600, "%Y-%m-%d %H:%M:%S.%f +0100"),
        *(range(len(T)), T * 1.02, *SPIN, T + 9000, *IN_G),
    ),
    "MetaBase": lambda: text(
        "epoc (ms),timestamp (+0000),elapsed (s),x-axis (g),y-axis (g),z-axis (g)",
        *(NS // 10**6, clock(T, "%Y-%m-%dT%H.%M.%S.%f"), T, *IN_G),
    ),
    "a workbook": workbook,
    "a date beside the time": lambda: text(
        "Date,Time,Ax,Ay,Az", clock(T, "%d.%m.%Y"), clock(T, "%I:%M:%S.%f %p"), X, Y, Z
    ),
    "a spreadsheet's serial dates": lambda: text(
        "Time,X,Y,Z", [f"{25569 + (EPOCH_S + t) / 86400:.11f}" for t in T], X, Y, Z
    ),
    "a pandas frame with a time index": lambda: pd.DataFrame(
        WALK.values, pd.to_datetime(NS, utc=True), ["acc_x", "acc_y", "acc_z"]
    ),
    "Parquet with a struct": lambda: parquet(
        pl.DataFrame({"ts": NS, "accel": pl.DataFrame({"z": Z, "x": X, "y": Y}).to_struct()})
    ),
}
UNDATED_WALKS = {
    "phyphox, commas": lambda: phyphox(",", "."),
    "phyphox, tabs": lambda: phyphox("\t", "."),
    "phyphox, tabs and decimal commas": lambda: phyphox("\t", ","),
    "phyphox, semicolons": lambda: phyphox(";", "."),
    "phyphox, semicolons and decimal commas": lambda: phyphox(";", ","),
    "Physics Toolbox, clock time past midnight": lambda: text(
        "time;gFx;gFy;gFz;TgF",
        *([it[:-3] for it in clock(T + 43197, "%H:%M:%S:%f")], *IN_G, LENGTH / G),
        separator=";",
        decimal=",",
    ),
    "minutes and seconds": lambda: text("time,x,y,z", clock(T + 3597, "%M:%S.%f"), X, Y, Z),
    "Core Motion": lambda: text(
        "timestamp,"
        + ",".join(f"{it}.{a}" for it in ("gravity", "userAcceleration") for a in "xyz"),
        *(T, *np.broadcast_to(GRAVITY / G, LINEAR.shape).T, *LINEAR.T / G),
    ),
    "a browser's devicemotion": lambda: as_json(
        [
            {
                "timeStamp": t * 1000,
                "acceleration": dict(zip("xyz", row - GRAVITY, strict=True)),
                "accelerationIncludingGravity": dict(zip("xyz", row, strict=True)),
            }
            for t, row in zip(T, WALK.values, strict=True)
        ]
    ),
    "gravity in the name of the total": lambda: text(
        "ms,Acc_x,Acc_y,Acc_z,Acc_gravity_x,Acc_gravity_y,Acc_gravity_z",
        T * 1000,
        *LINEAR.T,
        X,
        Y,
        Z,
    ),
    "German": lambda: text(
        "Zeit [ms];Beschleunigung Z;Beschleunigung X;Beschleunigung Y",
        *(T * 1000, Z, X, Y),
        separator=";",
        decimal=",",
    ),
    "Chinese": lambda: text(
        "时间,加速度X(g),加速度Y(g),加速度Z(g),角速度X,角速度Y,角速度Z", T, *IN_G, *SPIN
    ),
    "names that say nothing": lambda: text("n,a,b,c,d", range(len(T)), X, Y, Z, T * 1e6),
    "names of directions": lambda: text("clock,forward,side,up,total", T, X, Y, Z, LENGTH),
    "numbered axes": lambda: text("ms,gyr1,gyr2,gyr3,acc1,acc2,acc3", T * 1000, *SPIN, X, Y, Z),
    "directions and other columns": lambda: text("when,p,q,r,light", T, X, Y, Z, SPIN[0] + 300),
    "anatomical axes": lambda: text("time,acc_v,acc_ml,acc_ap,gyr_v", T, X, Y, Z, SPIN[0]),
    "pandas' own header": lambda: text(",0,1,2,3", range(len(T)), T, X, Y, Z),
    "R's row numbers": lambda: text('"t" "x" "y" "z"', range(1, 401), T, X, Y, Z, separator=" "),
    "ActiGraph": lambda: text(
        "--- Created By ActiGraph at 50 Hz  Filter Normal ---\nStart Time 12:00:00\n"
        "Accelerometer X,Accelerometer Y,Accelerometer Z",
        *IN_G,
    ),
    "no header": lambda: text("", T * 1000, *SPIN, X, Y, Z),
    "spaces in columns": lambda: text("#  t   x   y   z", T, X, Y, Z, separator="   "),
    "a chip's counts": lambda: text(
        "millis,ax,ay,az,gx,gy,gz", T * 1000, *IN_G * 16384, *SPIN * 99
    ),
    "units in the names": lambda: text("time_us,x_mg,y_mg,z_mg", T * 1e6, *IN_G * 1000),
    "groups above and units below": lambda: text(
        ",Gyroscope,,,Accelerometer,,\nTime,X,Y,Z,X,Y,Z\ns,deg/s,deg/s,deg/s,g,g,g", T, *SPIN, *IN_G
    ),
    "a rate in the title": lambda: text(
        f"Logger 3, sample rate: {WALK.rate_hz:.0f} Hz, filter 20 Hz\nX,Y,Z", X, Y, Z
    ),
    "sensors mixed by Android's codes": lambda: text(
        "timestamp,sensor_type,x,y,z",
        *(np.repeat(T * 1e9, 2), [1, 4] * len(T), *np.c_[WALK.values, SPIN.T].reshape(-1, 3).T),
    ),
    "JSON by columns": lambda: as_json({"t": [*T], "acc": {"x": [*X], "y": [*Y], "z": [*Z]}}),
    "JSON rows without names": lambda: as_json(np.c_[T, WALK.values].tolist()),
    "JSON Lines with vectors": lambda: as_json_lines(
        {"ts": t, "accel": [*row], "gyro": [0.1, 0.2, t]}
        for t, row in zip(T, WALK.values, strict=True)
    ),
    "JSON from pandas": lambda: text(pd.DataFrame({"t": T, "x": X, "y": Y, "z": Z}).to_json()),
    "JSON from Firebase": lambda: as_json(
        {f"-N{n}": {"t": T[n], "x": X[n], "y": Y[n], "z": Z[n]} for n in range(len(T))}
    ),
    "labels that sound like sensors or touches": lambda: text(
        "t,x,y,z,action",
        T,
        X,
        Y,
        Z,
        np.repeat(["going down", "going up", "rotating", "moving"], 100),
    ),
    "a Polars frame": lambda: pl.DataFrame({"T": T, "X": X, "Y": Y, "Z": Z}),
    "a pandas frame without names": lambda: pd.DataFrame(np.c_[T, WALK.values]),
}


@pytest.mark.parametrize("app", DATED_WALKS | UNDATED_WALKS)
def test_a_walk_reads_the_same_from(app):
    found = read((DATED_WALKS | UNDATED_WALKS)[app]())
    assert_same(found, WALK)
    if app in DATED_WALKS:
        assert abs(found.started - STARTED).total_seconds() < 0.001
    else:
        assert found.started is None


def apple_watch(keys, hertz, decimal=".", quote=""):
    name, born, recorded, rate, lead, unit = keys.split("|")
    header = (
        f'{name},Jane Roe\n{born},"1990-01-02"\n{recorded},2024-03-16 13:00:00 +0100\n'
        f'Device,"Watch6,7"\n{rate},{quote}511{decimal}5 {hertz}{quote}\n\n\n'
        f"{lead},{lead} I\n{unit},µV\n"
    )
    values = [quote + f"{it:.3f}".replace(".", decimal) + quote for it in MV * 1000]
    return text(header, values)


APPLE_WATCHES = [
    ("Name|Date of Birth|Recorded Date|Sample Rate|Lead|Unit", "hertz", ".", ""),
    ("Name|Geburtstag|Aufzeichnungsdatum|Messrate|Ableitung|Einheit", "Hertz", ",", ""),
    ("Nom|Date de naissance|Date|Fréquence d’échantillonnage|Dérivation|Unité", "hertz", ",", '"'),
    ("名前|生年月日|記録日|サンプルレート|誘導|単位", "ヘルツ", ".", ""),
    ("Nimi|Syntymäaika|Tallennettu|Näytetaajuus|Kytkentä|Yksikkö", "värähdystä", ",", ""),
]


@pytest.mark.parametrize(("keys", "hertz", "decimal", "quote"), APPLE_WATCHES)
def test_an_apple_watch_in_any_language(keys, hertz, decimal, quote):
    reading = examine(apple_watch(keys, hertz, decimal=decimal, quote=quote))
    found = reading.recording
    assert (found.kind, found.rate_hz, found.started) == ("ecg", pytest.approx(511.5), STARTED)
    np.testing.assert_allclose(found.values[:, 0], MV * 1000, atol=1e-3)
    assert "Jane" not in repr(reading) and "1990" not in repr(reading)


RATE_HZ = round(ECG.rate_hz)
OPENSIGNALS = {
    "00:00": {
        "sensor": ["EDA", "ECG"],
        "label": ["A1", "A2"],
        "column": ["nSeq", "I1", "A1", "A2"],
        "sampling rate": RATE_HZ,
    }
}
COUNT = np.arange(len(MV))
ECGS = {
    "Polar Sensor Logger": lambda: text(
        "Phone timestamp;sensor timestamp [ns];timestamp [ms];ecg [uV]",
        *(clock(ECG.t // 1, "%Y-%m-%dT%H:%M:%S.%f"), ECG.t * 1e9 + 6e14, ECG.t * 1000, MV),
        separator=";",
    ),
    "ECGLogger, with ragged rows": lambda: text(
        "time,ecg,hr,rr,marker",
        (ECG.t * 1e9).astype(int) + EPOCH_S * 10**9,
        [f"{it:.6f},61,980" if n % 200 == 9 else f"{it:.6f}" for n, it in enumerate(MV)],
    ),
    "OpenSignals": lambda: text(
        f"# OpenSignals Text File Format\n# {json.dumps(OPENSIGNALS)}\n# EndOfHeader",
        *(COUNT % 16, COUNT * 0, -MV, MV, [""] * len(MV)),
        separator="\t",
    ),
    "Movesense": lambda: text("    ECG    25.01.25\nTimestamp,Sample", ECG.t + EPOCH_S, MV),
    "an Arduino": lambda: text("millis,value,lo_plus", ECG.t * 1000, MV, COUNT // 900 % 2),
    "no header": lambda: text("", ECG.t, MV),
    "PhysioNet's CSV": lambda: text(
        "'Elapsed time','V5','MLII'\n'hh:mm:ss.mmm','mV','mV'",
        *([f"'0:{t:06.3f}'" for t in ECG.t], -MV, MV),
    ),
    "numbered leads and a column for the rate": lambda: text(
        "lead1,lead2,sampling_rate", MV, -MV, [RATE_HZ] * len(MV)
    ),
    "a counter and a rate": lambda: text(f"# fs={RATE_HZ}\nsample,EKG", COUNT, MV),
    "JSON with a rate": lambda: as_json({"reading": {"sampleRate": RATE_HZ, "samples": [*MV]}}),
    "JSON with a list in each line": lambda: as_json_lines(
        {"fs": RATE_HZ, "ecg": [*part]} for part in np.array_split(MV, 10)
    ),
}


@pytest.mark.parametrize("app", ECGS)
def test_an_ecg_reads_the_same_from(app):
    assert_same(read(ECGS[app]()), ECG)


def test_one_bare_column_needs_only_its_rate():
    assert_same(read(text("", MV), rate_hz=RATE_HZ), ECG)
    assert_same(read(text(",".join(map(str, MV))), rate_hz=RATE_HZ), ECG)
    assert_same(read(text("", MV, decimal=","), rate_hz=RATE_HZ), ECG)


def test_two_whole_numbers_are_not_taken_for_a_decimal_comma():
    counts = (MV * 200 + 500).round()
    assert read(text("", (ECG.t * 1000).round(), counts)).values[:, 0].tolist() == counts.tolist()


def test_movesense_packets_keep_their_shared_times():
    packets = [
        {"ecg": {"Timestamp": ECG.t[first] * 1000, "Samples": [*MV[first : first + 16]]}}
        for first in range(0, len(MV), 16)
    ]
    found = read(as_json({"data": packets}))
    np.testing.assert_allclose(found.values[:, 0], MV)
    np.testing.assert_allclose(found.t, ECG.t[COUNT // 16 * 16])


def test_wfdb_with_the_lead_chosen_by_name(tmp_path):
    leads = np.c_[-MV, MV]
    when = {"base_datetime": STARTED, "write_dir": str(tmp_path)}
    wfdb.wrsamp("100", RATE_HZ, ["mV"] * 2, ["V5", "MLII"], leads, fmt=["16"] * 2, **when)
    for name in ("100", "100.hea", "100.dat"):
        assert_same(found := read(tmp_path / name), ECG, atol=1e-3)
    assert found.started == STARTED
    np.testing.assert_allclose(read(tmp_path / "100", columns="v5").values[:, 0], -MV, atol=1e-3)
    with pytest.raises(StillYouError, match=r"'V1'.*V5 \(mV\), MLII"):
        read(tmp_path / "100", columns="V1")


def test_a_wfdb_header_never_leads_out_of_its_folder_or_an_upload(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.dat").write_bytes(bytes(2000))
    (tmp_path / "inner").mkdir()
    header = "rec 1 250 1000\n{}other.dat 16 200 12 0 0 0 0 ECG\n"
    (tmp_path / "inner/rec.hea").write_text(header.format("../"))
    for source in (tmp_path / "inner/rec.hea", text(header.format(""))):
        with pytest.raises(StillYouError):
            read(source)


def test_edf_with_the_lead_chosen_by_name():
    seconds = len(MV) // RATE_HZ
    mv = MV[: seconds * RATE_HZ]
    signals = [
        edfio.EdfSignal(SPIN[0, : seconds * 10], 10, label="Resp"),
        edfio.EdfSignal(-mv, RATE_HZ, label="EEG Fpz", physical_dimension="uV"),
        edfio.EdfSignal(2 * mv, RATE_HZ, label="ECG V2", physical_dimension="mV"),
        edfio.EdfSignal(mv, RATE_HZ, label="ECG II", physical_dimension="mV"),
    ]
    about = {"patient": edfio.Patient(name="Jane_Roe"), "starttime": STARTED.time()}
    edf = edfio.Edf(signals, recording=edfio.Recording(startdate=STARTED.date()), **about)
    reading = examine(io.BytesIO(edf.to_bytes()))
    assert_same(reading.recording, ECG[: len(mv)], atol=1e-3)
    assert reading.recording.started == STARTED and "Jane" not in repr(reading)
    other = read(io.BytesIO(edf.to_bytes()), columns="V2")
    np.testing.assert_allclose(other.values[:, 0], 2 * mv, atol=1e-3)
    assert read(io.BytesIO(edfio.Edf(signals).to_bytes())).started is None


DPI = 400
STROKE, PX, PY, PRESSURE, AREA = (SWIPES.values * [1, DPI / 25.4, DPI / 25.4, 1, 1]).T
MS = SWIPES.t * 1000
ACTION = np.where(np.diff(STROKE, prepend=-1), 0, np.where(np.diff(STROKE, append=-1), 1, 2))


def words(down, up, move):
    return np.array([down, up, move])[ACTION]


def touch_events():
    for ms, kind, x, y in zip(
        MS, words("touchstart", "touchend", "touchmove"), PX, PY, strict=True
    ):
        touch = {"identifier": 0, "clientX": x, "clientY": y, "pageX": x, "pageY": y + ms}
        touches = [] if kind == "touchend" else [touch]
        yield {"type": kind, "timeStamp": ms, "touches": touches, "changedTouches": [touch]}


TOUCHES = {
    "MotionEvent codes": lambda: text(
        "time,action,x_coor,y_coor,pressure", MS, ACTION, PX, PY, PRESSURE
    ),
    "MotionEvent names": lambda: text(
        "downTime,eventTime,action,rawX,rawY,x,y",
        MS[ACTION == 0][np.cumsum(ACTION == 0) - 1],
        *(MS, words("ACTION_DOWN", "ACTION_UP", "ACTION_MOVE"), PX, PY + 80, PX, PY),
    ),
    "pointer events": lambda: text(
        "type,timeStamp,pointerId,pointerType,clientX,clientY,tiltX,tiltY",
        words("pointerdown", "pointerup", "pointermove"),
        *(MS, STROKE + 2, ["touch"] * len(MS), PX, PY, PX * 0, PX * 0),
    ),
    "touch events": lambda: as_json_lines(touch_events()),
    "UIKit phases": lambda: text(
        "timestamp,phase,locationX,locationY", SWIPES.t, words("began", "ended", "moved"), PX, PY
    ),
    "named swipes": lambda: text("Swipe ID,ms,PosX,PosY", [f"s{it}" for it in STROKE], MS, PX, PY),
    "names that say nothing": lambda: text("zeit,geste,links,oben", MS, STROKE, PX, PY),
    "pauses alone": lambda: text("time,touch_x,touch_y", MS, PX, PY),
    "strokes nested in JSON": lambda: as_json(
        {
            "strokes": [
                {
                    "points": [
                        {"t": MS[n], "x": PX[n], "y": PY[n]} for n in np.flatnonzero(it == STROKE)
                    ]
                }
                for it in np.unique(STROKE)
            ]
        }
    ),
}


@pytest.mark.parametrize("app", TOUCHES)
def test_swipes_read_the_same_from(app):
    assert_same(read(TOUCHES[app](), dpi=DPI), SWIPES, columns=3)
    with pytest.raises(StillYouError, match="--dpi"):
        read(TOUCHES[app]())


def test_only_one_finger_on_the_glass_makes_a_stroke():
    events = """type,t,pointerId,pointerType,x,y
        pointerdown,0,1,mouse,5,5 pointermove,16,1,mouse,6,6 pointerup,32,1,mouse,7,7
        pointermove,48,9,pen,50,50
        pointerdown,100,2,touch,10,10 pointermove,116,2,touch,20,20 pointercancel,132,2,touch,0,0
        pointerdown,200,3,touch,10,10 pointerdown,216,4,touch,90,90 pointermove,232,3,touch,20,20
        pointermove,232,4,touch,80,80 pointerup,248,3,touch,20,20 pointerup,264,4,touch,80,80
        pointerdown,400,5,touch,30,30 pointermove,416,5,touch,40,40 pointerup,432,5,touch,,"""
    reading = examine(text("\n".join(events.split())), dpi=25.4)
    assert reading.recording.values[:, 1].tolist() == [10, 20, 30, 40]
    assert len(set(reading.recording.values[:, 0])) == 2
    assert "another finger" in reading.notes[0]


def test_a_date_that_could_be_two_days_is_left_out_and_said_so():
    reading = examine(text("time,x,y,z", clock(T, "03/04/%Y %H:%M:%S.%f"), X, Y, Z))
    assert_same(reading.recording, WALK)
    assert reading.recording.started is None and "day-first" in reading.notes[0]
    for spelling in ("%d/%m/%Y", "%m/%d/%Y"):
        found = read(text("time,x,y,z", clock(T, f"{spelling} %H:%M:%S.%f"), X, Y, Z))
        assert found.started == datetime(2024, 3, 16, 12)
