"""Takes a dataset through check, split and snapshot, ready for training."""

from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from app.library import resolve_model
from converters.discover import require_samples
from converters.split import assign_splits
from core.boxes import as_boxes, clipped, sides
from core.dataset import Dataset, Sample
from core.errors import FileError, UserError
from inference.model import Model
from resources import STARTER_MODELS
from training.plan import CHECKPOINT_NAME, MODEL_NAME, PLAN_NAME, Plan
from training.recipe import Architecture, NetworkOptions, Recipe

FRAMES_NAME = "frames"  # In a run's folder: what the teacher labelled.
MOST_WARNINGS = 20


def require_training() -> None:
    if find_spec("torch") is None:
        raise UserError('training needs PyTorch: in Farwatch’s environment, run pip install "farwatch[train]"')


def require_no_run(folder: Path) -> None:
    if any((folder / name).exists() for name in (PLAN_NAME, CHECKPOINT_NAME, MODEL_NAME)):
        raise FileError(folder, "it already holds a run: add --resume to carry on, or choose another folder")


def starting_point(start: str | None, architecture: Architecture | None, recipe: Recipe) -> tuple[Path | None, Recipe]:
    """The model to start from, and the recipe with that model's network unless another was asked for."""
    if start == "none" or (start is None and architecture is Architecture.V4_TINY):
        return None, replace(recipe, architecture=architecture or recipe.architecture)
    # The other networks grow from the baseline without changing what it finds.
    starter = "improved" if architecture in (None, Architecture.IMPROVED) else "baseline"
    path = resolve_model(start) if start else STARTER_MODELS[starter]
    card = Model(path).card
    if card.network not in list(Architecture):
        raise FileError(path, f"a {card.network} model can detect, but training cannot start from it")
    architecture = architecture or Architecture(card.network)
    if (architecture is Architecture.V4_TINY) != (card.network == Architecture.V4_TINY):
        raise FileError(path, f"a {architecture} network cannot start from a {card.network} model")
    options = replace(NetworkOptions.from_record(card.options), drop_block=0.0)
    scale = recipe.scale if recipe.whole_images else card.scale  # Whole images are sized by the crop alone.
    return path, replace(recipe, architecture=architecture, options=options, scale=scale)


def make_plan(dataset: Dataset, folder: Path, recipe: Recipe, start: Path | None, warn: Callable[[str], None]) -> Plan:
    require_no_run(folder)
    errors = [problem for problem in dataset.problems if problem.error]
    for problem in errors[:MOST_WARNINGS]:
        warn(f"{problem}; it is left out")
    if len(errors) > MOST_WARNINGS:
        warn(f"{len(errors) - MOST_WARNINGS} more files are left out; `farwatch check` lists them")
    require_samples(dataset)
    dataset = assign_splits(dataset)
    learnable = {label for sample in dataset.samples if sample.split == "train" for label in _learnable(sample)}
    if not learnable:
        raise FileError(dataset.root, "there are no labelled objects to learn from")
    # A class that is only listed has no examples to learn from; the starting model keeps what it knows of it.
    plan = Plan(replace(dataset, classes=tuple(name for name in dataset.classes if name in learnable)), recipe, start)
    plan.save(folder)
    return plan


def _learnable(sample: Sample) -> list[str]:
    plain = [each for each in sample.annotations if not each.ignore and not each.difficult]
    sizes = sides(clipped(as_boxes([each.box for each in plain]), sample.size))
    return [each.label for each, size in zip(plain, sizes, strict=True) if size.min() >= 1]
