"""COCO JSON. A crowd box is a region to ignore."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from converters.fitting import LabelError, declared_size, extent, is_yes, number
from converters.layout import Listing
from converters.reading import Catalogue, Entry
from converters.sides import side_named
from core.boxes import Box
from core.classes import tidy_name
from core.dataset import IGNORE_LABEL, Annotation, Fault, Sample
from core.progress import Progress, counted
from core.text import read_head, read_text

_KEYS = re.compile(rb'"(images|annotations|categories|licenses|info)"\s*:\s*[\[{]|\A\Z')
_NOT_INSTANCES = ("captions", "person_keypoints", "stuff", "panoptic", "image_info", "farwatch-")


def find_coco_files(files: Listing) -> list[Path]:
    """The instances files if there are any, or else every JSON file that begins as COCO's do, or is empty."""
    found = [folder / name for folder, names in files.items() for name in sorted(names) if name[-5:].lower() == ".json"]
    instances = [path for path in found if path.name.lower().startswith("instances")]
    return instances or [
        path for path in found if not path.name.lower().startswith(_NOT_INSTANCES) and _KEYS.search(read_head(path))
    ]


def read_coco(path: Path, catalogue: Catalogue, progress: Progress) -> None:
    content = _load(path)
    try:
        categories = sorted(content["categories"], key=lambda category: _id_order(category["id"]))
        names = {
            _id(category["id"]): tidy_name("" if category["name"] is None else str(category["name"]))
            for category in categories
        }
        split = side_named(path.stem) or side_named(path.parent.name)
        entries = _entries(content["images"], split)
        records = [(_id(record["image_id"]), record) for record in content.get("annotations") or []]
    except KeyError as error:
        raise LabelError(path, f"not COCO detection labels: {error} is missing") from error
    except TypeError as error:
        raise LabelError(path, "not COCO: images, annotations and categories must be lists of objects") from error
    if content.get("annotations") is None:  # As in a test set whose answers are withheld.
        catalogue.reading.remark(path, 'it has no "annotations", so its images are still to label')
        return

    strays = 0
    for image_id, record in records:
        if entry := entries.get(image_id):
            try:
                entry.annotations.append(_annotation(record, names))
            except (ValueError, TypeError) as error:
                entry.fault = f"annotation {record.get('id')}: {error}"
        else:
            strays += 1
    unread = catalogue.reading.unread
    unread["segmentation outlines"] += sum(bool(record.get("segmentation")) for _, record in records)
    unread["sets of keypoints"] += sum(bool(record.get("keypoints")) for _, record in records)
    if strays:
        catalogue.reading.remark(path, f"annotations of images that it does not list: {strays}", Fault.ORPHANED)
    catalogue.reading.classes += filter(None, names.values())
    for entry in counted(entries.values(), len(entries), progress):
        catalogue.add(entry, path)


def coco_bytes(classes: Sequence[str], named: Sequence[tuple[str, Sample]]) -> bytes:
    """`named` holds each image's file name with its sample. Category ids count from 1."""
    ids = {name: index for index, name in enumerate(classes, 1)}
    categories = [{"id": index, "name": name, "supercategory": ""} for name, index in ids.items()]
    images = [
        {"id": image_id, "file_name": name, "width": sample.size[0], "height": sample.size[1]}
        for image_id, (name, sample) in enumerate(named, 1)
    ]
    head = json.dumps({"info": {}, "licenses": [], "categories": categories, "images": images}).removesuffix("}")
    # Each record becomes text as it is made: held as dictionaries, they would outweigh the dataset itself.
    records = (json.dumps(record).encode() for record in _records(ids, named))
    return b'%s, "annotations": [%s]}' % (head.encode(), b", ".join(records))


def _records(ids: dict[str, int], named: Sequence[tuple[str, Sample]]) -> Iterator[dict[str, Any]]:
    numbers = count(1)
    for image_id, (_, sample) in enumerate(named, 1):
        for item in sample.annotations:
            x1, y1, x2, y2 = item.box
            box = [round(value, 4) for value in (x1, y1, x2 - x1, y2 - y1)]
            record = {"id": next(numbers), "image_id": image_id, "category_id": ids[item.label], "bbox": box}
            record |= {"area": round(box[2] * box[3], 4), "iscrowd": int(item.ignore), "segmentation": []}
            marks = {key: value for key, value in (("difficult", item.difficult), ("model", item.model)) if value}
            yield record | ({"attributes": marks} if marks else {})


def _load(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise LabelError(path, f"not valid JSON, perhaps cut short ({error})") from error
    if not isinstance(content, dict):
        raise LabelError(path, "not COCO detection labels: it must be an object with images and categories")
    return content


def _entries(images: list[dict[str, Any]], split: str | None) -> dict[str, Entry]:
    entries: dict[str, Entry] = {}
    for image in images:
        key, name = _id(image["id"]), str(image["file_name"])
        if key in entries:
            entries[key].fault = f"it shares its id with {name}, so their boxes cannot be told apart"
        else:
            entries[key] = Entry(name, declared_size(image.get("width"), image.get("height")), split)
    return entries


def _id(value: object) -> str:
    """7, 7.0 and "7" are one id."""
    return str(value).strip().removesuffix(".0")


def _id_order(value: object) -> tuple[int, str]:
    return len(_id(value)), _id(value)


def _annotation(record: dict[str, Any], names: dict[str, str]) -> Annotation:
    label = names.get(_id(record.get("category_id")))
    if not label:
        raise ValueError(f"class {record.get('category_id')} has no name among the categories")
    marks = record["attributes"] if isinstance(record.get("attributes"), dict) else record
    ignore = is_yes(record.get("iscrowd")) or is_yes(record.get("ignore")) or label == IGNORE_LABEL
    model = marks.get("model")
    difficult = is_yes(marks.get("difficult")) and not ignore
    return Annotation(label, _box(record), difficult, ignore, model if isinstance(model, str) else None)


def _box(record: dict[str, Any]) -> Box:
    box, outlines = record.get("bbox"), record.get("segmentation")
    if isinstance(box, list) and len(box) == 4:
        x, y, width, height = map(number, box)
        return x, y, round(x + width, 6), round(y + height, 6)
    if not box and outlines and isinstance(outlines, list):
        return extent([number(value) for outline in outlines for value in outline])
    raise ValueError("bbox must be four numbers: x, y, width and height")
