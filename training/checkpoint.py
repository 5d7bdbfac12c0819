"""A run's state on disk: tensors and plain values only, so that reading one runs no code."""

import io
from pathlib import Path
from typing import Any

import torch

from core.atomic import write_bytes
from core.errors import FileError

FORMAT_VERSION = 1


def save_checkpoint(path: Path, state: dict[str, Any]) -> None:
    content = io.BytesIO()  # Torch's own writer hides a full disk behind an obscure error.
    torch.save({"format": FORMAT_VERSION, **state}, content)
    write_bytes(path, content.getvalue())


def load_checkpoint(path: Path) -> dict[str, Any]:
    try:
        state: dict[str, Any] = torch.load(path, map_location="cpu", weights_only=True)
        newer = state["format"] > FORMAT_VERSION
    except Exception as error:  # A damaged archive can fail in any way at all.
        raise FileError(path, "the checkpoint is damaged") from error
    if newer:
        raise FileError(path, "this run was started by a newer version of Farwatch")
    return state
