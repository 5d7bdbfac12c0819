"""A dataset's own split, from the names of its folders, its list files or its data.yaml."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from converters.classfiles import is_yaml, read_yaml
from converters.layout import Layout, shared_parts, stem_key
from core.dataset import SPLITS, Fault, Problem, Sample
from core.errors import FileError
from core.images import is_image_name
from core.text import read_text

_SIDE = re.compile(r"(?:.*[-_. ])?(train(?:ing|val)?|val(?:id|idation)?|test(?:ing)?)[-_ ]?(?:\d{4}|dev|set|data)?")
_LIST = re.compile(r"(train|val|valid|test|trainval)(\d{4})?\.txt", re.IGNORECASE)


class _Listing(NamedTuple):
    side: str | None  # None for trainval, which means train only where val.txt says nothing.
    folders: list[str]  # innermost first


def side_named(name: str) -> str | None:
    """train, val or test, for names such as valid, train2017, instances_val and VisDrone2019-DET-test-dev."""
    match = _SIDE.fullmatch(name.lower())
    return next(side for side in SPLITS if match[1].startswith(side)) if match else None


def with_own_split(samples: list[Sample], layout: Layout, problems: list[Problem]) -> list[Sample]:
    """A dataset that names only one side has no split."""
    listed = _listings(layout, problems)
    named = _named_folders(layout)

    @cache
    def folder_side(folder: Path) -> str | None:
        inside = folder.relative_to(layout.root).parts if folder.is_relative_to(layout.root) else folder.parts[-2:]
        by_yaml = next((side for parts, side in named.items() if inside[: len(parts)] == parts), None)
        return by_yaml or next(filter(None, map(side_named, reversed(inside))), None)

    folders = {folder for folder in layout.label_folders if folder_side(folder)}
    if not (listed or folders or any(sample.split for sample in samples)):
        return samples
    sides = []
    for sample in samples:
        lists = _listed_sides(sample.image, listed.get(stem_key(sample.image.name), []))
        side = sample.split or folder_side(sample.image.parent)
        if len(lists) > 1 and not side:
            both = " and ".join(side for side in SPLITS if side in lists)
            problems.append(
                Problem(Fault.LEAK, sample.image, f"listed in {both}; it counts as the first", sample.image)
            )
        sides.append(side or next((side for side in SPLITS if side in lists), None))
    if len(set(sides) - {None}) < 2:
        sides = [None] * len(samples)
    return [
        sample if sample.split == side else replace(sample, split=side)
        for sample, side in zip(samples, sides, strict=True)
    ]


def _listings(layout: Layout, problems: list[Problem]) -> dict[str, list[_Listing]]:
    """Each stem's rows in VOC's ImageSets/Main or Darknet's lists."""
    listings = defaultdict(list)
    for path in _list_files(layout):
        try:
            rows = read_text(path).lower().replace("\\", "/").splitlines()
        except FileError as error:
            problems.append(Problem(Fault.BROKEN, path, error.cause, error=True))
            continue
        side = None if path.stem.lower() == "trainval" else side_named(path.stem)
        for *folders, name in (row.strip().split("/") for row in rows if row.strip()):
            listings[stem_key(name if is_image_name(name) else f"{name}.")].append(_Listing(side, folders[::-1]))
    return listings


def _listed_sides(image: Path, listings: list[_Listing]) -> set[str]:
    """Where several images have one name, the rows whose folders match best are this one's."""
    folders = [part.lower() for part in reversed(image.parts[:-1])]
    best = max((shared_parts(row.folders, folders) for row in listings), default=0)
    sides = {row.side for row in listings if row.side and shared_parts(row.folders, folders) == best}
    return sides or ({"train"} if listings else set())


def _list_files(layout: Layout) -> Iterator[Path]:
    for folder, names in layout.files.items():
        if folder.parent.name.lower() != "imagesets" or folder.name.lower() == "main":
            yield from (folder / name for name in names if name[0] in "tTvV" and _LIST.fullmatch(name))


def _named_folders(layout: Layout) -> dict[tuple[str, ...], str]:
    """Folders to which data.yaml gives a side. Its paths are often from another computer, so their ends are tried."""
    sides: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for path in (layout.root / name for name in layout.files.get(layout.root, []) if is_yaml(name)):
        try:
            description = read_yaml(path)
        except FileError:
            continue  # The search for class names has reported it.
        for side in SPLITS:
            places = description.get(side, [])
            for place in filter(lambda place: isinstance(place, str), places if isinstance(places, list) else [places]):
                parts = tuple(part for part in re.split(r"[/\\]", place) if part.strip("."))
                ends = (parts[start:] for start in range(len(parts)))
                if end := next((end for end in ends if layout.root.joinpath(*end) in layout.files), None):
                    sides[end].add(side)
    return {parts: min(found) for parts, found in sides.items() if len(found) == 1}
