"""Which label file belongs to which image, decided from names alone so that a large folder opens at once."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import filterfalse
from pathlib import Path

from core.dataset import Sample
from core.errors import FileError
from core.images import is_image_name
from core.walking import natural_key, walk

Listing = dict[Path, list[str]]  # folder -> names of files in it
Stems = dict[Path, dict[str, str]]  # folder -> an image's stem -> the name of its label file

IMAGE_FOLDERS = ("images", "JPEGImages", "image", "imgs", "img")
LABEL_FOLDERS = ("Annotations", "annotations", "labels", "label", "xmls", "xml")
_ROLES = frozenset(name.lower() for name in IMAGE_FOLDERS + LABEL_FOLDERS)
_NOT_DATA = frozenset({"segmentationclass", "segmentationobject", "imagesets"})  # Masks share the images' names.
_NOT_LABELS = re.compile(
    r"(\w*classes|labels|labelmap|names|obj|readme.*|licen[cs]e|notes?|requirements|(train|val|valid|test|default)(val)?)"
    r"\.txt",
    re.IGNORECASE,
)


@dataclass
class Layout:
    """A dataset with a label file per image."""

    root: Path
    suffix: str  # .xml or .txt
    files: Listing  # Everything that was found, class lists and data.yaml too.
    save_folder: Path | None = None
    unreadable: list[OSError] = field(default_factory=list)  # folders that could not be listed
    other_format: Stems = field(default_factory=dict)  # label files with the other suffix
    images: list[Path] = field(default_factory=list)  # in natural order
    labels: dict[Path, Path] = field(default_factory=dict)  # image -> its label file, where there is one
    clashes: dict[Path, tuple[Path, ...]] = field(default_factory=dict)  # image -> all that would share its label file
    orphans: list[Path] = field(default_factory=list)  # label files with no image
    label_folders: dict[Path, Path] = field(default_factory=dict)  # image folder -> where new label files go

    def label_path(self, image: Path) -> Path:
        """The image's label file, or where it is to be made. Its folder may not exist yet."""
        return self.labels.get(image) or self.label_folders.get(image.parent, image.parent) / (image.stem + self.suffix)

    def in_other_format(self) -> dict[Path, Path]:
        """The images whose only label file has the other suffix, with that file."""
        others = {stem: folder / name for folder, names in self.other_format.items() for stem, name in names.items()}
        unlabelled = (image for image in self.images if image not in self.labels) if others else ()
        return {image: other for image in unlabelled if (other := others.get(stem_key(image.name)))}


def survey(
    path: Path,
    images: Path | None = None,
    save_folder: Path | None = None,
    earlier: Mapping[Path, Sample] | None = None,
) -> Layout:
    """Pair what is in the folder `path`. Either its images or its labels may be said to lie elsewhere.

    A path that an `earlier` sample has already is shared with it: a sample's two weigh as much as five boxes.
    """
    root = Path(os.path.normpath(path.absolute()))
    for folder in (root, images):
        if folder and not folder.is_dir():
            raise FileError(folder, "not a folder" if folder.exists() else "no such folder")
    unreadable: list[OSError] = []

    def listed(folder: Path | None) -> Listing:
        return dict(walk(folder.absolute(), unreadable.append)) if folder and folder.is_dir() else {}

    files = listed(root)
    pictures = image_listing(listed(images) if images else files)
    if not pictures and not images:
        pictures = image_listing(listed(_beside(root, IMAGE_FOLDERS, any_sibling=True)))
    save_folder = save_folder and save_folder.absolute()
    label_files = listed(save_folder) if save_folder else files | listed(_beside(root, LABEL_FOLDERS))
    suffix, labels, other_format = _by_format(label_files, pictures)
    layout = Layout(root, suffix, files | label_files, save_folder, unreadable, other_format)
    _Pairing(layout, pictures, labels, earlier or {}).run()
    return layout


def image_listing(files: Listing) -> Listing:
    found = {
        folder: sorted(filter(is_image_name, names), key=natural_key)
        for folder, names in files.items()
        if folder.name.lower() not in _NOT_DATA
    }
    return {folder: names for folder, names in found.items() if names}


def stem_key(name: str) -> str:
    """The name less its last suffix. Windows and macOS ignore letter case and the way accents are composed."""
    stem = name.rpartition(".")[0].lower()
    return stem if stem.isascii() else unicodedata.normalize("NFC", stem)


def shared_parts(first: Iterable[str], second: Iterable[str]) -> int:
    """How many parts two paths begin with in common."""
    same = [one == other for one, other in zip(first, second, strict=False)]
    return [*same, False].index(False)


def _beside(root: Path, names: Iterable[str], any_sibling: bool = False) -> Path | None:
    """The other half of a dataset that was opened at, say, images/train or Annotations."""
    for depth, folder in enumerate([root, *root.parents][:2]):
        if folder.name.lower() in _ROLES or (any_sibling and depth == 0):
            for name in names:
                other = folder.parent / name / root.relative_to(folder)
                if other.is_dir() and not other.samefile(root):
                    return other
    return None


def _by_format(files: Listing, pictures: Listing) -> tuple[str, Stems, Stems]:
    """The suffix of the dataset's label files, those files, and the ones with the other suffix."""
    stems = {stem_key(name) for names in pictures.values() for name in names}
    xml, text = (_label_listing(files, suffix, stems) for suffix in (".xml", ".txt"))
    return (".txt", text, xml) if _is_yolo(xml, text, stems, files) else (".xml", xml, text)


