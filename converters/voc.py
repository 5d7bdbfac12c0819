"""Pascal VOC XML as labelImg writes it. Numbers are read and written as they stand, with no shift by one."""

import re
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path

from lxml import etree

from converters.choices import WrongSize
from converters.fitting import LabelError, Note, declared_size, fitted, is_yes, number, number_text
from converters.xmlfile import Element, parse_xml, xml_bytes
from core.boxes import Box, Size
from core.classes import tidy_name
from core.dataset import IGNORE_LABEL, Annotation
from core.images import Header
from core.text import read_bytes

CORNERS = ("xmin", "ymin", "xmax", "ymax")
_UNREAD = {
    "truncated": "truncated flags",
    "occluded": "occluded flags",
    "pose": "poses",
    "part": "parts of objects",
    "attributes": "attributes of objects",
}


@dataclass(slots=True)
class VocDocument:
    """A label file as it was loaded. It never changes: `render` applies edits to a copy, found by `key`."""

    path: Path
    image: Path
    size: Size
    content: bytes | None = None  # None while there is no file.
    annotations: tuple[Annotation, ...] = ()
    verified: bool = False
    notes: list[Note] = field(default_factory=list)
    unread: tuple[str, ...] = ()  # A name for each thing that only VOC can carry.

    carries_marks = True

    @staticmethod
    def load(path: Path, image: Path, header: Header, wrong_size: WrongSize | None = None) -> "VocDocument":
        content = read_bytes(path)
        unread: list[str] = []
        annotations, declared, verified = parse_voc(content, path, unread)
        upright, notes = fitted(annotations, declared, header, path, wrong_size)
        return VocDocument(path, image, header.size, content, upright, verified, notes, tuple(unread))

    def render(self, annotations: Sequence[Annotation], verified: bool = False, moved: bool = False) -> bytes:
        """The file with these annotations. Unknown fields survive. A `moved` image has its name recorded anew."""
        root = _new_file(self.image) if self.content is None else parse_xml(self.content, self.path)
        originals = root.findall("object")
        place = root.index(originals[0]) if originals else len(root)
        for element in originals:
            root.remove(element)
        root[place:place] = [self._element(item, originals) for item in annotations]

        if moved or not root.findtext("filename"):  # labelImg shows no boxes without it.
            _set(root, "filename", self.image.name)
        size = _child(root, "size")
        if _read_size(size) != self.size:
            _set(size, "width", str(self.size[0]))
            _set(size, "height", str(self.size[1]))
        if verified:
            root.set("verified", "yes")
        elif is_yes(root.get("verified")):
            del root.attrib["verified"]
        return xml_bytes(root)

    def _element(self, wanted: Annotation, originals: list[Element]) -> Element:
        if wanted.key is None or wanted.key >= len(originals):
            element, found = deepcopy(_NEW_OBJECT), None
        else:
            element = deepcopy(originals[wanted.key])
            found = _read_object(element, wanted.key, [])
        if not found or found.label != wanted.label:
            _set(element, "name", wanted.label)
        if not found or found.box != wanted.box:
            corners = _child(element, "bndbox")
            for index, (tag, value) in enumerate(zip(CORNERS, wanted.box, strict=True)):
                if not found or found.box[index] != value:
                    _set(corners, tag, number_text(value))
            if _touches_edge(wanted.box, self.size) != bool(found and _touches_edge(found.box, self.size)):
                _set(element, "truncated", "1" if _touches_edge(wanted.box, self.size) else "0")
        if not found or (found.difficult, found.ignore) != (wanted.difficult, wanted.ignore):
            # Other tools know no regions to ignore, but do pass over what is difficult.
            _set(element, "difficult", "1" if wanted.difficult or wanted.ignore else "0")
            _set(element, "ignore", "1" if wanted.ignore else None)
        if (found.model if found else None) != wanted.model:
            _set(element, "model", wanted.model)
        return element


def parse_voc(content: bytes, path: Path, unread: list[str]) -> tuple[list[Annotation], Size | None, bool]:
    """The annotations as written, the recorded size, and whether the file is verified."""
    root = parse_xml(content, path)
    if root.tag != "annotation":
        raise LabelError(path, f"not a Pascal VOC file: it begins with <{root.tag}>, not <annotation>")
    annotations: list[Annotation] = []
    declared = None
    for child in root:
        tag = child.tag
        try:
            if tag == "object":
                annotations.append(_read_object(child, len(annotations), unread))
            elif tag == "size":
                declared = _read_size(child)
            elif tag == "Object" or tag == "objects":
                raise ValueError("boxes must be <object> elements directly inside <annotation>")
        except ValueError as error:
            raise LabelError(path, f"line {child.sourceline}: {error}") from error
    return annotations, declared, is_yes(root.get("verified"))


def _read_object(element: Element, key: int, unread: list[str]) -> Annotation:
    """Direct children only: the boxes of its <part> elements are not the object's."""
    label, box, model = "", None, None
    difficult = ignore = False
    for child in element:
        tag = child.tag
        if tag == "name":
            label = tidy_name(child.text or "")
        elif tag == "bndbox":
            texts = {corner.tag: corner.text for corner in child}
            box = (
                number(texts.get("xmin")),
                number(texts.get("ymin")),
                number(texts.get("xmax")),
                number(texts.get("ymax")),
            )
        elif tag == "difficult":
            difficult = is_yes(child.text)
        elif tag == "ignore":
            ignore = is_yes(child.text)
        elif tag == "model":
            model = child.text
        elif tag in _UNREAD and child.text not in ("0", "Unspecified"):
            unread.append(_UNREAD[tag])
    if not label or box is None:
        raise ValueError(f"an object has no <{'bndbox' if label else 'name'}>")
    ignore = ignore or label == IGNORE_LABEL
    return Annotation(label, box, difficult and not ignore, ignore, model, key)


def _read_size(element: Element) -> Size | None:
    texts = {child.tag: child.text for child in element}
    return declared_size(texts.get("width"), texts.get("height"))


def _touches_edge(box: Box, size: Size) -> bool:
    return box[0] <= 1 or box[1] <= 1 or box[2] >= size[0] or box[3] >= size[1]


def _child(parent: Element, tag: str) -> Element:
    found = parent.find(tag)
    return etree.SubElement(parent, tag) if found is None else found


def _set(parent: Element, tag: str, text: str | None) -> None:
    """None removes the child."""
    child = _child(parent, tag)
    if text is None:
        parent.remove(child)
    else:
        child.text = _XML_UNSAFE.sub("\ufffd", text)


def _new_file(image: Path) -> Element:
    root = deepcopy(_NEW_FILE)
    _set(root, "folder", image.parent.name)
    return root


_XML_UNSAFE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NEW_FILE = etree.fromstring(
    "<annotation><folder/><filename/><source><database>Unknown</database></source>"
    "<size><width/><height/><depth>3</depth></size><segmented>0</segmented></annotation>"
)
_NEW_OBJECT = etree.fromstring(
    "<object><name/><pose>Unspecified</pose><truncated>0</truncated><difficult/><bndbox/></object>"
)
