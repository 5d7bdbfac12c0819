"""Recognises a dataset's format and reads it."""

from pathlib import Path

from converters.classfiles import find_classes
from converters.documents import open_document
from converters.layout import survey
from core.dataset import IGNORE_LABEL, Dataset, Fault, Problem, Sample
from core.errors import FileError


def read_dataset(path: Path, images: Path | None = None) -> Dataset:
    layout = survey(path, images)
    classes = find_classes(layout)
    samples, problems = [], []
    for image in layout.labels:
        try:
            document = open_document(layout, image, classes)
        except FileError as error:
            problems.append(Problem(Fault.BROKEN, error.path, error.cause, image, error=True))
        else:
            samples.append(Sample(image, document.size, document.annotations))
    used = {item.label for sample in samples for item in sample.annotations} - {IGNORE_LABEL, *classes}
    return Dataset(layout.root, (*classes, *sorted(used)), tuple(samples), problems=tuple(problems))
