"""Which images a model has met. The record is kept in its card, so that it follows the file. Free of torch."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from converters.fingerprints import Fingerprint, fingerprinted
from core.dataset import Dataset
from inference.card import Card

PROVENANCE_KEY = "exposure"


@dataclass(frozen=True)
class Exposure:
    trained: frozenset[str] = frozenset()
    validated: frozenset[str] = frozenset()  # These chose the checkpoint and the confidence.

    @staticmethod
    def of(card: Card) -> "Exposure":
        stored = card.provenance.get(PROVENANCE_KEY)
        marks = stored if isinstance(stored, Mapping) else {}
        return Exposure(*(frozenset(str(marks.get(side, "")).split()) for side in ("train", "val")))

    def trained_on(self, image: Fingerprint) -> bool:
        return not self.trained.isdisjoint(_marks(image))

    def validated_on(self, image: Fingerprint) -> bool:
        return not self.validated.isdisjoint(_marks(image))


def exposure_record(dataset: Dataset, parent: Card | None = None) -> dict[str, Any]:
    """What to add to the provenance of a model trained on this split dataset. It inherits what its parent met."""
    earlier = Exposure.of(parent) if parent else Exposure()
    marks = {"train": set(earlier.trained), "val": set(earlier.validated)}
    readable, prints = fingerprinted(dataset)
    for sample, image in zip(readable.samples, prints, strict=True):
        if sample.split in marks:
            marks[sample.split].update(_marks(image))
    return {PROVENANCE_KEY: {side: " ".join(sorted(some)) for side, some in marks.items()}}


def _marks(image: Fingerprint) -> list[str]:
    """A checksum survives renaming and moving; a frame's place in its video survives being saved again."""
    return [image.checksum, *([f"{image.origin.clip}@{image.origin.frame}"] if image.origin else [])]
