"""What can be asked of an evaluation. Light enough for the command line to import at once."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from inference.settings import Settings


class Side(StrEnum):
    AUTO = "auto"
    TEST = "test"
    VAL = "val"
    TRAIN = "train"
    ALL = "all"


@dataclass(frozen=True)
class Choices:
    side: Side = Side.AUTO
    settings: Settings = field(default_factory=Settings)
    confidence: float | None = None
    own_confidence: bool = False  # Each model's own, as Review applies it, instead of one chosen on val.
    renames: Mapping[str, str] = field(default_factory=dict)
    limit: int | None = None  # The most images to score.
