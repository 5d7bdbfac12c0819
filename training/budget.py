"""How far a run has come, counted in steps or by the clock."""

import time
from dataclasses import dataclass


@dataclass
class Budget:
    steps: int | None  # None to go by `seconds`.
    seconds: float
    started: float  # The time.monotonic() from which `seconds` count.
    progress: float = 0.0
    closing_seconds: float = 0.0  # Kept back for the last validation and for writing the model.
    seconds_left: float = 0.0
    _pace: float = 0.0

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.started

    def advance(self, steps_done: int, step_seconds: float) -> None:
        self._pace += (step_seconds - self._pace) * (0.05 if self._pace else 1)
        if self.steps:
            self.progress = steps_done / self.steps
            self.seconds_left = (self.steps - steps_done) * self._pace + self.closing_seconds
            return
        self.seconds_left = max(0.0, self.seconds - self.elapsed)
        left = self.seconds_left - self.closing_seconds
        # A share of what remains, so that a pause shortens the schedule instead of skipping part of it.
        self.progress = 1.0 if left < step_seconds else 1 - (1 - self.progress) * left / (left + step_seconds)
