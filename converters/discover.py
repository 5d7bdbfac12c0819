"""Recognises a dataset's format and reads it. A bad file becomes a Problem, and the rest is read."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from converters import visdrone
from converters.choices import WrongSize
from converters.classfiles import find_classes, is_yaml, read_yaml
from converters.coco import find_coco_files, read_coco
from converters.cvat import find_cvat_files, read_cvat
from converters.documents import load_document, require_own_label_file
from converters.fitting import LabelError, fitted
from converters.layout import Layout, survey
from converters.marks import MARKS_FILE, with_marks
from converters.reading import Catalogue, Reading
from converters.sides import with_own_split
from core.classes import ClassList
from core.dataset import IGNORE_LABEL, Dataset, Fault, Problem, Sample
from core.errors import FileError, require_file
from core.images import inspect_image
from core.progress import Progress, counted, unwatched

FORMAT_NAMES = {"voc": "Pascal VOC", "yolo": "YOLO", "coco": "COCO", "cvat": "CVAT", "visdrone": "VisDrone"}


@dataclass(frozen=True)
class _Job:
    layout: Layout
    class_file: Path | None
    wrong_size: WrongSize | None
    progress: Progress


def read_dataset(
    path: Path,
    images: Path | None = None,
    *,
    save_folder: Path | None = None,
    class_file: Path | None = None,
    wrong_size: WrongSize | None = None,
    progress: Progress = unwatched,
    earlier: Mapping[Path, Sample] | None = None,
) -> Dataset:
    """`path` is a folder, a COCO or CVAT file, or a data.yaml. Only images that look cut short are decoded.

    Paths and boxes that are the same as in an `earlier` reading are shared with it, so as not to be in memory twice.
    """
    if not path.exists():
        raise FileError(path, "no such file or folder")
    if path.is_file() and is_yaml(path.name):
        class_file = class_file or path
    layout = survey(dataset_folder(path), images, save_folder, earlier)
    job = _Job(layout, class_file, wrong_size, progress)
    reading = Reading(earlier=earlier or {})
    for error in layout.unreadable:
        reading.refuse(FileError(Path(error.filename), f"the folder cannot be read ({error.strerror})"))
    kind, files = _recognise(path.absolute(), layout, reading)
    if files:
        _read_catalogues(kind, files, job, reading)
    else:
        _read_label_files(kind, job, reading)
    samples = with_own_split(reading.samples, layout, reading.problems)
    used = {item.label for sample in samples for item in sample.annotations}
    classes = [name for name in dict.fromkeys([*reading.classes, *sorted(used)]) if name != IGNORE_LABEL]
    seen = {problem.image for problem in reading.problems if problem.error}
    seen.update(sample.image for sample in samples)
    unlabelled = tuple(image for image in layout.images if image not in seen)
    problems = tuple(reading.problems)
    return Dataset(layout.root, tuple(classes), tuple(samples), kind, problems, unlabelled, +reading.unread)


def dataset_folder(path: Path) -> Path:
    """A data.yaml may lie apart from the dataset that its `path` names."""
    if path.is_dir():
        return path
    place = read_yaml(path).get("path") if is_yaml(path.name) else None
    beside = (path.parent / "labels").is_dir() or (path.parent / "train").is_dir()  # Then `path` is a stale one.
    if beside or not isinstance(place, str) or place.startswith(("//", "\\\\")):  # A network share is not followed.
        return path.parent
    return path.parent / place if (path.parent / place).is_dir() else path.parent


def require_samples(dataset: Dataset) -> None:
    """Refuse a dataset in which nothing is usable, with the best reason known."""
    if dataset.samples:
        return
    errors = [problem for problem in dataset.problems if problem.error]
    if errors:
        others = f" (and {len(errors) - 1} more; no image is usable)" if len(errors) > 1 else ""
        raise FileError(errors[0].path, errors[0].message + others)
    if any(problem.kind is Fault.ORPHANED for problem in dataset.problems):
        raise FileError(dataset.root, "it has labels, but their images were not found; name the folder with --images")
    if dataset.unlabelled:
        raise FileError(dataset.root, f"none of its images has labels in {_any_format()}")
    raise FileError(dataset.root, f"it holds no images, and no labels in {_any_format()}")


def _any_format() -> str:
    *names, last = FORMAT_NAMES.values()
    return f"{', '.join(names)} or {last} format"


def _recognise(path: Path, layout: Layout, reading: Reading) -> tuple[str, list[Path]]:
    """The format and, for those that describe many images in one file, the files."""
    if not path.is_dir() and not is_yaml(path.name):
        require_file(path)
        if path.suffix.lower() not in (".json", ".xml"):
            raise FileError(path, "a dataset is a folder, a COCO or CVAT file, or a data.yaml")
        return "coco" if path.suffix.lower() == ".json" else "cvat", [path]
    kind = "voc" if layout.suffix == ".xml" else "visdrone" if visdrone.is_visdrone(layout.labels.values()) else "yolo"
    catalogues = [("coco", find_coco_files(layout.files)), ("cvat", find_cvat_files(layout))]
    found = [(name, files) for name, files in catalogues if files]
    if layout.labels or not found:
        mostly = 2 * len(layout.labels) >= len(layout.images) or not path.is_dir()
        found.insert(0 if mostly else len(found), (kind, []))
    for name, files in found[1:]:
        passed = f"{FORMAT_NAMES[name]} labels were passed over for the {FORMAT_NAMES[found[0][0]]} ones"
        reading.remark(files[0] if files else next(iter(layout.labels.values())).parent, passed)
        layout.orphans = [orphan for orphan in layout.orphans if orphan not in files]
    return found[0]


def _read_catalogues(kind: str, files: list[Path], job: _Job, reading: Reading) -> None:
    catalogue = Catalogue(reading, job.layout.images, job.wrong_size)
    for path in files:
        try:
            (read_coco if kind == "coco" else read_cvat)(path, catalogue, job.progress)
        except FileError as error:
            reading.refuse(error)


def _read_label_files(kind: str, job: _Job, reading: Reading) -> None:
    layout = job.layout
    classes = ClassList(visdrone.CLASSES) if kind == "visdrone" else _own_classes(job, reading)
    reading.classes += classes
    pairs = {image: layout.label_path(image) for image in layout.clashes} | layout.labels
    for image, path in counted(pairs.items(), len(pairs), job.progress):
        try:
            require_own_label_file(layout, image)
            header = inspect_image(image)
            if kind == "visdrone":
                annotations, notes = fitted(visdrone.read_visdrone(path, reading.unread), None, header, path)
                reading.add(Sample(image, header.size, annotations, None, path), notes)
            else:
                found = load_document(path, image, header, classes, job.wrong_size)
                reading.add(Sample(image, header.size, found.annotations, None, path, found.verified), found.notes)
                reading.unread.update(found.unread)
        except FileError as error:
            reading.refuse(error, image)
    _report_unpaired(layout, reading)
    if kind == "yolo":
        _restore_marks(layout, reading)


def _own_classes(job: _Job, reading: Reading) -> ClassList:
    classes = find_classes(job.layout, job.class_file)
    if job.layout.suffix == ".txt" and job.layout.labels and not classes:
        missing = "its YOLO labels have no class names: add a classes.txt, one name a line, or a data.yaml"
        raise LabelError(job.layout.root, missing, Fault.CLASSES)
    for fault in classes.faults:
        reading.remark(fault.path, fault.cause, Fault.CLASSES)
    return classes


def _report_unpaired(layout: Layout, reading: Reading) -> None:
    for orphan in layout.orphans:
        reading.remark(orphan, "an orphaned label file: no image has its name", Fault.ORPHANED)
    for image, other in layout.in_other_format().items():
        text = f"not read: the dataset's other labels are {layout.suffix} files"
        reading.problems.append(Problem(Fault.NOTE, other, text, image))


def _restore_marks(layout: Layout, reading: Reading) -> None:
    for path in (folder / MARKS_FILE for folder in [*layout.files, *layout.root.parents[:2]]):
        try:
            if path.is_file():
                reading.samples = with_marks(reading.samples, path)
        except FileError as error:
            reading.refuse(error)
