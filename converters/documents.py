"""Opens one image's label file for editing, whichever of the two editable formats its folder uses."""

from pathlib import Path

from converters.choices import WrongSize
from converters.fitting import LabelError
from converters.layout import Layout
from converters.voc import VocDocument, parse_voc
from converters.yolo import YoloDocument
from core.classes import ClassList
from core.dataset import Fault
from core.images import Header, read_header
from core.text import read_bytes

Document = VocDocument | YoloDocument


def open_document(layout: Layout, image: Path, classes: ClassList, wrong_size: WrongSize | None = None) -> Document:
    """An empty document if there is no label file yet. A bad one raises FileError, and never opens as empty."""
    require_own_label_file(layout, image)
    path = layout.label_path(image)
    if image not in layout.labels and not path.exists():
        return blank_document(layout, image, classes)
    return load_document(path, image, read_header(image), classes, wrong_size)


def require_own_label_file(layout: Layout, image: Path) -> None:
    if image in layout.clashes:
        names = " and ".join(f"{other.parent.name}/{other.name}" for other in layout.clashes[image][:3])
        shared = f"{names} would share this label file; rename all but one"
        raise LabelError(layout.label_path(image), shared, Fault.SAME_NAME)


def load_document(
    path: Path, image: Path, header: Header, classes: ClassList, wrong_size: WrongSize | None = None
) -> Document:
    if path.name[-4:].lower() == ".xml":
        return VocDocument.load(path, image, header, wrong_size)
    return YoloDocument.load(path, image, header, classes)


def blank_document(layout: Layout, image: Path, classes: ClassList) -> Document:
    """For starting afresh, whatever is on disk."""
    path, size = layout.label_path(image), read_header(image).size
    return VocDocument(path, image, size) if layout.suffix == ".xml" else YoloDocument(path, image, size, classes)


def peek(path: Path, classes: ClassList) -> tuple[list[str], bool]:
    """A label file's label for each box, and whether it is verified, without opening the image."""
    if path.suffix.lower() == ".xml":
        annotations, _, verified = parse_voc(read_bytes(path), path, [])
        return [item.label for item in annotations], verified
    return [item.label for item in YoloDocument.load(path, path, Header((1, 1)), classes).annotations], False
