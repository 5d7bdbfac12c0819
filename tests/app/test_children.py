import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from app import children
from resources import DEMO_CLIP

PARENT = """
import subprocess, sys
from app.children import start_child
print(start_child(sys.argv[1:], subprocess.DEVNULL, subprocess.DEVNULL).pid, flush=True)
input()
"""


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_child_ends_when_its_parent_is_killed(tmp_path):
    out = tmp_path / "out" / "found.jsonl"
    command = [sys.executable, "-c", PARENT, "detect", DEMO_CLIP, "--mode", "tiled", "--out", out]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=Path(__file__).parents[2]
    ) as parent:
        pid = int(parent.stdout.readline())
        wait_until(out.parent.exists)
        assert children.is_running(pid, str(out)) and not children.is_running(pid, "another job")
        assert psutil.WINDOWS or psutil.Process(pid).nice() >= children.NICENESS
        parent.kill()
    wait_until(lambda: not children.is_running(pid, str(out)))
    assert not out.exists()


def test_a_folder_named_app_in_the_working_directory_is_not_run(tmp_path, monkeypatch):
    (tmp_path / "app").mkdir()
    (tmp_path / "app" / "__init__.py").write_text("raise SystemExit(7)")
    monkeypatch.chdir(tmp_path)
    with children.start_child(["models", "default"], subprocess.PIPE, subprocess.DEVNULL) as child:
        assert child.stdout.read().strip() == b"improved"


def test_a_frozen_build_starts_itself(monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    assert children.own_command() == [sys.executable]


@pytest.mark.parametrize("users_own", [{}, {"LD_LIBRARY_PATH": "/opt/lib"}])
def test_a_package_keeps_its_libraries_from_other_programs(monkeypatch, users_own):
    kept_aside = {f"{name}_ORIG": value for name, value in users_own.items()}
    monkeypatch.setattr(os, "environ", {"LD_LIBRARY_PATH": "/bundle", "QT_PLUGIN_PATH": "/bundle/qt", **kept_aside})
    children.forget_bundle()
    assert os.environ == {"PYINSTALLER_RESET_ENVIRONMENT": "1", **users_own}


@pytest.mark.parametrize(
    ("errors", "status", "words"),
    [
        ("warning: x\nfarwatch: a.jpg: no such file\n", 1, "a.jpg: no such file"),
        ("", -9, "out of memory"),
        ("", 3, "status 3"),
    ],
)
def test_last_words(errors, status, words):
    assert words in children.last_words(errors, status)
