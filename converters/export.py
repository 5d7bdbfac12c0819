"""Writes a dataset, with its images, as VOC, YOLO or COCO. The output appears whole or not at all."""

import os
import shutil
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from converters.choices import Images, Target
from converters.coco import coco_bytes
from converters.layout import stem_key
from converters.marks import MARKS_FILE, marks_bytes
from converters.voc import VocDocument
from converters.yolo import format_row
from core.atomic import new_folder
from core.dataset import IGNORE_LABEL, SPLITS, Dataset, Sample
from core.errors import FileError
from core.progress import Progress, counted, unwatched
from core.text import read_bytes
from core.walking import OUTPUT_MARK

Named = list[tuple[str, Sample]]  # Each sample with its image's name in the output.


@dataclass
class Written:
    """What an export did. `changes` counts all that did not arrive as it was, by description."""

    images: int = 0
    boxes: int = 0
    changes: Counter[str] = field(default_factory=Counter)


def require_free(out: Path) -> None:
    if out.exists() and not out.is_dir():
        raise FileError(out, "a file of this name exists already; choose a new folder")
    if out.is_dir() and any(out.iterdir()):
        raise FileError(out, "the folder exists and is not empty; choose a new one, or remove it first")


def write_dataset(
    dataset: Dataset,
    out: Path,
    target: Target,
    images: Images = Images.COPY,
    progress: Progress = unwatched,
    extras: dict[str, bytes] | None = None,
) -> Written:
    """`extras` are further files for the output's top folder."""
    require_free(out)
    written = Written(len(dataset.samples))
    samples = [_exportable(sample, written.changes) for sample in dataset.samples]
    named = list(zip(_names(samples, target, written.changes), samples, strict=True))
    written.boxes = sum(not item.ignore for sample in samples for item in sample.annotations)
    with new_folder(out) as draft:
        output = _Output(draft, images, progress)
        if target is Target.VOC:
            _write_voc(dataset, named, output)
        elif target is Target.YOLO:
            _write_yolo(dataset, named, output)
        else:
            _write_coco(dataset, named, output)
        for name, content in (extras or {}).items():
            output.write(name, content)
        if out.resolve().is_relative_to(dataset.root.resolve()):
            output.write(OUTPUT_MARK, b"")
    _count_losses(dataset, samples, target, written.changes)
    written.changes = +written.changes
    return written


class _Output:
    """Plain writes, as nobody sees the folder until it is complete."""

    def __init__(self, folder: Path, images: Images, progress: Progress) -> None:
        self._folder = str(folder)
        self._images = images
        self._made = {""}
        self.progress = progress

    def write(self, name: str, content: bytes) -> None:
        with open(self._place(name), "wb") as file:  # noqa: PTH123 (making a Path costs as much as the write)
            file.write(content)

    def add_image(self, name: str, image: Path) -> None:
        if self._images is Images.COPY:
            shutil.copyfile(image, self._place(name))
        elif self._images is Images.LINK:
            os.link(image.resolve(), self._place(name))

    def make(self, folder: str) -> None:
        if folder not in self._made:
            Path(self._folder, folder).mkdir(parents=True, exist_ok=True)
            self._made.add(folder)

    def _place(self, name: str) -> str:
        self.make(name.rpartition("/")[0])
        return f"{self._folder}/{name}"


def _exportable(sample: Sample, changes: Counter[str]) -> Sample:
    """With its boxes clipped to the image, and without those that have no area on it."""
    width, height = sample.size
    boxes = (item.box for item in sample.annotations)
    if all(0 <= x1 < x2 <= width and 0 <= y1 < y2 <= height for x1, y1, x2, y2 in boxes):
        return sample
    kept = []
    for item in sample.annotations:
        x1, y1, x2, y2 = item.box
        box = max(x1, 0.0), max(y1, 0.0), min(x2, float(width)), min(y2, float(height))
        if x1 >= x2 or y1 >= y2:
            changes["boxes with zero area, left out"] += 1
        elif box[0] >= box[2] or box[1] >= box[3]:
            changes["boxes wholly outside their image, left out"] += 1
        else:
            changes["boxes partly outside their image, clipped to it"] += box != item.box
            kept.append(replace(item, box=box))
    return replace(sample, annotations=tuple(kept))


