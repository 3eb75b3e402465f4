"""`watch`, its report and the demo, on simulated people."""

import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stillyou import Monitor, Recording, State, Status, Store
from stillyou.readers import write_csv
from stillyou.reports.timeline import Change, Clip, Timeline
from stillyou.reports.watching import watch_page
from stillyou.simulation.ecg import heartbeat
from stillyou.simulation.gait import walk

CODES = {"trusted": 0, "locked": 1, "unsure": 3}


@pytest.fixture
def visit(run):
    """Bob is enrolled, and goes on walking in visit.csv."""
    whole = walk(2, 0, 240)
    write_csv(whole.between(0, 120), "bob.csv")
    write_csv(whole.between(130, 240), "visit.csv")
    assert run("enroll", "bob", "bob.csv").code == 0
    return whole.between(130, 240)


def test_one_kind_follows_itself_and_two_run_side_by_side(run, ann):
    run("enroll", "ann", "heart.csv")
    write_csv(walk(1, 2, 20).shifted(500), "third.csv")
    write_csv(heartbeat(1, 2, 40).shifted(1e6), "beats.csv")
    ran = run("watch", "ann", "later.csv", "beats.csv", "third.csv", "--json")
    spans = [[file["start_s"], file["end_s"]] for file in ran.json["files"]]
    np.testing.assert_allclose(spans, [[0, 30], [0, 40], [31, 51]], atol=0.2)
    assert sum(ran.json["seconds"].values()) == pytest.approx(spans[-1][1])
    assert ran.code == CODES[ran.json["state"]]


def test_signals_that_share_a_clock_keep_their_places():
    clips = [Clip("", walk(1, 0, 30).shifted(100)), Clip("", heartbeat(1, 0, 30).shifted(112))]
    assert [clip.start_s for clip in Timeline(clips).clips] == pytest.approx([0, 12], abs=0.1)


def test_trust_fades_in_a_silence(run, visit):
    write_csv(Recording.gait(visit.t + 3600 * (visit.t > 200), visit.values), "gap.csv")
    seconds = run("watch", "bob", "gap.csv", "--json").json["seconds"]
    assert 60 < seconds["trusted"] < 250


def test_what_is_learned_is_saved_and_can_be_undone(run, visit):
    enrolled = Store().export("bob")
    assert run("watch", "bob", "visit.csv", "--no-learn").code == 0
    assert Store().export("bob") == enrolled
    assert run("watch", "bob", "visit.csv", "--json").json["learned"] == ["gait"]
    shown = run("people", "show", "bob", "--json").json["signals"]["gait"]
    assert shown["learned"]
    assert shown == Store().get("bob").describe()["gait"]
    assert run("people", "rollback", "bob", "--json").json["undone"] == ["gait"]
    assert Store().export("bob") == enrolled


def test_someone_forgotten_during_a_visit_stays_forgotten(run, visit, monkeypatch):
    tick = Monitor.tick

    def forget_first(monitor, t):
        monkeypatch.setattr(Monitor, "tick", tick)
        Store().forget("bob")
        return tick(monitor, t)

    monkeypatch.setattr(Monitor, "tick", forget_first)
    assert run("watch", "bob", "visit.csv", "--json").json["learned"] == []
    assert Store().names() == []


def test_the_report_needs_no_other_file_and_keeps_names_as_text(run, visit):
    name, file = "<script>alert(1)</script>", "<img src=x> $\\nope{$.csv"
    Path("visit.csv").rename(file)
    run("enroll", name, "bob.csv")
    assert "Report: page.html" in run("watch", name, file, "--report", "page.html").out
    page = Path("page.html").read_text()
    assert "&lt;script&gt;alert(1)" in page and "&lt;img src=x&gt;" in page
    assert "<script" not in page
    assert re.findall(r'(?:src|href)="(\w+):', page) == ["data"]


def test_the_report_of_a_restless_day_is_small():
    rng, t = np.random.default_rng(0), np.arange(86_400.0)
    timeline = Timeline([Clip("day", Recording.ecg(t, rng.normal(size=len(t))))])
    timeline.t.extend(t)
    timeline.trust.extend(rng.random(len(t)))
    timeline.evidence["ecg"].extend(rng.normal(size=len(t)))
    states = State.UNSURE, State.TRUSTED
    timeline.changes += [Change(20.0 * i, states[i % 2], 0.5, "why") for i in range(4000)]
    page = watch_page("A day", timeline, Status(State.TRUSTED, 0.9, "why", t[-1], {}), "")
    assert len(page) < 1_000_000
    assert "3960 more" in page


@given(st.lists(st.tuples(st.floats(-1e9, 1e9), st.integers(0, 50)), max_size=6))
def test_recordings_of_one_kind_never_overlap(starts_and_rows):
    recordings = [Recording.ecg(s + np.arange(n), np.zeros(n)) for s, n in starts_and_rows]
    clips = Timeline(Clip("", recording) for recording in recordings).clips
    t = np.concatenate([[-1], *(clip.recording.t for clip in clips)])
    np.testing.assert_allclose(np.diff(t), np.ones(sum(map(len, recordings))), atol=1e-3)


def test_the_demo_locks_the_stranger_and_its_advice_works(run, monkeypatch):
    ran = run("demo")
    story = [line.split()[1] for line in ran.out.splitlines() if re.match(r" +\d:\d\d ", line)]
    assert ran.code == 0 and "simulated" in ran.out
    assert story.index("trusted") < story.index(">>>") < story.index("locked")
    assert "The stranger was locked out" in Path("stillyou-demo/report.html").read_text()
    assert [path.name for path in Path().iterdir()] == ["stillyou-demo"]  # and no store
    monkeypatch.chdir("stillyou-demo")
    advice = [line.split()[1:] for line in ran.out.splitlines() if line.startswith("  stillyou")]
    enrolled, verified, watched = (
        run(*(match for word in words for match in list(Path().glob(word)) or [word]))
        for words in advice
    )
    assert (enrolled.code, verified.err, watched.code) == (0, "", 1)


def test_the_demo_says_so_when_the_stranger_gets_away(run, monkeypatch):
    monkeypatch.setattr(Monitor, "push", lambda monitor, piece: monitor.tick(piece.t[-1]))
    assert "was not locked out" in run("demo", "--seed", 3).out
