import pytest

from stillyou.readers import write_csv
from stillyou.simulation.ecg import heartbeat
from stillyou.simulation.gait import walk


@pytest.fixture(autouse=True)
def _own_folder_and_store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("STILLYOU_STORE", str(tmp_path / "store.db"))


@pytest.fixture
def ann(run):
    """A simulated person whose gait is enrolled from walk.csv. Her other files are from later."""
    write_csv(walk(1, 0, 60), "walk.csv")
    write_csv(walk(1, 1, 30), "later.csv")
    write_csv(heartbeat(1, 1, 30), "heart.csv")
    assert run("enroll", "ann", "walk.csv").code == 0
