"""A dataset's own split, from the names of its folders, its list files or its data.yaml."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from converters.classfiles import is_yaml, read_yaml
from converters.layout import Layout, stem_key
from core.dataset import SPLITS, Fault, Problem, Sample
from core.errors import FileError
from core.images import is_image_name
from core.text import read_text

_SIDE = re.compile(r"(?:.*[-_. ])?(train(?:ing|val)?|val(?:id|idation)?|test(?:ing)?)[-_ ]?(?:\d{4}|dev|set|data)?")
_LIST = re.compile(r"(train|val|valid|test|trainval)(\d{4})?\.txt", re.IGNORECASE)


def side_named(name: str) -> str | None:
    """train, val or test, for names such as valid, train2017, instances_val and VisDrone2019-DET-test-dev."""
    match = _SIDE.fullmatch(name.lower())
    return next(side for side in SPLITS if match[1].startswith(side)) if match else None


def with_own_split(samples: list[Sample], layout: Layout, problems: list[Problem]) -> list[Sample]:
    """A dataset that names only one side has no split."""
    listed = _listed_sides(layout, problems)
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
        lists = listed.get(stem_key(sample.image.name), set())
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


def _listed_sides(layout: Layout, problems: list[Problem]) -> dict[str, set[str]]:
    """The sides on which VOC's ImageSets/Main or Darknet's lists put each stem."""
    sides: dict[str, set[str]] = defaultdict(set)
    pooled: set[str] = set()
    for path in _list_files(layout):
        try:
            rows = [row.strip().replace("\\", "/").rpartition("/")[2] for row in read_text(path).splitlines()]
        except FileError as error:
            problems.append(Problem(Fault.BROKEN, path, error.cause, error=True))
            continue
        stems = {stem_key(row if is_image_name(row) else f"{row}.") for row in rows if row}
        if path.stem.lower() == "trainval":
            pooled |= stems
        else:
            for stem in stems:
                sides[stem].add(side_named(path.stem) or "train")
    return {stem: {"train"} for stem in pooled} | sides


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
