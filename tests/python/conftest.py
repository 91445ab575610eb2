"""The package is tested as installed, on the real faces in HALFFACE_DATA."""

import csv
import os
import subprocess
import sys
from pathlib import Path

import halfface
import pytest

DATA = Path(os.environ["HALFFACE_DATA"]).resolve()
os.environ.update(HALFFACE_DATA=str(DATA), HALFFACE_OFFLINE="1")


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def data():
    return DATA


@pytest.fixture(scope="session")
def orl():
    return halfface.load(DATA / "orl")


@pytest.fixture(scope="session")
def command():
    """Runs the command that the package installs, and gives the rows that it prints."""

    def run(*arguments):
        line = [sys.executable, "-m", "halfface", *map(str, arguments), "--format", "csv"]
        return list(csv.DictReader(subprocess.check_output(line, text=True).splitlines()))

    return run
