"""What every importer needs: the files given, class names, and a last check of the result."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from core.errors import FileError
from inference.card import Card
from inference.model import Model
from training.importing.names import choose_names

USUAL_CONFIDENCE = 0.25  # What the YOLO family shows by default.


@dataclass(frozen=True)
class Imported:
    card: Card
    notes: list[str]  # What had to be assumed.


@dataclass
class ImportJob:
    source: Path
    names: Path | None = None
    config: Path | None = None
    notes: list[str] = field(default_factory=list)

    def refusal(self, cause: str) -> FileError:
        return FileError(self.source, cause)

    def note(self, message: str) -> None:
        self.notes.append(f"{self.source}: {message}")

    def classes(self, count: int, own: Sequence[str] = ()) -> tuple[str, ...]:
        """`own` are the names that the source holds."""
        names, assumption = choose_names(count, self.names, own, self.source)
        if assumption:
            self.note(assumption)
        return names

    def provenance(self, kind: str, **more: Any) -> dict[str, Any]:
        return {"imported_from": self.source.name, "imported_as": kind, **more}

    def tried(self, path: Path) -> Imported:
        """Run the new file once, so that a model which cannot work never enters the library."""
        try:
            model = Model(path)
            predictions = model.run(model.blank_canvas(96, 64))
        except FileError as error:
            raise self.refusal(error.cause) from error
        except Exception as error:  # onnxruntime's errors share no other base.
            raise self.refusal("the model is damaged: it fails on a blank picture") from error
        if not np.isfinite(predictions).all():
            raise self.refusal("the weights are damaged: the model's outputs are not numbers")
        return Imported(model.card, self.notes)
