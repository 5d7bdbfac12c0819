"""Runs this same program as a child process, at low priority, so that it never outlives its parent."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil

PARENT_VARIABLE = "FARWATCH_PARENT"
REFUSAL = "farwatch: "  # How a command begins the line that says what was wrong with its input.
NICENESS = 10
WATCH_SECONDS = 0.5
GRACE_SECONDS = 30  # For an orphan to save its work.


def own_command() -> list[str]:
    """What starts Farwatch, whether it is frozen, installed or run from its folder."""
    if getattr(sys, "frozen", False):
        return [sys.executable]
    # -P keeps the working directory off the path, where a user's `app` or `core` folder would hide ours.
    start = "import sys; sys.path.insert(0, sys.argv.pop(1)); from app.cli import main; main()"
    return [sys.executable, "-P", "-c", start, str(Path(__file__).parents[1])]


def forget_bundle() -> None:
    """In a Linux package: keep its libraries from the programs that it starts, such as the viewer of a report."""
    for name in ("LD_LIBRARY_PATH", "QT_PLUGIN_PATH", "QML2_IMPORT_PATH"):
        os.environ.pop(name, None)
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = original
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # Our own children then find them afresh.


def start_child(
    arguments: Sequence[object], out: IO[bytes] | int, errors: IO[bytes] | int, feed: int = subprocess.DEVNULL
) -> "subprocess.Popen[bytes]":
    """`arguments` are those of the command line. Files are safer than pipes: they outlast the parent."""
    return subprocess.Popen(
        [*own_command(), *map(str, arguments)],
        stdin=feed,
        stdout=out,
        stderr=errors,
        env=os.environ | {PARENT_VARIABLE: str(os.getpid()), "PYTHONIOENCODING": "utf-8"},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def is_running(pid: int, marker: str) -> bool:
    """Whether that process lives, with `marker` in its arguments. A later one may have been given its number."""
    with suppress(psutil.Error):
        return any(marker in argument for argument in psutil.Process(pid).cmdline())
    return False


def serve_parent() -> None:
    """In a child, before any thread is made: give way to other work, and stop when the parent ends."""
    parent = int(os.environ.pop(PARENT_VARIABLE))
    with suppress(psutil.Error):  # It may be lower already.
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", NICENESS))
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def last_words(errors: str, status: int) -> str:
    """Why a child failed, from what it wrote to stderr."""
    lines = errors.strip().splitlines() or [""]
    if lines[-1].startswith(REFUSAL):
        return lines[-1].removeprefix(REFUSAL)
    if status < 0:
        return "it was ended from outside, which usually means that the computer ran out of memory"
    return f"it ended unexpectedly ({lines[-1] or f'status {status}'})"


def _end_with(pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(WATCH_SECONDS)
    signal.raise_signal(signal.SIGTERM)  # Raised from within, it reaches a handler on Windows too.
    time.sleep(GRACE_SECONDS)
    os._exit(1)
