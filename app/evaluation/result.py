"""One evaluation from start to end. Its result is plain values: the JSON, the report and the window all show it."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

from app.evaluation.choices import Choices
from app.evaluation.selection import Selection, select
from app.library import default_model, resolve_model
from core.dataset import Dataset
from core.errors import FileError, require_file
from core.progress import Progress, unwatched
from inference.evaluation.figures import Record
from inference.evaluation.naming import Naming
from inference.evaluation.trial import Trial
from inference.model import Model
from training.exposure import Exposure

FORMAT_VERSION = 1


def evaluate(dataset: Dataset, names: Sequence[str], choices: Choices, progress: Progress = unwatched) -> Record:
    """`names` are models from the library, or files. With none, the default model is scored."""
    models = _load(names or [default_model()])
    naming = Naming(dataset, [name for model in models.values() for name in model.classes], choices.renames)
    warnings = [f"{problem} (left out)" for problem in dataset.problems if problem.error]
    if naming.unknown:
        warnings.append(f"not scored, as no model here knows them: {', '.join(naming.unknown)}")
    for name, model in models.items():
        if lacking := naming.lacking(model.classes):
            warnings.append(f"{name} does not know {', '.join(lacking)}, and scores 0 there")
    exposures = {name: Exposure.of(model.card) for name, model in models.items()}
    selection = select(dataset, exposures, choices.side, choices.limit, progress, warnings.append)
    trial, confidences = _run(list(models.values()), naming, selection, choices, progress, warnings.append)
    if not trial.samples:
        raise FileError(dataset.root, "none of the images to score can be read")
    rows = [
        {
            "name": name,
            "file": str(model.path.absolute()),
            "network": model.card.network,
            "confidence": confidence,
            "confidence_from": source,
            "trained_on": selection.trained_on[name],
            **trial.score(index, confidence),
        }
        for index, ((name, model), (confidence, source)) in enumerate(zip(models.items(), confidences, strict=True))
    ]
    boxes = [each for sample in trial.samples for each in naming.objects(sample) if not each.difficult]
    if not rows[0]["objects"]:
        warnings.append("these images hold nothing to find, so only false alarms are counted")
    return {
        "format": FORMAT_VERSION,
        "dataset": str(dataset.root.absolute()),
        "label_format": dataset.format,
        "date": datetime.now().astimezone().isoformat(timespec="seconds"),
        "split": selection.side,
        "images": len(trial.samples),
        "objects": rows[0]["objects"],
        "model_labelled": dict(Counter(each.model for each in boxes if each.model)),
        "classes": naming.classes,
        "settings": asdict(choices.settings),
        "warnings": warnings,
        "models": rows,
    }


def read_result(path: Path) -> Record:
    require_file(path)
    try:
        result = dict(json.loads(path.read_bytes()))
        newer, _ = result["format"] > FORMAT_VERSION, result["models"][0]["map50"]
    except (ValueError, TypeError, LookupError, RecursionError) as error:
        raise FileError(path, "this is not the result of an evaluation, or it is damaged") from error
    if newer:
        raise FileError(path, "this result was written by a newer version of Farwatch")
    return result


def is_result(path: Path) -> bool:
    try:
        return bool(read_result(path))
    except FileError:
        return False


def _load(names: Sequence[str]) -> dict[str, Model]:
    """By a short name, or as given where two files would share one."""
    models = {name: Model(resolve_model(name)) for name in names}
    short = [model.name for model in models.values()]
    return {one if short.count(one) == 1 else name: models[name] for name, one in zip(models, short, strict=True)}


def _run(
    models: list[Model],
    naming: Naming,
    selection: Selection,
    choices: Choices,
    progress: Progress,
    warn: Callable[[str], None],
) -> tuple[Trial, list[tuple[float, str]]]:
    """The trial on the scored images, and each model's confidence with where it came from."""
    validation = selection.validation if choices.confidence is None and not choices.own_confidence else []
    total = len(validation) + len(selection.scored)
    rehearsal, trial = Trial(models, naming, choices.settings), Trial(models, naming, choices.settings)
    rehearsal.run(validation, lambda done, _: progress(done, total), warn)
    trial.run(selection.scored, lambda done, _: progress(len(validation) + done, total), warn)
    if choices.confidence is not None:
        return trial, [(choices.confidence, "given")] * len(models)
    pairs = zip(models, rehearsal.best_confidences(), strict=True)
    return trial, [(model.card.confidence, "model") if best is None else (best, "val") for model, best in pairs]
