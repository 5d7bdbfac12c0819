"""Chooses the score from which a finished model's detections are shown."""

import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from core.dataset import Dataset
from core.errors import FileError
from core.images import load_image
from core.picture import Still
from inference.coco import Truth
from inference.evaluation.figures import best_confidence
from inference.evaluation.matching import match
from inference.model import Model
from inference.settings import Settings
from inference.stills import detect_still
from training.model_file import rewrite_card
from training.sources import IGNORED, Labelled

USABLE_RANGE = (0.15, 0.5)  # A few easy images must not set a threshold that hides every harder object.


def calibrate(path: Path, dataset: Dataset, seconds: float) -> None:
    """On whole validation images, as many as the time allows: crops hold too little background to show false alarms."""
    deadline = time.monotonic() + seconds
    model = Model(path)
    samples = [sample for sample in dataset.samples if sample.split == "val"]
    matchings = []
    for index in np.random.default_rng(0).permutation(len(samples)):
        if time.monotonic() > deadline:
            break
        image = Labelled.of(samples[index], dataset.classes)
        wanted = image.classes != IGNORED
        with suppress(FileError):  # Training has already said so.
            found = detect_still(model, Still(load_image(image.sample.image)), Settings())
            truth = Truth(image.boxes[wanted], image.classes[wanted], image.boxes[~wanted])
            matchings.append(match(truth, found[found.classes < len(dataset.classes)]))
    if confidence := best_confidence(matchings):
        rewrite_card(path, replace(model.card, confidence=round(float(np.clip(confidence, *USABLE_RANGE)), 2)))
