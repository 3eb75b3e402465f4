import re
from pathlib import Path

import numpy as np
import pytest
from paced_people import crowd

from stillyou.evaluation import evaluate_scores
from stillyou.readers import write_csv

OWN = f"{Path(__file__).parents[2] / 'examples' / 'own_method.py'}:NearestNeighbors"
GENUINE, IMPOSTOR = [1.5, 2.25, 3, -0.5], [0.5, -1, -2.75, 0]


def test_a_method_from_a_file_gets_every_protocol_and_report(run, tmp_path):
    for name, recordings in crowd(days=3, count=30).items():
        (folder := tmp_path / "people" / f"<b>${name}$").mkdir(parents=True)
        for day, recording in enumerate(recordings):
            write_csv(recording, folder / f"{day}.csv")
    ran = run(
        *("evaluate", tmp_path / "people", "--method", f"{OWN}:k=2", "--protocol", "all"),
        *("--strangers", 1, "--folds", 3, "--workers", 1, "--json"),
        *("--report", tmp_path / "out.html", "--scores", tmp_path / "scores"),
    )
    rows = ran.json["rows"]
    assert {row["method"] for row in rows} == {"nearest-neighbors:k=2"}
    protocols = "verification identification stream live adaptation takeover guided"
    assert {row["protocol"] for row in rows} == {*protocols.split()}
    low, high = rows[0]["intervals"]["eer"]
    assert low <= rows[0]["eer"] <= high

    page = (tmp_path / "out.html").read_text()
    pictures = {"DET curves", "Score histograms", "Errors over time", "Errors by person"}
    assert pictures < {*re.findall(r'<img alt="([^"]+)"', page)}
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    assert "&lt;b&gt;$p" in page
    assert "<b>" not in page

    both, genuine, impostor = sorted((tmp_path / "scores").iterdir())
    labels, scores = np.loadtxt(both).T
    np.testing.assert_array_equal(scores[labels == 1], np.loadtxt(genuine))
    np.testing.assert_array_equal(scores[labels == -1], np.loadtxt(impostor))
    again = run("evaluate", "--genuine", genuine, "--impostor", impostor, "--json")
    assert again.json["rows"][0]["eer"] == rows[0]["eer"]


def saved(folder, line="{}", top="", decimal="."):
    for name, scores in (("genuine", GENUINE), ("impostor", IMPOSTOR)):
        lines = [line.format(str(score).replace(".", decimal)) for score in scores]
        (folder / name).write_text(top + "\n".join(lines), encoding="utf-8")
    return "--genuine", folder / "genuine", "--impostor", folder / "impostor"


@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"line": "{}\r\n", "top": "\ufeff"},
        {"line": "a  7   {} "},
        {"line": '"a b",7,"{}"'},
        {"line": "a\t{}\t7", "top": "probe\tScore\tday\n"},
        {"line": "{},1", "top": "Run 2\n\nscore,label\n,\n"},
        {"line": "a;{}", "top": "Results of run 2\nname;value\n", "decimal": ","},
        {"top": "Run 2\n"},
        {"line": ",{},1", "top": "note,score,label\n"},
    ],
)
def test_score_files_as_people_save_them(tmp_path, layout):
    trials = evaluate_scores(*saved(tmp_path, **layout)[1::2]).row().trials
    assert trials["score"].to_list() == GENUINE + IMPOSTOR


def test_score_files_give_figures_and_a_report(run, tmp_path):
    ran = run("evaluate", *saved(tmp_path), "--report", tmp_path / "out.html")
    assert re.search(r"EER +25.0%", ran.out)
    assert "takes 3,000 impostor scores to measure, and there are 4" in ran.out
    assert (tmp_path / "out.html").read_text().count("<img") == 2


def test_distances_get_a_warning_about_the_direction(run, tmp_path):
    files = saved(tmp_path)
    swapped = "evaluate", "--genuine", files[3], "--impostor", files[1], "--json"
    assert "point the wrong way" in run(*swapped).err
    ran = run(*swapped, "--distances")
    assert (ran.json["rows"][0]["eer"], ran.err) == (0.25, "")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"1\n\nnan\n", "line 3 has NaN"),
        (b"1\nbroken\n2", "line 2 has no number"),
        (b"1\ninf\n", "genuine score 2 is infinite"),
        (b"0,5\n1,25\n", "could part columns or mark decimals"),
        (b"0,5\n2\n", "could part columns or mark decimals"),
        (b"0.5,1\n0.7,1\n", "like a label"),
        (b"\n\n", "no scores"),
        (b"score\n", "no number"),
        (b"\xff\xfe1", "not UTF-8"),
    ],
)
def test_a_bad_score_file_names_the_cause(run, tmp_path, content, message):
    files = saved(tmp_path)
    files[1].write_bytes(content)
    ran = run("evaluate", *files)
    assert ran.code == 2
    assert message in ran.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give either DATA"),
        (["--genuine", "a"], "give either DATA"),
        (["--genuine", "a", "--impostor", "b"], "a: cannot read"),
        (["nowhere"], "nowhere"),
        (["nowhere", "--report", "no/such/out.html"], "folder that exists"),
    ],
)
def test_bad_usage(run, arguments, message):
    ran = run("evaluate", *arguments)
    assert ran.code == 2
    assert message in ran.err
