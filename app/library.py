"""The models that can be asked for by name."""

from pathlib import Path

from core.errors import FileError
from resources import STARTER_MODELS

DEFAULT_MODEL = "improved"


def model_names() -> list[str]:
    return list(STARTER_MODELS)


def resolve_model(name_or_path: str | Path | None = None) -> Path:
    """The file of a named model, or the path as given. With no argument, the default model."""
    name = str(name_or_path or DEFAULT_MODEL)
    if name in STARTER_MODELS:
        return STARTER_MODELS[name]
    path = Path(name)
    if not path.exists():
        raise FileError(path, f"no such file, and no model of that name (there are: {', '.join(model_names())})")
    return path
