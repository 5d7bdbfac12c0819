"""What every format's reader collects: the samples that are sound, and a problem for each that is not."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from converters.choices import WrongSize
from converters.fitting import LabelError, Note, fitted
from converters.layout import shared_parts, stem_key
from converters.sides import side_named
from core.boxes import Size
from core.dataset import Annotation, Fault, Problem, Sample
from core.errors import FileError
from core.images import inspect_image


@dataclass
class Reading:
    classes: list[str] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    unread: Counter[str] = field(default_factory=Counter)
    earlier: Mapping[Path, Sample] = field(default_factory=dict)  # by image

    def add(self, sample: Sample, notes: Iterable[Note]) -> None:
        if (known := self.earlier.get(sample.image)) and known.annotations == sample.annotations:
            sample = known if known == sample else replace(sample, annotations=known.annotations)
        self.samples.append(sample)
        for kind, text in notes:
            self.problems.append(Problem(kind, sample.label_file or sample.image, text, sample.image))

    def refuse(self, error: FileError, image: Path | None = None) -> None:
        kind = error.kind if isinstance(error, LabelError) else Fault.BROKEN
        self.problems.append(Problem(kind, error.path, error.cause, image, error=True))

    def remark(self, path: Path, text: str, kind: Fault = Fault.NOTE) -> None:
        self.problems.append(Problem(kind, path, text))


@dataclass
class Entry:
    """One image's record in a file that describes many, as COCO's and CVAT's do."""

    name: str
    size: Size | None
    split: str | None
    annotations: list[Annotation] = field(default_factory=list)
    fault: str = ""  # An image with one unreadable box is left out whole, or the object would count as background.


class Catalogue:
    """Adds entries to a reading, finding each one's image by name, whatever has become of the folders since."""

    def __init__(self, reading: Reading, images: Iterable[Path], wrong_size: WrongSize | None) -> None:
        self.reading = reading
        self._wrong_size = wrong_size
        self._by_stem: dict[str, list[Path]] = defaultdict(list)
        for image in images:
            self._by_stem[stem_key(image.name)].append(image)
        self._claimed: dict[Path, Path] = {}

    def add(self, entry: Entry, path: Path) -> None:
        image = None
        try:
            image = self._find(entry, path)
            if image is None:
                self.reading.remark(path, f"its image {entry.name} was not found", Fault.ORPHANED)
            elif image in self._claimed:
                again = f"{entry.name} is described again; the record in {self._claimed[image].name} is used"
                self.reading.problems.append(Problem(Fault.DUPLICATE, path, again, image))
            else:
                self._claimed[image] = path
                self._add_found(entry, image, path)
        except LabelError as error:
            self.reading.refuse(LabelError(path, f"{entry.name}: {error.cause}", error.kind), image)
        except FileError as error:
            self.reading.refuse(error, image)

    def _add_found(self, entry: Entry, image: Path, path: Path) -> None:
        if entry.fault:
            raise LabelError(path, entry.fault)
        header = inspect_image(image)
        annotations, notes = fitted(entry.annotations, entry.size, header, path, self._wrong_size)
        sample = Sample(image, header.size, annotations, entry.split, path)
        self.reading.add(sample, [(kind, f"{entry.name}: {text}") for kind, text in notes])

    def _find(self, entry: Entry, path: Path) -> Path | None:
        wanted = entry.name.replace("\\", "/").lower().split("/")
        candidates = self._by_stem.get(stem_key(wanted[-1])) or self._by_stem.get(stem_key(f"{wanted[-1]}."), [])
        if len(candidates) < 2:
            return candidates[0] if candidates else None

        def likeness(image: Path) -> tuple[int, bool, int]:
            parts = [part.lower() for part in image.parts]
            same_side = entry.split is not None and entry.split in map(side_named, parts[-4:-1])
            return shared_parts(parts[::-1], wanted[::-1]), same_side, shared_parts(image.parts, path.parts)

        best, second = sorted(candidates, key=likeness, reverse=True)[:2]
        if likeness(best) == likeness(second):
            raise LabelError(path, f"it could be {best} or {second}", Fault.SAME_NAME)
        return best
