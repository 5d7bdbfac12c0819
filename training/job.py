"""Carries out a plan from start to end, and explains in plain words what goes wrong."""

import json
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil
import torch

from core.atomic import writing
from core.errors import UserError
from training import team
from training.calibration import calibrate
from training.plan import EVENTS_NAME, MODEL_NAME, STOP_NAME, Plan
from training.run import Report, Run

CALIBRATION_SHARE, LONGEST_CALIBRATION = 0.015, 20.0  # Of a run's time, and in seconds.
CLOSING_SECONDS = 3.0  # For entering the model in the library and leaving.


def run_plan(plan: Plan, folder: Path, report: Report, started: float) -> bool:
    """True unless it was stopped. `started` is the time.monotonic() from which the recipe's minutes count."""

    def record(event: dict[str, Any]) -> None:
        if team.rank() == 0:
            with writing(folder / EVENTS_NAME), (folder / EVENTS_NAME).open("a", encoding="utf-8") as events:
                events.write(json.dumps(event) + "\n")
            report(event)

    with stopping_on_signals(folder / STOP_NAME), _explaining_memory():
        calibration = min(LONGEST_CALIBRATION, CALIBRATION_SHARE * plan.recipe.minutes * 60)
        run = Run(plan, folder, record, started, calibration + CLOSING_SECONDS)
        splits = [sample.split for sample in plan.dataset.samples]
        counts = {side: splits.count(side) for side in ("train", "val", "test")}
        record({"event": "plan", **counts, "classes": run.card.classes, "device": run.learner.device.type})
        finished = run.train()
        if team.rank() == 0:
            calibrate(folder / MODEL_NAME, plan.dataset, calibration)
    record({"event": "finished" if finished else "stopped", "model": str(folder / MODEL_NAME)})
    return finished


@contextmanager
def stopping_on_signals(stop_file: Path) -> Iterator[None]:
    if stop_file.exists() and stop_file.stat().st_mtime < psutil.Process().create_time():
        stop_file.unlink()  # It was meant for a run that was killed before it could answer.
    signals = (signal.SIGINT, signal.SIGTERM)
    handlers = [signal.signal(number, lambda *_: stop_file.touch()) for number in signals]
    try:
        yield
    finally:
        for number, handler in zip(signals, handlers, strict=True):
            signal.signal(number, handler)
        stop_file.unlink(missing_ok=True)


@contextmanager
def _explaining_memory() -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        # Only CUDA has an error class for this; the CPU and MPS allocators just say so.
        if not isinstance(error, MemoryError | torch.OutOfMemoryError) and "memory" not in str(error):
            raise
        advice = "close other programs and resume, or start again with a smaller batch or crop"
        raise UserError(f"there is not enough memory to train: {advice}") from error
