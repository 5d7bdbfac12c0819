import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QMessageBox

from app import launch
from app.children import own_command

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display and its libraries")


@on_linux
def test_with_no_display_it_says_what_to_run():
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE")
    environment = {name: value for name, value in os.environ.items() if name not in hidden} | {"QT_QPA_PLATFORM": "xcb"}
    ended = subprocess.run([*own_command(), "demo"], env=environment, capture_output=True, text=True, timeout=60)
    (line,) = ended.stderr.splitlines()
    assert ended.returncode == 1 and ("run: xvfb-run" in line or "run: sudo apt-get install" in line)


@on_linux
def test_missing_libraries_are_named_by_their_packages(monkeypatch):
    monkeypatch.setattr(launch, "_loads", lambda library: "cursor" not in library and "EGL" not in library)
    assert "run: sudo apt-get install libegl1 libxcb-cursor0" in launch.explain_failure("could not load the plugin")
    assert "libxcb-cursor0" not in launch.missing_packages(with_screen=False)


def test_a_missing_or_empty_path_is_refused_before_any_window(farwatch, tmp_path):
    (tmp_path / "empty.mp4").touch()
    for name, cause in (("absent.mp4", "no such file"), ("empty.mp4", "empty")):
        outcome = farwatch(tmp_path / name)
        assert outcome.status == 1 and name in outcome.err and cause in outcome.err


def test_with_no_console_a_refusal_is_shown_in_a_box(farwatch, qapp, tmp_path, monkeypatch):
    shown = []

    def read_and_close():
        box = qapp.activeModalWidget()
        shown.append((box.text(), box.textFormat()))
        box.close()

    QTimer.singleShot(0, read_and_close)
    monkeypatch.setattr(sys, "stderr", None)
    assert farwatch(tmp_path / "absent.mp4").status == 1
    ((text, kind),) = shown
    assert "absent.mp4: no such file" in text and kind == Qt.TextFormat.PlainText


def test_the_version_is_that_of_the_project(farwatch):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))["project"]
    outcome = farwatch("--version")
    assert (outcome.status, outcome.out) == (0, f"Farwatch {project['version']}\n")


def test_about_leads_to_the_notices(window, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    window.commands["about"].trigger()
    next(button for button in window.findChild(QMessageBox).buttons() if button.text() == "Notices").click()
    assert "x264" in Path(opened[0].toLocalFile()).read_text("utf-8")
