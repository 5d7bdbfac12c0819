"""Which workspace a path given on the command line, or dropped on the window, belongs to."""

import os
from collections import Counter
from itertools import islice
from pathlib import Path

from core.errors import FileError
from core.images import IMAGE_SUFFIXES
from footage.suffixes import VIDEO_SUFFIXES
from training.importing.suffixes import SUFFIXES as MODEL_SUFFIXES

FILES_SAMPLED = 2000
SNAPSHOTS_PER_RECORDING = 4  # Recorders export a few thumbnails beside their video.
BY_SUFFIX = {
    **dict.fromkeys((*IMAGE_SUFFIXES, ".xml"), "label"),
    **dict.fromkeys((".yaml", ".yml", ".json"), "dataset"),
    **dict.fromkeys(MODEL_SUFFIXES, "train"),
}


def workspace_for(path: Path) -> str:
    if not path.exists():
        raise FileError(path, "no such file or folder")
    if not path.is_dir():
        return BY_SUFFIX.get(path.suffix.lower(), "review")  # Recorders give video any suffix they like.
    names = (name for _, _, files in os.walk(path) for name in files if not name.startswith("."))
    suffixes = Counter(Path(name).suffix.lower() for name in islice(names, FILES_SAMPLED))
    videos = sum(suffixes[suffix] for suffix in VIDEO_SUFFIXES)
    images = sum(suffixes[suffix] for suffix in IMAGE_SUFFIXES)
    return "label" if images > videos * SNAPSHOTS_PER_RECORDING else "review"
