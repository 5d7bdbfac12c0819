"""Reads what torch.save wrote, and runs none of it.

A pickle names classes and functions for its reader to import and call. Here every name gives an inert record of what
it was asked to do, and tensors are then read from those records as plain numbers.
"""

import math
import pickle
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from core.boxes import Floats

LARGEST_ENTRY = 2**27  # Bytes, unpacked. YOLOv7-tiny's largest tensor has 5 MB.
MOST_MODULES = 10_000
STORAGES = {"HalfStorage": "<f2", "FloatStorage": "<f4", "DoubleStorage": "<f8", "BFloat16Storage": "<u2"}


class Record(dict[Any, Any]):
    """Stands in for any object. The items are those of a dictionary, and `state` holds the attributes."""

    arguments: tuple[Any, ...] = ()
    state: Any = None
    __hash__ = object.__hash__  # type: ignore[assignment]

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def append(self, item: Any) -> None:
        self[len(self)] = item

    @property
    def kind(self) -> str:
        return type(self).__name__

    def attribute(self, name: str, default: Any = None) -> Any:
        return self.state.get(name, default) if isinstance(self.state, dict) else default


class _InertUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        return type(name, (Record,), {"__module__": module})

    def persistent_load(self, pid: Any) -> Any:
        return pid


class Checkpoint(zipfile.ZipFile):
    """A damaged file can raise nearly any error, from any method."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._folder = self.namelist()[0].partition("/")[0]

    def content(self) -> Any:
        with self.open(self._entry("data.pkl")) as pickled:
            return _InertUnpickler(pickled).load()

    def array(self, tensor: Record) -> Floats:
        if tensor.kind.startswith("_rebuild_parameter"):
            tensor = tensor.arguments[0]
        (_, storage, key, *_), offset, shape, strides, *_ = tensor.arguments
        values = np.frombuffer(self.read(self._entry(f"data/{key}")), STORAGES[storage.__name__])
        if storage.__name__ == "BFloat16Storage":
            values = (values.astype(np.uint32) << 16).view(np.float32)
        if math.prod(shape) > len(values):
            raise ValueError("a tensor is larger than its storage")
        # Unlike as_strided, this constructor refuses a view that leaves its buffer.
        steps = [stride * values.itemsize for stride in strides]
        return np.ndarray(shape, values.dtype, values, offset * values.itemsize, steps).astype(np.float32)

    def _entry(self, name: str) -> zipfile.ZipInfo:
        entry = self.getinfo(f"{self._folder}/{name}")
        if entry.file_size > LARGEST_ENTRY:
            raise ValueError("an entry is too large")
        return entry


def modules(root: Record) -> Iterator[tuple[str, Record]]:
    """Like Module.named_modules, but each name ends with a dot."""
    waiting = [("", root)]
    for prefix, module in waiting:
        yield prefix, module
        waiting += [(f"{prefix}{name}.", child) for name, child in module.attribute("_modules", {}).items()]
        if len(waiting) > MOST_MODULES:
            raise ValueError("too many modules")


def tensors(root: Record) -> dict[str, Record]:
    """Like Module.state_dict."""
    return {
        prefix + name: tensor
        for prefix, module in modules(root)
        for group in ("_parameters", "_buffers")
        for name, tensor in module.attribute(group, {}).items()
        if tensor is not None
    }
