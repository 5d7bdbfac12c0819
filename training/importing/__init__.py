"""Turns other people's models into ordinary model files. Only .pt and .weights files need torch."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from core.atomic import replacing
from core.errors import FileError, require_file
from training.importing.suffixes import SUFFIXES

if TYPE_CHECKING:
    from training.importing.job import Imported

LARGEST_FILE = 2**31  # ONNX's own limit.


def import_model(source: Path, target: Path, names: Path | None = None, config: Path | None = None) -> "Imported":
    """`names` is a class list, and `config` the .cfg or .yaml file that the network was trained with."""
    for path in filter(None, (source, names, config)):
        require_file(path)
    suffix = source.suffix.lower()
    if suffix not in SUFFIXES:
        raise FileError(source, "this kind of file cannot be imported; give a .onnx, .pt or .weights file")
    if source.stat().st_size >= LARGEST_FILE:
        raise FileError(source, "a model larger than 2 GB cannot be imported")
    if suffix != ".onnx" and not find_spec("torch"):
        raise FileError(source, f"importing a {suffix} file needs PyTorch: install Farwatch with its `train` extra")

    from training.importing.job import ImportJob

    if suffix == ".onnx":
        from training.importing.exports import convert
    elif suffix == ".weights":
        from training.importing.darknet import convert
    else:
        from training.importing.yolov7 import convert

    job = ImportJob(source, names, config)
    target.parent.mkdir(parents=True, exist_ok=True)
    with replacing(target) as draft:
        convert(job, draft)
        return job.tried(draft)
