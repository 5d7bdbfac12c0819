"""A run's folder, and the plan in it: the recipe and a snapshot of the labels. Free of torch."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from core.atomic import write_text
from core.dataset import Annotation, Dataset, Sample
from core.errors import FileError
from training.recipe import Recipe

FORMAT_VERSION = 1
PLAN_NAME = "run.json"
MODEL_NAME = "model.onnx"
CHECKPOINT_NAME = "checkpoint.pt"
EVENTS_NAME = "events.jsonl"
PREVIEW_NAME = "preview.jpg"
STOP_NAME = "stop"  # Making this file asks the run to save and end. Windows has no gentle signal.


@dataclass(frozen=True)
class Plan:
    """Labels edited after this is made do not reach the run, resumed or not."""

    dataset: Dataset  # With every sample's split set.
    recipe: Recipe
    start: Path | None = None  # The model that training starts from.
    credit: str = ""  # Names the data in the model's card, where the folder's name would not do.

    def save(self, folder: Path) -> None:
        samples = [
            {
                "image": str(sample.image.absolute()),
                "size": sample.size,
                "split": sample.split,
                "objects": [[a.label, a.box, a.difficult, a.ignore, a.model] for a in sample.annotations],
            }
            for sample in self.dataset.samples
        ]
        stored = {
            "format": FORMAT_VERSION,
            "recipe": asdict(self.recipe),
            "start": self.start and str(self.start.absolute()),
            "credit": self.credit,
            "dataset": str(self.dataset.root.absolute()),
            "classes": self.dataset.classes,
            "samples": samples,
        }
        folder.mkdir(parents=True, exist_ok=True)
        write_text(folder / PLAN_NAME, json.dumps(stored))

    @staticmethod
    def load(folder: Path) -> "Plan":
        path = folder / PLAN_NAME
        if not path.is_file():
            raise FileError(folder, "there is no run in this folder")
        try:
            stored = json.loads(path.read_bytes())
            if stored["format"] > FORMAT_VERSION:
                raise FileError(path, "this run was started by a newer version of Farwatch")
            samples = tuple(
                Sample(
                    Path(sample["image"]),
                    tuple(sample["size"]),
                    tuple(Annotation(label, tuple(box), *marks) for label, box, *marks in sample["objects"]),
                    sample["split"],
                )
                for sample in stored["samples"]
            )
            dataset = Dataset(Path(stored["dataset"]), tuple(stored["classes"]), samples)
            start = stored["start"] and Path(stored["start"])
            return Plan(dataset, Recipe.from_record(stored["recipe"]), start, stored["credit"])
        except (ValueError, TypeError, LookupError) as error:
            raise FileError(path, "the run's plan is damaged") from error
