"""How a model is applied to pictures."""

from dataclasses import dataclass
from enum import StrEnum


class Mode(StrEnum):
    AUTO = "auto"
    WHOLE = "whole"
    TILED = "tiled"
    MOTION = "motion"


class Suppression(StrEnum):
    IOU = "iou"
    DIOU = "diou"


@dataclass(frozen=True)
class Settings:
    mode: Mode = Mode.AUTO
    tile: int = 640  # The longest side of one input of the network, in pixels.
    overlap: float = 0.1  # The least share of a tile that its neighbour repeats.
    suppression: Suppression = Suppression.IOU
    iou: float = 0.55  # Boxes that overlap more than this are one object.
    floor: float = 0.05  # Scores below this are never reported.
    smallest: int = 12  # Height in pixels of the smallest moving thing that motion mode must notice.
