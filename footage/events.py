"""An event as the user meets it: one visit, with the user's verdict."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from core.boxes import Box
from footage.recordings import Recording
from footage.trail import Trail


class Verdict(StrEnum):
    NEW = "new"
    CONFIRMED = "confirmed"
    DISMISSED = "dismissed"


class SpanKind(StrEnum):
    MOTION = "motion"
    GAP = "gap"
    DAMAGE = "damage"
    BLIND = "blind"


@dataclass(frozen=True)
class Event:
    """`start` and `end` are seconds into `recording`. A visit that runs on into later files has them as `rest`."""

    id: int
    recording: Recording
    trail: Trail
    verdict: Verdict = Verdict.NEW
    note: str = ""
    rest: tuple["Event", ...] = ()

    @property
    def parts(self) -> tuple["Event", ...]:
        return (self, *self.rest)

    @property
    def label(self) -> str:
        return self.trail.label

    @property
    def start(self) -> float:
        return self.trail.start

    @property
    def end(self) -> float:
        return self.trail.end

    @property
    def dwell(self) -> float:
        last = self.parts[-1]
        return last.end - self.start + (last.recording.start - self.recording.start)

    def box_at(self, seconds: float) -> Box:
        x1, y1, x2, y2 = self.trail.boxes_at([seconds])[0].tolist()
        return x1, y1, x2, y2

    def summary(self) -> dict[str, Any]:
        """What `farwatch events --json` and a bundle's manifest say of it."""
        recording, best = self.recording, self.trail.best
        return {
            "id": self.id,
            "source": str(recording.path),
            "label": self.label,
            "start": round(self.start, 3),
            "end": round(self.end, 3),
            "box": [round(edge, 1) for edge in best.box],
            "frame": best.frame,
            "time": round(best.time, 3),
            "score": round(best.score, 3),
            "dwell": round(self.dwell, 3),
            "camera": recording.camera.name,
            "wall_start": recording.local(self.start).isoformat(timespec="seconds"),
            "wall_end": recording.local(self.start + self.dwell).isoformat(timespec="seconds"),
            "clock": recording.clock.value,
            "verdict": self.verdict.value,
            "note": self.note,
            "continues": [
                {"source": str(part.recording.path), "start": round(part.start, 3), "end": round(part.end, 3)}
                for part in self.rest
            ],
        }
