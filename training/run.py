"""One training run in its folder: the loop, checkpoints and the best model so far."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from core.boxes import Floats, sides
from core.dataset import Sample
from core.images import save_image
from inference.card import SIZE_STEP, Card
from training import team
from training.batch import Batch
from training.beginning import first_network
from training.budget import Budget
from training.checkpoint import load_checkpoint, save_checkpoint
from training.learner import Learner
from training.model_file import network_of, save_model
from training.mosaic import make_batch
from training.optimisers import rate_factor
from training.plan import CHECKPOINT_NAME, MODEL_NAME, PREVIEW_NAME, STOP_NAME, Plan
from training.preview import contact_sheet
from training.sources import NativeScale, WholeImages
from training.validation import Validation

CHECKPOINT_SECONDS = 30
REPORT_SECONDS = 0.5
VALIDATIONS = 8
OBJECTS_PER_CROP = 3

Report = Callable[[dict[str, Any]], None]
MakeSource = Callable[[Sequence[Sample], Sequence[str], float], NativeScale]


class Run:
    """Trains on the `train` samples and chooses a checkpoint on the `val` ones. Resumes if the folder has one."""

    def __init__(
        self,
        plan: Plan,
        folder: Path,
        report: Report,
        started: float,
        closing_seconds: float = 0.0,
        make_source: MakeSource | None = None,
    ) -> None:
        """A budget in minutes counts from `started`, a time.monotonic(), and leaves the caller `closing_seconds`."""
        self.plan, self.folder, self.report = plan, folder, report
        recipe, dataset = plan.recipe, plan.dataset
        make_source = make_source or (WholeImages if recipe.whole_images else NativeScale)
        train, val = ([sample for sample in dataset.samples if sample.split == side] for side in ("train", "val"))

        def source_of(samples: list[Sample], variety: float) -> NativeScale:
            source = make_source(samples, dataset.classes, variety)
            source.scale = recipe.scale
            source.on_unreadable = lambda error: report({"event": "warning", "message": f"{error}; it is left out"})
            return source

        self.source = source_of(train, recipe.augmentation)
        side = recipe.crop + (0 if recipe.whole_images else 2 * SIZE_STEP)
        self.validation = Validation(source_of(val, 0), side) if val and team.rank() == 0 else None
        self.budget = Budget(self._total_steps(train), recipe.minutes * 60, started, closing_seconds=closing_seconds)
        self._callers_seconds = closing_seconds
        self._best = -1.0
        self._checkpointed = self._reported = time.monotonic()
        self._losses: list[list[float]] = []
        checkpoint = folder / CHECKPOINT_NAME
        if state := team.from_leader(lambda: load_checkpoint(checkpoint) if checkpoint.exists() else None):
            self._resume(state)
        else:
            network, self.card = team.from_leader(lambda: first_network(plan, self._object_sizes()))
            self.learner = Learner(network, recipe.optimiser, len(dataset.classes))
            # Dreaming takes about a twentieth of a short run.
            self.learner.prepare((self.budget.steps or int(self.budget.seconds * 4)) // 20)

    def train(self) -> bool:
        """True if the budget was used up, false if the run was asked to stop."""
        progress, stopping = self.budget.progress, False
        while progress < 1 and not stopping:
            self._step_began, steps = time.monotonic(), self.learner.steps
            rate = rate_factor(steps, progress) * (self.plan.recipe.tuning_rate if self.plan.start else 1)
            self._losses.append(self.learner.learn(self._batch(steps), rate))
            progress, stopping = team.from_leader(self._after_step)
        return progress >= 1

    def _after_step(self) -> tuple[float, bool]:
        budget, now = self.budget, time.monotonic()
        stage = int(budget.progress * VALIDATIONS)
        budget.advance(self.learner.steps, now - self._step_began)
        stopping = (self.folder / STOP_NAME).exists()
        ending = stopping or budget.progress >= 1
        if ending or now - self._reported > REPORT_SECONDS:
            losses = np.mean(self._losses, axis=0).round(4).tolist()
            self._tell("step", seconds_left=round(budget.seconds_left, 1), losses=losses)
            self._reported, self._losses = now, []
        # The first steps of a short run cannot afford a validation each.
        if ending or (int(budget.progress * VALIDATIONS) > stage and self.learner.steps >= 10):
            self._keep_if_best()
        if ending or now - self._checkpointed > CHECKPOINT_SECONDS:
            self._checkpoint()
        return budget.progress, stopping

    def _tell(self, event: str, **facts: Any) -> None:
        self.report({"event": event, "step": self.learner.steps, "progress": round(self.budget.progress, 4), **facts})

    def _total_steps(self, train: list[Sample]) -> int | None:
        recipe = self.plan.recipe
        if recipe.steps or not recipe.epochs:
            return recipe.steps
        objects = 0 if recipe.whole_images else sum(len(sample.annotations) for sample in train)
        return recipe.epochs * math.ceil(max(len(train), objects / OBJECTS_PER_CROP) / recipe.batch / team.size())

    def _object_sizes(self) -> Floats:
        """As the network will see them, after scaling and cropping."""
        sizes = np.concatenate([sides(self._batch(step).boxes) for step in range(6)])
        return sizes if len(sizes) else np.concatenate([sides(image.boxes) for image in self.source.images])

    def _batch(self, step: int) -> Batch:
        """The same for a seed and step whatever the network, so comparisons are fair and resuming is exact."""
        recipe = self.plan.recipe
        rng = np.random.default_rng([recipe.seed, step, team.rank()])
        side = recipe.crop
        if not recipe.whole_images:  # CBAM pools over its whole input, so it must meet inputs of several sizes.
            side = max(64, side + SIZE_STEP * int(rng.choice([-1, 0, 0, 1, 3])))
        return make_batch(self.source, rng, max(2, round(recipe.batch * (recipe.crop / side) ** 2)), side)

    def _keep_if_best(self) -> None:
        began = time.monotonic()
        learner, provenance = self.learner, self.card.provenance | {"steps": self.learner.steps}
        fitness = 0.0
        if self.validation:
            found = self.validation.detect(learner.average, learner.device)
            precision = self.validation.score(found)
            scores = {"map50": round(precision.map50, 2), "map": round(precision.map, 2)}
            shown = [each.above(self.card.confidence) for each in found]
            save_image(self.folder / PREVIEW_NAME, contact_sheet(self.validation.crops, shown, self.card.classes))
            self._tell("validation", **scores)
            fitness, provenance["validation"] = precision.map50 + precision.map, scores
        if fitness >= self._best:
            save_model(learner.average, replace(self.card, provenance=provenance), self.folder / MODEL_NAME)
            self._best = fitness
        self.budget.closing_seconds = self._callers_seconds + time.monotonic() - began

    def _checkpoint(self) -> None:
        run = {"progress": self.budget.progress, "best": self._best, "seconds": self.budget.elapsed}
        save_checkpoint(self.folder / CHECKPOINT_NAME, {"card": self.card.metadata(), **run, **self.learner.state()})
        self._checkpointed = time.monotonic()

    def _resume(self, state: dict[str, Any]) -> None:
        plan = self.plan
        self.card = Card.from_metadata(state["card"], self.folder / CHECKPOINT_NAME)
        network = network_of(self.card)
        self.learner = Learner(network, plan.recipe.optimiser, len(plan.dataset.classes))
        self.learner.restore(state)
        self.budget.progress, self._best = state["progress"], state["best"]
        self.budget.started = time.monotonic() - state["seconds"]  # Starting up again is not charged twice.
