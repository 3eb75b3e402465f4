import json
import secrets
from dataclasses import dataclass

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _never_the_developers_own_store(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STILLYOU_STORE", str(tmp_path_factory.mktemp("store") / "stillyou.db"))
        patch.delenv("STILLYOU_KEY", raising=False)
        yield


@pytest.fixture(scope="session")
def postgres():
    from postgres import Postgres

    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def store_url(request, tmp_path, monkeypatch):
    """Where an empty store can be made, with its key in STILLYOU_KEY."""
    monkeypatch.setenv("STILLYOU_KEY", secrets.token_hex(32))
    if request.param == "sqlite":
        return str(tmp_path / "store.db")
    return request.getfixturevalue("postgres").new_database()


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=lambda name: pytest.fail(f"{name} in JSON"))


@pytest.fixture
def run(capsys):
    """Runs the command line in this process."""
    from stillyou.cli import main

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Ran(stopped.value.code or 0, *capsys.readouterr())

    return run
