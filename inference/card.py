"""What a model file says about itself, stored as JSON under one key of its ONNX metadata."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from core.errors import FileError

FORMAT_VERSION = 1
METADATA_KEY = "farwatch"
INPUT_NAME = "image"  # uint8 RGB: (batch, height, width, 3)
OUTPUT_NAME = "predictions"  # float32: (batch, 4 + classes, candidates); centre x, y, width, height, then scores
SIZE_STEP = 32
PADDING_GREY = 114
LEAST_SCALE = 0.25


@dataclass(frozen=True)
class Card:
    classes: tuple[str, ...]
    network: str
    anchors: tuple[tuple[float, float], ...] = ()  # Width and height in pixels, three per head, finest head first.
    options: dict[str, Any] = field(default_factory=dict)  # What else it takes to build the network again.
    largest_object: float = 512  # Longer side, in pixels, up to which it was trained. Larger things are shrunk first.
    input_size: tuple[int, int] | None = None  # Width and height, for a graph that takes only one size.
    confidence: float = 0.3  # The score from which a detection is shown by default.
    provenance: dict[str, Any] = field(default_factory=dict)
    scale: float = 1.0  # Pictures are resized by this before it sees them, as they were in training.

    def metadata(self) -> dict[str, str]:
        return {METADATA_KEY: json.dumps({"format": FORMAT_VERSION, **asdict(self)}, ensure_ascii=False)}

    @staticmethod
    def from_metadata(metadata: Mapping[str, str], path: Path) -> "Card":
        if METADATA_KEY not in metadata:
            raise FileError(path, "this is not a Farwatch model; `farwatch models import` makes one from it")
        try:
            stored = json.loads(metadata[METADATA_KEY])
            if stored["format"] > FORMAT_VERSION:
                raise FileError(path, "this model was made by a newer version of Farwatch")
            size = stored["input_size"]
            card = Card(
                classes=tuple(str(name) for name in stored["classes"]),
                network=str(stored["network"]),
                anchors=tuple((float(width), float(height)) for width, height in stored["anchors"]),
                options=dict(stored["options"]),
                largest_object=float(stored["largest_object"]),
                input_size=(int(size[0]), int(size[1])) if size else None,
                confidence=float(stored["confidence"]),
                provenance=dict(stored["provenance"]),
                scale=float(stored.get("scale", 1)),
            )
            usable = card.largest_object >= SIZE_STEP and 0 <= card.confidence <= 1 and LEAST_SCALE <= card.scale <= 1
            if not (card.classes and usable):
                raise ValueError("out of range")
        except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
            raise FileError(path, "the model's description is damaged") from error
        return card