def _label_listing(files: Listing, suffix: str, stems: set[str]) -> Stems:
    """Some tools name the labels of frame.jpg frame.jpg.xml."""

    def key(name: str) -> str:
        stem = stem_key(name)
        return stem_key(stem) if stem not in stems and is_image_name(stem) else stem

    found = {
        folder: {key(name): name for name in sorted(names, key=len, reverse=True) if name[-4:].lower() == suffix}
        for folder, names in files.items()
        if "imagesets" not in (folder.name.lower(), folder.parent.name.lower())
    }
    return {folder: names for folder, names in found.items() if names}


def _is_yolo(xml: Stems, text: Stems, stems: set[str], files: Listing) -> bool:
    """XML is preferred, as in labelImg, unless text files match more of the images."""
    in_xml, in_text = (sum(len(stems & names.keys()) for names in listing.values()) for listing in (xml, text))
    if in_xml or in_text or xml:
        return in_text > in_xml
    if any(name.lower() == "data.yaml" for names in files.values() for name in names):
        return True
    return not stems and any(not _NOT_LABELS.fullmatch(name) for names in text.values() for name in names.values())


def place_of(folder: Path) -> tuple[str, ...]:
    """The same for images/train and labels/train."""
    return tuple(part for part in map(str.lower, folder.parts) if part not in _ROLES)


class _Pairing:
    def __init__(self, layout: Layout, pictures: Listing, labels: Stems, earlier: Mapping[Path, Sample]) -> None:
        self.layout = layout
        self.earlier = earlier
        self.pictures = pictures
        self.save_folder = layout.save_folder
        self.stems = labels
        self.by_place: dict[tuple[str, ...], list[Path]] = defaultdict(list)
        for folder in labels:
            self.by_place[place_of(folder)].append(folder)
        self.used: dict[Path, set[str]] = defaultdict(set)
        self.claims: dict[Path, dict[str, Path]] = defaultdict(dict)  # label folder -> stem -> its first image
        self.rivals: dict[Path, list[Path]] = defaultdict(list)  # that image -> the others that want its label file

    def run(self) -> None:
        counterparts = {folder: self._counterparts(folder) for folder in self.pictures}
        taken = {folder for folders in counterparts.values() for folder in folders}
        # A folder of labels that mirrors no folder of images, such as labelImg's save folder, may serve any of them.
        loose: dict[str, list[Path]] = defaultdict(list)
        for folder, stems in self.stems.items():
            if folder == self.save_folder or folder not in taken:
                for stem in stems:
                    loose[stem].append(folder)
        for folder, names in self.pictures.items():
            self._pair_folder(folder, names, counterparts[folder], loose)
        for first, others in self.rivals.items():
            self.layout.clashes.update(dict.fromkeys((first, *others), (first, *others)))
        for folder in self.stems:
            found = (name for name in self.layout.files[folder] if name[-4:].lower() == self.layout.suffix)
            unused = sorted(filterfalse(self.used[folder].__contains__, found), key=natural_key)
            self.layout.orphans += [folder / name for name in unused if not _NOT_LABELS.fullmatch(name)]

    def _counterparts(self, folder: Path) -> list[Path]:
        if self.save_folder:
            mirror = self._mirror(folder)
            return [mirror] if mirror in self.stems else []
        return sorted(self.by_place.get(place_of(folder), []), key=lambda other: other != folder)

    def _pair_folder(
        self, folder: Path, names: list[str], counterparts: list[Path], loose: dict[str, list[Path]]
    ) -> None:
        near = [(other, self.stems[other]) for other in counterparts]
        homes: Counter[Path] = Counter()
        for name in names:
            image, stem = folder / name, stem_key(name)
            if known := self.earlier.get(image):
                image = known.image
            self.layout.images.append(image)
            home = next((other for other, stems in near if stem in stems), None)
            if home is None and stem in loose:
                home = self._likeliest(loose[stem], folder)
            if home is not None:
                label = self.stems[home][stem]
                path = home / label
                self.layout.labels[image] = known.label_file if known and known.label_file == path else path
                self.used[home].add(label)
                homes[home] += 1
            if (first := self.claims[home or folder].setdefault(stem, image)) is not image:
                self.rivals[first].append(image)
        usual = homes.most_common(1)[0][0] if homes else None
        self.layout.label_folders[folder] = self._new_home(folder, usual)

    @staticmethod
    def _likeliest(candidates: list[Path], folder: Path) -> Path:
        parts = set(place_of(folder))
        return min(candidates, key=lambda other: len(parts.symmetric_difference(place_of(other))))

    def _mirror(self, folder: Path) -> Path:
        assert self.save_folder
        inside = folder.relative_to(self.layout.root).parts if folder.is_relative_to(self.layout.root) else ()
        return self.save_folder.joinpath(*(part for part in inside if part.lower() not in _ROLES))

    def _new_home(self, folder: Path, usual: Path | None) -> Path:
        """Where this folder's labels are already, if no other folder's images could claim the same names there."""
        if self.save_folder:
            return self._mirror(folder)
        if usual and (len(self.pictures) == 1 or place_of(usual) == place_of(folder)):
            return usual
        for images in [folder, *folder.parents][:2]:
            if images.name.lower() in _ROLES:
                for name in LABEL_FOLDERS:
                    if (images.parent / name).is_dir():
                        return images.parent / name / folder.relative_to(images)
        return folder
