"""One training run in its folder: the budget, the loop, checkpoints and the best model so far."""

import json
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from core.boxes import Floats, sides
from core.dataset import Dataset, Sample
from core.errors import FileError
from inference.card import SIZE_STEP, Card
from training.anchors import fit_anchors, suit
from training.batch import Batch
from training.checkpoint import CHECKPOINT_NAME, load_checkpoint, save_checkpoint
from training.growth import inherit, inherited_anchors
from training.learner import Learner
from training.model_file import card_of, load_network, network_of, save_model
from training.mosaic import make_batch
from training.network import Network
from training.optimisers import rate_factor
from training.recipe import Architecture, Recipe
from training.sources import NativeScale, WholeImages
from training.validation import Validation

MODEL_NAME = "model.onnx"
CHECKPOINT_SECONDS = 30
VALIDATIONS = 8
OBJECTS_PER_CROP = 3
CLOSING_SECONDS = 2.0  # Kept back for writing the model and leaving.

Report = Callable[[dict[str, Any]], None]
MakeSource = Callable[[Sequence[Sample], Sequence[str], float], NativeScale]


class Run:
    """Trains on the `train` samples and chooses a checkpoint on the `val` ones. Resumes if the folder has a run."""

    def __init__(
        self,
        folder: Path,
        dataset: Dataset,
        recipe: Recipe,
        report: Report,
        *,
        start: Path | None = None,
        started: float | None = None,
        make_source: MakeSource | None = None,
        credit: str = "",
    ) -> None:
        """`started` is the time.monotonic() from which a budget in minutes counts."""
        self.started = time.monotonic() if started is None else started
        self.folder, self.recipe, self.report = folder, recipe, report
        make_source = make_source or (WholeImages if recipe.whole_images else NativeScale)
        train, val = ([sample for sample in dataset.samples if sample.split == side] for side in ("train", "val"))
        objects = sum(a.label in dataset.classes and not a.ignore for sample in train for a in sample.annotations)
        if not objects:
            raise FileError(dataset.root, "there are no labelled objects to learn from")
        self.source = make_source(train, dataset.classes, recipe.augmentation)
        side = recipe.crop + (0 if recipe.whole_images else 2 * SIZE_STEP)
        self.validation = Validation(make_source(val, dataset.classes, 0), side) if val else None
        crops = len(train) if recipe.whole_images else max(len(train), objects / OBJECTS_PER_CROP)
        self.total_steps = recipe.steps or (recipe.epochs and recipe.epochs * math.ceil(crops / recipe.batch))
        self.progress, self.best, self._validation_seconds = 0.0, -1.0, 0.0
        folder.mkdir(parents=True, exist_ok=True)
        if (folder / CHECKPOINT_NAME).exists():
            self._resume()
        else:
            data = {"data": credit or dataset.root.name, "train_images": len(train), "val_images": len(val)}
            self._begin(dataset.classes, start, data)

    def train(self) -> Path:
        checkpointed = time.monotonic()
        while self.progress < 1:
            stage = int(self.progress * VALIDATIONS)
            began = time.monotonic()
            fine_tuning = self.card.provenance["started_from"] is not None
            steps = self.learner.steps
            losses = self.learner.learn(self._batch(steps), rate_factor(steps, self.progress, fine_tuning))
            self._advance(time.monotonic() - began)
            self.report({"event": "step", "step": steps + 1, "progress": self.progress, "losses": losses})
            if int(self.progress * VALIDATIONS) > stage:
                self._keep_if_best()
            if self.progress >= 1 or time.monotonic() - checkpointed > CHECKPOINT_SECONDS:
                self._checkpoint()
                checkpointed = time.monotonic()
        return self.folder / MODEL_NAME

    def _begin(self, classes: tuple[str, ...], start: Path | None, data: dict[str, Any]) -> None:
        recipe = self.recipe
        torch.manual_seed(recipe.seed)
        sizes = self._object_sizes()
        parent = load_network(start)[0] if start else None
        if start and parent and (parent.architecture is Architecture.V4_TINY) != (recipe.architecture == "v4-tiny"):
            raise FileError(start, f"a {recipe.architecture} network cannot start from a {parent.architecture} model")
        anchors = inherited_anchors(parent, recipe.architecture.strides) if parent else ()
        if not anchors or not suit(anchors, sizes):
            anchors = fit_anchors(sizes, len(recipe.architecture.strides))
        network = Network(recipe.architecture, classes, anchors, recipe.options)
        if parent:
            inherit(network, parent)
        provenance = data | {"started_from": start and start.name, "recipe": json.loads(json.dumps(asdict(recipe)))}
        largest = round(max(128.0, float(np.percentile(sizes.max(axis=1), 99))))
        self.card = replace(card_of(network), largest_object=largest, provenance=provenance)
        self.learner = Learner(network, recipe.optimiser)

    def _object_sizes(self) -> Floats:
        """As the network will see them, after scaling and cropping."""
        batches = (self._batch(step) for step in range(6))
        sizes = np.concatenate([sides(batch.boxes) for batch in batches])
        return sizes if len(sizes) else np.concatenate([sides(image.boxes) for image in self.source.images])

    def _batch(self, step: int) -> Batch:
        """The same for a seed and step whatever the network, so comparisons are fair and resuming is exact."""
        rng = np.random.default_rng([self.recipe.seed, step])
        crop, count = self.recipe.crop, self.recipe.batch
        # CBAM pools over its whole input, so it must meet inputs of several sizes.
        side = crop if self.recipe.whole_images else max(64, crop + SIZE_STEP * int(rng.choice([-1, 0, 0, 1, 3])))
        return make_batch(self.source, rng, max(2, round(count * (crop / side) ** 2)), side)

    def _advance(self, step_seconds: float) -> None:
        if self.total_steps:
            self.progress = self.learner.steps / self.total_steps
            return
        ending = max(self._validation_seconds, step_seconds) + CLOSING_SECONDS
        left = self.started + self.recipe.minutes * 60 - ending - time.monotonic()
        self.progress = 1.0 if left < step_seconds else 1 - (1 - self.progress) * left / (left + step_seconds)

    def _keep_if_best(self) -> None:
        began = time.monotonic()
        learner, provenance = self.learner, self.card.provenance | {"steps": self.learner.steps}
        fitness = float(learner.steps)
        if self.validation:
            precision = self.validation.score(learner.average, learner.device, learner.precision)
            scores = {"map50": round(precision.map50, 2), "map": round(precision.map, 2)}
            self.report({"event": "validation", "step": learner.steps, **scores})
            fitness, provenance["validation"] = precision.map50 + precision.map, scores
        if fitness >= self.best:
            self.best = fitness
            save_model(learner.average, replace(self.card, provenance=provenance), self.folder / MODEL_NAME)
        self._validation_seconds = time.monotonic() - began

    def _checkpoint(self) -> None:
        run = {"progress": self.progress, "best": self.best, "seconds": time.monotonic() - self.started}
        save_checkpoint(self.folder / CHECKPOINT_NAME, {"card": self.card.metadata(), **run, **self.learner.state()})

    def _resume(self) -> None:
        path = self.folder / CHECKPOINT_NAME
        state = load_checkpoint(path)
        self.card = Card.from_metadata(state["card"], path)
        self.learner = Learner(network_of(self.card), self.recipe.optimiser)
        self.learner.restore(state)
        self.progress, self.best = state["progress"], state["best"]
        self.started -= state["seconds"]
