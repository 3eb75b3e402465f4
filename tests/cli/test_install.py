"""What users install holds the models, templates and migrations, and runs on its own."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from real_data import missing

CHECKOUT = Path(__file__).parents[2]
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {f.relative_to(folder): f.read_bytes() for f in files if "__pycache__" not in f.parts}


def test_a_wheel_and_a_git_url_install_the_same_working_program(tmp_path):
    if not shutil.which("git") or not (CHECKOUT / ".git").exists():
        missing("this is not a git checkout")
    subprocess.run(["git", "clone", "--quiet", CHECKOUT, "clone"], check=True)
    subprocess.run([*PIP, "wheel", *OFFLINE, "./clone"], check=True)
    sources = {"wheel": next(tmp_path.glob("*.whl")), "git": f"git+{(tmp_path / 'clone').as_uri()}"}
    for target, source in sources.items():
        install = ["install", *OFFLINE, "--no-compile", "--target", target, source]
        subprocess.run([*PIP, *install], check=True)
    expected = contents(tmp_path / "clone/src/stillyou")
    assert contents(tmp_path / "wheel/stillyou") == contents(tmp_path / "git/stillyou") == expected

    def installed(*command):
        environment = {**os.environ, "PYTHONPATH": str(tmp_path / "wheel")}
        return subprocess.check_output([sys.executable, *command], env=environment, text=True)

    assert str(tmp_path / "wheel") in installed("-c", "import stillyou; print(stillyou.__file__)")
    assert json.loads(installed("wheel/bin/stillyou", "demo", "--json"))["locked_at_s"]
    assert "Enrolled" in installed(
        "wheel/bin/stillyou", "enroll", "a", "stillyou-demo/ecg-enroll.csv"
    )
