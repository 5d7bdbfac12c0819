"""Finds a dataset's class list: data.yaml, classes.txt or a Darknet .names file."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from converters.fitting import LabelError
from converters.layout import Layout
from core.atomic import write_text
from core.classes import ClassList, read_class_names, tidy_name
from core.dataset import Fault
from core.errors import FileError
from core.text import read_text

MAX_CLASSES = 100_000
_LISTS = ("classes.txt", "predefined_classes.txt", "_classes.txt", "labels.txt")


def read_yaml(path: Path) -> dict[str, Any]:
    """Every value stays text, so that classes named `no` or `007` keep their names."""
    import yaml

    try:
        content = yaml.load(read_text(path), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise LabelError(path, f"not valid YAML ({' '.join(str(error).split()):.160})") from error
    return {str(key).lower(): value for key, value in content.items()} if isinstance(content, dict) else {}


def _description_files(layout: Layout) -> list[Path]:
    """Class lists and YAML files in the dataset, or just above a part of one such as images/train."""
    found = _descriptions(layout.files)
    if not found and layout.suffix == ".txt":
        for parent in layout.root.parents[:2]:
            if found := _descriptions({parent: [path.name for path in parent.glob("*")]}):
                break
    return found


class DatasetClasses(ClassList):
    """Saves to every list that the dataset has, so that they go on agreeing."""

    def __init__(self, names: list[str], on_disk: dict[Path, list[str]], faults: list[FileError]) -> None:
        super().__init__(names)
        self.path = next(iter(on_disk))
        self.faults = faults  # Doubts about its lists that need not stop the dataset from opening.
        self._on_disk = on_disk
        self._settled = list(names)  # Label files may hold these ids already.

    @property
    def stored(self) -> list[str]:
        return max(self._on_disk.values(), key=len)

    def grown_lists(self) -> dict[Path, list[str]]:
        """The lists to which someone else has only added names, as another window does."""
        present = {path: names_in(path) for path in self._on_disk if path.is_file()}
        grown = {
            path: names
            for path, names in present.items()
            if names != self._on_disk[path] and names[: len(self._settled)] == self._settled
        }
        longest = max(grown.values(), key=len, default=[])
        return {path: names for path, names in grown.items() if names == longest[: len(names)]}

    def take_up(self, grown: dict[Path, list[str]]) -> None:
        """Their new names keep their ids. Those added here, which no file uses yet, go after them."""
        count = len(self._settled)
        self._settled = max(grown.values(), key=len, default=self._settled)
        theirs = self._settled[count:]
        self._names[count:] = theirs + [name for name in self._names[count:] if name not in theirs]
        self._on_disk |= grown

    def save(self) -> None:
        names = list(self.names)
        stale = [path for path, saved in self._on_disk.items() if saved != names]
        for path in stale:
            if path.is_file() and names_in(path) not in (self._on_disk[path], names):
                raise FileError(path, "the class list was changed by someone else; open the folder again")
        for path in stale:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_text(path, _yaml_with(path, names) if is_yaml(path.name) else "".join(f"{name}\n" for name in names))
            self._on_disk[path] = self._settled = names


def find_classes(layout: Layout, class_file: Path | None = None) -> DatasetClasses:
    """The dataset's own class list, then any further names from `class_file`.

    YOLO labels hold only ids, so there two lists that disagree are an error.
    """
    lists, faults = {}, []
    for path in _description_files(layout):
        try:
            if names := names_in(path):
                lists[path] = names
        except FileError as error:
            faults.append(error)
    given = names_in(class_file) if class_file else []
    if given in lists.values():  # The user has said which of several lists is meant.
        lists = {path: names for path, names in lists.items() if names[: len(given)] == given[: len(names)]}
    longest = max(lists, key=lambda path: (len(lists[path]), path.suffix == ".txt"), default=None)
    names = lists[longest] if longest else []
    agreeing = {path: others for path, others in lists.items() if others == names[: len(others)]}
    if layout.suffix == ".txt":
        if faults and not (lists or class_file):
            raise LabelError(faults[0].path, faults[0].cause, Fault.CLASSES)
        for path in sorted(lists.keys() - agreeing.keys()):
            index = next(index for index, name in enumerate(lists[path]) if name != names[index])
            both = f"class {index} is “{lists[path][index]}” here, but “{names[index]}” in {longest}"
            raise LabelError(
                path,
                f"the class lists disagree: {both}. Remove one, or give the right one with --classes",
                Fault.CLASSES,
            )
        faults += _doubts(longest, names) if longest else []
    extra = [name for name in given if name not in names]
    return DatasetClasses(names + extra, agreeing or {_new_list(layout): []}, faults)


def _doubts(path: Path, names: list[str]) -> Iterator[FileError]:
    if not is_yaml(path.name) and len(read_text(path).strip().splitlines()) > len(names):
        yield FileError(path, "blank lines between class names take no id here, though labelImg gives them one")
    for name, count in Counter(names).items():
        if count > 1:
            yield FileError(path, f"class “{name}” has {count} ids, which become one; later ids move up in an export")


def _yaml_with(path: Path, names: list[str]) -> str:
    """The file's text with only `names` and `nc` changed."""
    import yaml

    text = read_text(path)
    values = {"names": json.dumps(names, ensure_ascii=False), "nc": str(len(names))}
    tree = yaml.compose(text, yaml.BaseLoader)
    for key, value in reversed(tree.value if tree else []):
        if key.value.lower() in values:
            last = value if isinstance(value, yaml.ScalarNode) or value.flow_style else value.value[-1]
            end = (last[1] if isinstance(last, tuple) else last).end_mark.index
            text = f"{text[: key.end_mark.index]}: {values[key.value.lower()]}{text[end:]}"
    return text


def _new_list(layout: Layout) -> Path:
    """Beside the labels, as labelImg has it, unless they fill several folders."""
    folders = set(layout.label_folders.values())
    beside = len(folders) == 1 and layout.suffix == ".txt"
    return (folders.pop() if beside else layout.save_folder or layout.root) / "classes.txt"


def _descriptions(files: dict[Path, list[str]]) -> list[Path]:
    return [
        folder / name
        for folder, names in files.items()
        for name in sorted(
            name for name in names if name.lower().endswith((".names", ".labels", ".yaml", ".yml", *_LISTS))
        )
        if not name.lower().endswith(".txt") or name.lower() in _LISTS
    ]


def is_yaml(name: str) -> bool:
    return name.lower().endswith((".yaml", ".yml"))


def names_in(path: Path) -> list[str]:
    """The classes of a data.yaml, or of a list with one name a line."""
    if not is_yaml(path.name):
        return read_class_names(path)
    names = read_yaml(path).get("names") or []
    if isinstance(names, str):  # The name of a class file, which is found anyway.
        return []
    if isinstance(names, dict):
        if not all(key.isdecimal() and int(key) < MAX_CLASSES for key in names):
            raise LabelError(path, f"class ids under `names` must be whole numbers below {MAX_CLASSES}", Fault.CLASSES)
        by_id = {int(key): name for key, name in names.items()}
        names = [by_id.get(index, f"class{index}") for index in range(max(by_id) + 1)]
    if not all(isinstance(name, str) and name.strip() for name in names):
        raise LabelError(path, "every class under `names` must be a name", Fault.CLASSES)
    return [tidy_name(name) for name in names]
