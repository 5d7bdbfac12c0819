"""The models that can be asked for by name, and which of them is the default. Light to import."""

import json
import re
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from core.atomic import write_bytes, write_text
from core.errors import FileError, UserError
from core.folders import data_folder
from resources import STARTER_MODELS

FORMAT_VERSION = 1
DEFAULT_MODEL = "improved"  # Until the user chooses another.
MODEL_NAME = "model.onnx"
CHOICES_NAME = ".default.json"
LONGEST_NAME = 60
RESERVED = ("none", "detr")  # --from and --teacher give these a meaning of their own.
_UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*]+')
_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)  # Windows allows no such folder.


def library_folder() -> Path:
    return data_folder() / "models"


def model_files() -> dict[str, Path]:
    """The starter models, then the user's from oldest to newest."""
    found = sorted(library_folder().glob(f"[!.]*/{MODEL_NAME}"), key=lambda path: (path.stat().st_mtime, path))
    return STARTER_MODELS | {path.parent.name: path for path in found if path.parent.name not in STARTER_MODELS}


def model_names() -> list[str]:
    return list(model_files())


def resolve_model(name_or_path: str | Path | None = None) -> Path:
    """The file of a named model, or the path as given. With no argument, the default model."""
    name = str(name_or_path or default_model())
    path, files = Path(name), model_files()
    if name in files:
        return files[name]
    if (path / MODEL_NAME).is_file():
        return path / MODEL_NAME
    if path.exists():
        return path
    if known := _spelling(name):
        return files[known]
    raise FileError(path, f"no such file, and no model of that name (there are: {', '.join(files)})")


def default_model() -> str:
    return _choices()[-1]


def previous_default() -> str | None:
    """What the default would be changed back to."""
    choices = _choices()
    return choices[-2] if len(choices) > 1 else None


def rival_of(name: str) -> str:
    """The model that one would most want to see beside this one."""
    others = [default_model(), previous_default(), *STARTER_MODELS]
    return next(other for other in others if other and other != name)


def set_default(name: str) -> None:
    name = known_name(name)
    if name != default_model():
        _remember([*_choices(), name])


def restore_default() -> str:
    if previous_default() is None:
        raise UserError(f"the default model has always been {default_model()}")
    _remember(_choices()[:-1])
    return default_model()


def known_name(name: str) -> str:
    """The name as the library spells it."""
    if known := _spelling(name):
        return known
    raise UserError(f"there is no model named {name} in the library (there are: {', '.join(model_names())})")


def safe_name(wish: str) -> str:
    """A name like `wish` that every system allows for a folder."""
    name = _UNSAFE.sub("-", wish).strip(" .-")[:LONGEST_NAME].rstrip(" .") or "model"
    return f"model-{name}" if _DEVICES.fullmatch(name) else name


def free_name(wish: str) -> str:
    """A safe name like `wish` that no model has."""
    stem = safe_name(wish)
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if not _spelling(name) and name not in RESERVED)


def store(file: Path, name: str) -> Path:
    """Copy a model into the library, in place of any of that name."""
    target = library_folder() / name / MODEL_NAME
    _copy(file, target)
    return target


def export(name: str, target: Path) -> None:
    _copy(model_files()[known_name(name)], target)


def rename(name: str, wish: str) -> str:
    name, choices = _users_own(name, "renamed"), _choices()
    if _spelling(wish) not in (None, name):
        raise UserError(f"there is already a model named {wish}")
    new = wish if _spelling(wish) else free_name(wish)
    (library_folder() / name).rename(library_folder() / new)
    _remember([new if choice == name else choice for choice in choices])
    return new


def remove(name: str) -> None:
    name = _users_own(name, "removed")
    if name == default_model():
        raise UserError(f"{name} is the default model; choose another default first")
    choices = [choice for choice in _choices() if choice != name]
    shutil.rmtree(library_folder() / name)
    _remember(choices)


def read_record(path: Path) -> dict[str, Any]:
    """One of the library's own JSON files. They only describe models, so a damaged one must not block their use."""
    with suppress(OSError, ValueError, TypeError, RecursionError):
        return dict(json.loads(path.read_bytes()))
    return {}


def write_record(path: Path, record: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_text(path, json.dumps({"format": FORMAT_VERSION, **record}, indent=1))


def _copy(file: Path, target: Path) -> None:
    content = file.read_bytes()
    target.parent.mkdir(parents=True, exist_ok=True)
    write_bytes(target, content)


def _spelling(name: str) -> str | None:
    names = model_names()
    return name if name in names else next((each for each in names if each.casefold() == name.casefold()), None)


def _users_own(name: str, verb: str) -> str:
    name = known_name(name)
    if name in STARTER_MODELS:
        raise UserError(f"{name} comes with Farwatch, and cannot be {verb}")
    return name


def _choices() -> list[str]:
    """Each default in turn, of the models that still exist."""
    stored, names = read_record(library_folder() / CHOICES_NAME).get("defaults"), model_names()
    choices = [DEFAULT_MODEL]
    for name in stored if isinstance(stored, list) else []:
        if name in names and name != choices[-1]:
            choices.append(name)
    return choices


def _remember(choices: list[str]) -> None:
    write_record(library_folder() / CHOICES_NAME, {"defaults": choices})
