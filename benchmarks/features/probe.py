"""The process that is measured: probe.py START|cpu COMMAND..., or probe.py START|cpu window SCRIPT SOURCE

START is the time.monotonic() at which it was launched.
"""

import json
import os
import sys
import time
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

REPORT = "measured: "
DETECTIONS = 100  # in each picture
FIRST_WORK = {"detect": "app.detection.detect_still", "train": "training.learner.Learner.prepare"}


def report(step: str, seconds: float, stall: float = 0) -> None:
    """Unlike getrusage, VmHWM leaves out the parent process's memory."""
    peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024
    print(f"\n{REPORT}{json.dumps({'step': step, 'seconds': seconds, 'stall': stall, 'peak': peak})}", flush=True)


def substitute(name: str, function) -> None:
    owner, _, attribute = name.rpartition(".")
    getattr(resolve_name(owner), attribute)  # If it has been renamed, fail instead of timing the network.
    setattr(resolve_name(owner), attribute, function)


def guess(model, picture, settings):
    """Stands in for the network."""
    import numpy as np

    from core.detections import Detections

    rng = np.random.default_rng(0)
    corners = rng.uniform(0, 1, (DETECTIONS, 2)) * picture.size
    classes = rng.integers(0, len(model.classes), DETECTIONS)
    return Detections.of(np.hstack([corners, corners + np.array([10, 24])]), rng.random(DETECTIONS) ** 8, classes)


def run_command(arguments: list[str], elapsed) -> None:
    def finish(*_):
        report("", elapsed())
        os._exit(0)

    if arguments[0] in FIRST_WORK:
        substitute(FIRST_WORK[arguments[0]], finish)
    elif arguments[0] == "evaluate":
        substitute("inference.evaluation.trial.detect_still", guess)
    try:
        import_module("app.cli").main(arguments)
    except SystemExit as ending:
        if ending.code:
            raise
    finish()


def main() -> None:
    start, *arguments = sys.argv[1:]
    clock = time.process_time if start == "cpu" else lambda: time.monotonic() - float(start)
    if arguments[0] == "window":
        import_module("benchmarks.features.window").run(arguments[1], Path(arguments[2]), clock)
    else:
        run_command(arguments, clock)


if __name__ == "__main__":
    main()
