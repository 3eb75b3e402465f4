import numpy as np
import pytest
from matplotlib.image import imread
from saved_files import WALK, text
from simulated import simulated

from stillyou import Recording
from stillyou.readers import write_csv


def test_it_shows_what_was_concluded(run, tmp_path):
    walk = simulated("gait")
    kept = (walk.t < 20) | ((walk.t > 25) & (walk.t < 45))
    saved = text("Jane Roe\nZeit,ax,ay,az", walk.t[kept] * 1000, *walk.values[kept].T / 9.80665)
    (tmp_path / "walk.csv").write_bytes(saved.getvalue() + b"45000,oops")
    found = run("inspect", tmp_path / "walk.csv", "--json").json
    assert found["columns"] == {"t": "Zeit", "x": "ax", "y": "ay", "z": "az"}
    assert (found["time_unit"], found["unit"], found["gravity"]) == ("ms", "g", True)
    assert (found["rows_skipped"], found["gaps"], found["usable"], found["reason"]) == (
        1,
        1,
        True,
        "",
    )
    assert found["gaps_s"] == pytest.approx(5, abs=0.1) and 30 < found["usable_s"] <= 40
    shown = run("inspect", tmp_path / "walk.csv").out
    assert "t=Zeit" in shown and "1 skipped" in shown and "gravity shows" in shown
    assert "Jane" not in shown


@pytest.mark.parametrize(
    ("recording", "reason"),
    [
        (Recording.gait(np.arange(1000) / 50, np.tile([0, 0, 9.8], (1000, 1))), "walk"),
        (Recording.gait(WALK.t * 25, WALK.values), "2 Hz"),
        (WALK[:1], ""),
        (simulated("ecg")[:1], ""),
        (simulated("touch")[:1], ""),
    ],
)
def test_it_says_why_a_file_is_of_no_use(recording, reason, run, tmp_path):
    write_csv(recording, tmp_path / "poor.csv")
    found = run("inspect", tmp_path / "poor.csv", "--json", "--plot", tmp_path / "poor.svg").json
    assert not found["usable"] and found["reason"] and reason in found["reason"]


@pytest.mark.parametrize("kind", ["gait", "ecg", "touch"])
def test_the_plot_marks_what_is_usable(kind, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_csv(simulated(kind).between(0, 40), "$a$.csv")
    assert run("inspect", "$a$.csv", "--plot").code == 0
    red, green, blue = imread("$a$.csv.plot.png")[..., :3].T
    assert ((green > red + 0.03) & (green > blue + 0.01)).mean() > (
        0.005 if kind == "touch" else 0.1
    )


def test_a_second_recording_is_never_drawn_over(run, tmp_path):
    for name in "ab":
        write_csv(WALK, tmp_path / f"{name}.csv")
    assert run("inspect", "--plot", tmp_path / "a.csv", tmp_path / "b.csv").code == 2
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()
