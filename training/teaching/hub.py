"""The teacher's weights: where they are, and fetching them when asked. Free of torch."""

import io
import logging
import os
from pathlib import Path
from typing import Any

from core.errors import UserError
from core.progress import Progress, unwatched

TEACHER_NAME = "facebook/detr-resnet-50"
TEACHER_ALIAS = "detr"
DOWNLOAD_MEGABYTES = 167
WEIGHTS_NAME = "model.safetensors"

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"


def is_downloaded() -> bool:
    return _cached() is not None


def teacher_weights(progress: Progress = unwatched) -> Path:
    """The file in the hub's usual cache. A connection is opened only if it is not there."""
    if path := _cached():
        return path
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm  # type: ignore[import-untyped]

    class Reporting(tqdm):  # type: ignore[misc]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"file": io.StringIO(), "disable": False})

        def display(self, *_: Any, **__: Any) -> None:
            progress(self.n, self.total)

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        return Path(hf_hub_download(TEACHER_NAME, WEIGHTS_NAME, token=False, tqdm_class=Reporting))
    except Exception as error:  # The hub's client, its transport and the disk each have errors of their own.
        cause = getattr(error, "strerror", None) or "is the network there?"
        advice = "any model in the library can take its place, as with `farwatch teach --teacher improved`"
        raise UserError(f"{TEACHER_NAME} could not be downloaded ({cause}); {advice}") from error


def _cached() -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(TEACHER_NAME, WEIGHTS_NAME)
    return Path(found) if isinstance(found, str) else None
