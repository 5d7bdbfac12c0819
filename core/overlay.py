"""What is drawn over footage, apart from how it is drawn: the player and exported evidence share it."""

import zlib
from dataclasses import dataclass

import numpy as np

from core.boxes import Box
from core.detections import NO_TRACK
from core.picture import Pixels

Colour = tuple[int, int, int]
Point = tuple[float, float]

# Light enough to carry dark text, and to stand out on night footage. Amber is kept for drawing attention.
HIGHLIGHT: Colour = (255, 190, 40)
USUAL_COLOURS: dict[str, Colour] = {
    "person": (56, 232, 198),
    "car": (110, 176, 255),
    "bicycle": (200, 240, 90),
    "motorbike": (255, 140, 200),
    "bus": (190, 150, 255),
    "motion": (200, 206, 218),
}
OTHER_COLOURS: tuple[Colour, ...] = (
    (255, 128, 120),
    (120, 226, 110),
    (90, 214, 255),
    (240, 130, 255),
    (255, 160, 100),
    (156, 160, 255),
    (236, 232, 130),
    (160, 240, 210),
    (255, 186, 196),
    (206, 180, 140),
    (176, 214, 250),
)
MOVED = 0.25  # of its own size, along its trail


@dataclass(frozen=True, slots=True)
class Mark:
    """One object on one frame."""

    label: str
    score: float
    box: Box
    track: int = NO_TRACK
    trail: tuple[Point, ...] = ()  # where it has just stood, oldest first

    @property
    def size(self) -> float:
        return max(self.box[2] - self.box[0], self.box[3] - self.box[1])

    @property
    def moving(self) -> bool:
        if not self.trail:
            return False
        (x1, y1), (x2, y2) = self.trail[0], self.trail[-1]
        return abs(x2 - x1) + abs(y2 - y1) > MOVED * self.size

    @property
    def name(self) -> str:
        return self.label if self.track == NO_TRACK else f"{self.label} {self.track}"


def foot(box: Box) -> Point:
    return (box[0] + box[2]) / 2, box[3]


def class_colour(name: str) -> Colour:
    """The same for a name in every model and dataset, and on every run."""
    key = name.casefold()
    return USUAL_COLOURS.get(key) or OTHER_COLOURS[zlib.crc32(key.encode(errors="replace")) % len(OTHER_COLOURS)]


def brightening(pixels: Pixels) -> Pixels:
    """A table of 256 levels that lifts this picture's shadows. It adds no detail, and keeps the order of levels."""
    stride = max(1, len(pixels) // 90)
    black, middle = np.percentile(pixels[::stride, ::stride], (0.5, 50))
    black = min(black, 24) * 0.75
    median = np.clip((middle - black) / (255 - black), 0.01, 0.99)
    gamma = np.clip(np.log(0.45) / np.log(median), 0.3, 0.8)
    levels = np.clip((np.arange(256) - black) / (255 - black), 0, 1) ** gamma
    return np.asarray(np.round(levels * 255), np.uint8)
