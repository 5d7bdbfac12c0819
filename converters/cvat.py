"""CVAT's XML, for images or for video frames. Any shape with an area is read as the box around it."""

import math
import re
from collections import Counter
from pathlib import Path

from converters.fitting import LabelError, declared_size, extent, is_yes, number
from converters.layout import Layout
from converters.reading import Catalogue, Entry
from converters.sides import side_named
from converters.xmlfile import Element, parse_xml
from core.boxes import Box
from core.classes import tidy_name
from core.dataset import IGNORE_LABEL, Annotation
from core.progress import Progress, counted
from core.text import read_bytes, read_head

_SHAPES = ("box", "polygon", "mask", "ellipse")


def find_cvat_files(layout: Layout) -> list[Path]:
    paired = set(layout.labels.values())
    found = (folder / name for folder, names in layout.files.items() for name in names if name[-4:].lower() == ".xml")
    return sorted(path for path in found if path not in paired and _is_cvat(path))


def _is_cvat(path: Path) -> bool:
    return path.name == "annotations.xml" or b"<annotations" in read_head(path)


def read_cvat(path: Path, catalogue: Catalogue, progress: Progress) -> None:
    root = parse_xml(read_bytes(path), path)
    if root.tag != "annotations":
        raise LabelError(path, f"not a CVAT file: it begins with <{root.tag}>. For Pascal VOC, give the folder")
    shapes: Counter[str] = Counter()
    entries = _tracked_frames(root, shapes)
    for image in root.iterfind("image"):
        split = side_named(image.get("subset") or path.stem)
        entries.append(Entry(image.get("name") or "", declared_size(image.get("width"), image.get("height")), split))
        for shape in image.iterfind("*"):
            _add_shape(entries[-1], shape, shape.get("label"), shapes)

    reading = catalogue.reading
    reading.classes += [tidy_name(name.text) for name in root.iterfind("meta//labels/label/name") if name.text]
    reading.unread["occluded flags"] += len(root.findall("*/*[@occluded='1']"))
    reading.unread["attributes of shapes"] += len(root.findall("*/*/attribute"))
    reading.unread["tracks' identities"] += len(root.findall("track"))
    for tag, count in shapes.items():
        if tag != "box":
            fate = "read as the box around each" if tag in _SHAPES else "passed over, having no area"
            reading.remark(path, f"<{tag}> shapes {fate}: {count}")
    for entry in counted(entries, len(entries), progress):
        catalogue.add(entry, path)


def _tracked_frames(root: Element, shapes: Counter[str]) -> list[Entry]:
    """CVAT for video lists objects, not images, and names the frames that it exports frame_000000."""
    size = declared_size(root.findtext("meta//original_size/width"), root.findtext("meta//original_size/height"))
    frames: dict[str, Entry] = {}
    for track in root.iterfind("track"):
        for shape in track.iterfind("*[@frame]"):
            name = f"frame_{shape.get('frame', '').zfill(6)}"
            entry = frames.setdefault(name, Entry(name, size, None))
            if not is_yes(shape.get("outside")):
                _add_shape(entry, shape, track.get("label"), shapes)
    return [frames[name] for name in sorted(frames)]


def _add_shape(entry: Entry, shape: Element, label: str | None, shapes: Counter[str]) -> None:
    shapes[shape.tag] += 1
    if shape.tag not in _SHAPES:
        return
    marks = {mark.get("name", "").lower() for mark in shape.iterfind("attribute") if is_yes(mark.text)}
    try:
        if not (label := tidy_name(label or "")):
            raise ValueError("a shape has no label")
        ignore = bool(marks & {"ignore", "iscrowd", "is_crowd"}) or label == IGNORE_LABEL
        entry.annotations.append(Annotation(label, _box(shape), "difficult" in marks and not ignore, ignore))
    except ValueError as error:
        entry.fault = f"line {shape.sourceline}: {error}"


def _box(shape: Element) -> Box:
    def values(*names: str) -> list[float]:
        return [number(shape.get(name)) for name in names]

    if shape.tag == "polygon":
        return extent([number(value) for value in re.split("[,;]", shape.get("points", "").strip("; "))])
    if shape.tag == "mask":
        left, top, width, height = values("left", "top", "width", "height")
        return left, top, left + width, top + height
    angle = math.radians(number(shape.get("rotation") or 0))
    cos, sin = abs(math.cos(angle)), abs(math.sin(angle))
    if shape.tag == "ellipse":
        x, y, across, down = values("cx", "cy", "rx", "ry")
        across, down = math.hypot(across * cos, down * sin), math.hypot(across * sin, down * cos)
    else:
        x1, y1, x2, y2 = values("xtl", "ytl", "xbr", "ybr")
        if not angle:
            return x1, y1, x2, y2
        x, y, across, down = (x1 + x2) / 2, (y1 + y2) / 2, (x2 - x1) / 2, (y2 - y1) / 2
        across, down = across * cos + down * sin, across * sin + down * cos
    return x - across, y - down, x + across, y + down
