"""A model's figures on a dataset, as `farwatch evaluate --own-conf` gives them."""

from pathlib import Path

from core.dataset import Dataset
from core.progress import unwatched
from inference.evaluation.figures import Record
from inference.evaluation.naming import Naming
from inference.evaluation.trial import Trial
from inference.model import Model
from inference.settings import Settings


def score(path: Path, dataset: Dataset, split: str | None = None) -> Record:
    model = Model(path)
    trial = Trial([model], Naming(dataset, model.classes, {}), Settings())
    trial.run([sample for sample in dataset.samples if split in (None, sample.split)], unwatched, print)
    return trial.score(0, model.card.confidence)
