"""Class names for a model that may not hold its own."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from converters.classfiles import names_in
from core.errors import FileError
from training.coco_classes import COCO_CLASSES

USUAL_LISTS = ("classes.txt", "labels.txt", "data.yaml")


def choose_names(count: int, given: Path | None, own: Sequence[str], source: Path) -> tuple[tuple[str, ...], str]:
    """The names, and what was assumed in choosing them, if anything."""
    if given:
        names = names_in(given)
        if len(names) != count:
            raise FileError(given, f"this list has {len(names)} names, but {source.name} has {count} classes")
        return _distinct(names), ""
    # A network that was never given names numbers its classes.
    if len(own) == count and list(own) != [str(number) for number in range(count)]:
        return _distinct(own), ""
    for path, names in _lists_beside(source):
        if len(names) == count:
            return _distinct(names), f"it holds no class names, so those in {path.name} are used"
    if count == len(COCO_CLASSES):
        return COCO_CLASSES, "it holds no class names, so its 80 classes are taken to be COCO's; --names gives others"
    return tuple(f"class{number}" for number in range(count)), "it holds no class names; --names gives them"


def _lists_beside(source: Path) -> Iterator[tuple[Path, list[str]]]:
    """Those named after the model come first."""
    files = sorted(source.parent.iterdir())
    own = [path for path in files if path.stem == source.stem and path.suffix.lower() in (".names", ".txt", ".yaml")]
    usual = [path for path in files if path.suffix.lower() == ".names" or path.name.lower() in USUAL_LISTS]
    for path in own + usual:
        with suppress(FileError):  # Nobody asked for this file.
            yield path, names_in(path)


def _distinct(names: Sequence[str]) -> tuple[str, ...]:
    """One line each, and no two alike, since Farwatch knows a class by its name."""
    distinct: dict[str, None] = {}
    for number, name in enumerate(names):
        name = " ".join("".join(letter if letter.isprintable() else " " for letter in name).split()) or f"class{number}"
        while name in distinct:
            name = f"{name} {number}"
        distinct[name] = None
    return tuple(distinct)