def _names(samples: list[Sample], target: Target, changes: Counter[str]) -> list[str]:
    """File names are kept. If two would meet in one folder, every image also keeps the folders that tell it apart."""
    names = [sample.image.name for sample in samples]
    places = ["" if target is Target.VOC else sample.split for sample in samples]
    if len({(place, stem_key(name)) for place, name in zip(places, names, strict=True)}) == len(names):
        return names
    top = os.path.commonpath([sample.image.parent for sample in samples])
    names, taken = [], set()
    for sample in samples:
        name = sample.image.relative_to(top).as_posix()
        while stem_key(name) in taken:  # a.jpg and a.png, which only COCO and CVAT can tell apart
            name += sample.image.suffix
            changes["images that share a stem, given their suffix twice"] += 1
        taken.add(stem_key(name))
        names.append(name)
    return names


def _stem(name: str) -> str:
    return name.rpartition(".")[0]


def _lines(rows: list[str] | tuple[str, ...]) -> bytes:
    return "".join(f"{row}\n" for row in rows).encode(errors="surrogateescape")


def _write_voc(dataset: Dataset, named: Named, output: _Output) -> None:
    lists = defaultdict(list)
    for name, sample in counted(named, len(named), output.progress):
        # Starting from the source's own XML carries over the fields that Farwatch does not know.
        content = read_bytes(sample.label_file) if dataset.format == "voc" and sample.label_file else None
        document = VocDocument(sample.label_file or sample.image, Path("JPEGImages", name), sample.size, content)
        output.write(f"Annotations/{_stem(name)}.xml", document.render(sample.annotations, sample.verified, moved=True))
        output.add_image(f"JPEGImages/{name}", sample.image)
        if sample.split:
            lists[sample.split].append(_stem(name))
    for side, stems in lists.items():
        output.write(f"ImageSets/Main/{side}.txt", _lines(stems))
    output.write("classes.txt", _lines(dataset.classes))


def _write_yolo(dataset: Dataset, named: Named, output: _Output) -> None:
    import yaml

    ids = {name: index for index, name in enumerate(dataset.classes)}
    sides = [side for side in SPLITS if any(sample.split == side for sample in dataset.samples)]
    placed = [(f"{sample.split or 'unsplit'}/{name}" if sides else name, sample) for name, sample in named]
    for name, sample in counted(placed, len(placed), output.progress):
        rows = [format_row(ids[item.label], item.box, sample.size) for item in sample.annotations if not item.ignore]
        output.write(f"labels/{_stem(name)}.txt", _lines(rows))
        output.add_image(f"images/{name}", sample.image)
    for side in SPLITS if sides else ():
        output.make(f"images/{side}")
        output.make(f"labels/{side}")
    folders = {side: f"images/{side}" for side in sides} or {"train": "images", "val": "images"}
    description = {**folders, "nc": len(ids), "names": list(ids)}
    output.write("data.yaml", yaml.safe_dump(description, allow_unicode=True, sort_keys=False).encode())
    output.write("classes.txt", _lines(dataset.classes))
    if marks := marks_bytes((f"images/{name}", sample) for name, sample in placed):
        output.write(MARKS_FILE, marks)


def _write_coco(dataset: Dataset, named: Named, output: _Output) -> None:
    regions = any(item.label == IGNORE_LABEL for _, sample in named for item in sample.annotations)
    classes = (*dataset.classes, IGNORE_LABEL) if regions else dataset.classes
    parts: dict[str | None, Named] = defaultdict(list)
    for name, sample in counted(named, len(named), output.progress):
        output.add_image(f"images/{sample.split}/{name}" if sample.split else f"images/{name}", sample.image)
        parts[sample.split].append((name, sample))
    for side, part in parts.items():
        output.write(f"annotations/instances_{side or 'default'}.json", coco_bytes(classes, part))


def _count_losses(dataset: Dataset, samples: list[Sample], target: Target, changes: Counter[str]) -> None:
    annotations = [item for sample in samples for item in sample.annotations]
    ignored, difficult = sum(item.ignore for item in annotations), sum(item.difficult for item in annotations)
    verified = sum(sample.verified for sample in samples)
    changes["images with no labels yet, left out"] = len(dataset.unlabelled)
    if target is Target.YOLO:
        aside = f"that YOLO cannot carry, kept only in {MARKS_FILE}"
        changes[f"regions to ignore and crowd boxes {aside}"] = ignored
        changes[f"difficult flags {aside}"] = difficult
        changes[f"model-labelled marks {aside}"] = sum(bool(item.model) for item in annotations)
        changes[f"verified flags {aside}"] = verified
    elif target is Target.COCO:
        changes["difficult flags, which COCO lacks, written as an attribute"] = difficult
        changes["verified flags that COCO cannot carry, lost"] = verified
    else:
        changes["regions to ignore and crowd boxes, which VOC lacks, written as difficult with <ignore>"] = ignored
    if not (target is Target.VOC and dataset.format == "voc"):
        changes.update({f"{name}, not carried over": count for name, count in dataset.unread.items()})
