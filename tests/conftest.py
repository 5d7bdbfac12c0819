import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from app.cli import main

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Keeps settings, caches and the model library out of the user's own folders."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("FARWATCH_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def shared():
    folder = Path(os.environ.get("FARWATCH_DATA", Path(__file__).parents[2] / "shared"))
    if not (folder / "data").is_dir():
        pytest.skip("needs the reference data: set FARWATCH_DATA")
    return folder


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def farwatch(capsys):
    """Runs the command line in this process."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return Outcome(ended.value.code, *capsys.readouterr())

    return run
