"""A small summary of each image, enough to tell copies and neighbouring frames. Cached, as it means decoding."""

import json
import os
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import astuple, dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image

from core.dataset import Dataset, Fault, Problem
from core.errors import FileError
from core.folders import cache_folder
from core.images import load_image
from core.origin import Origin, read_origin
from core.progress import Progress, unwatched
from core.text import read_bytes

SIDE = 32
_CACHE = "fingerprints-1.sqlite"
_BATCH = 64


@dataclass(frozen=True, slots=True)
class Fingerprint:
    checksum: str  # of the file's bytes
    thumbnail: bytes  # SIDE × SIDE, grey
    origin: Origin | None


def fingerprinted(
    dataset: Dataset, progress: Progress = unwatched, thumbnails: bool = True
) -> tuple[Dataset, list[Fingerprint]]:
    """The dataset without the images that do not decode, which become problems, and a fingerprint for each sample."""
    results = _fingerprints([sample.image for sample in dataset.samples], progress)
    samples, prints, problems = [], [], list(dataset.problems)
    for sample, result in zip(dataset.samples, results, strict=True):
        if isinstance(result, FileError):
            problems.append(Problem(Fault.BROKEN, result.path, result.cause, sample.image, error=True))
        else:
            samples.append(sample)
            prints.append(result if thumbnails else replace(result, thumbnail=b""))
    return replace(dataset, samples=tuple(samples), problems=tuple(problems)), prints


def _fingerprints(images: Sequence[Path], progress: Progress) -> Iterator[Fingerprint | FileError]:
    with closing(_Cache()) as cache, ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        for start in range(0, len(images), _BATCH):
            progress(start, len(images))
            stamps = {image: _stamp(image) for image in images[start : start + _BATCH]}
            known = {image: found for image, stamp in stamps.items() if (found := cache.get(image, stamp))}
            missing = [image for image in stamps if image not in known]
            fresh = dict(zip(missing, pool.map(_fingerprint, missing), strict=True))
            cache.put([(image, stamps[image], made) for image, made in fresh.items() if isinstance(made, Fingerprint)])
            yield from (known.get(image) or fresh[image] for image in images[start : start + _BATCH])


def _stamp(image: Path) -> str:
    try:
        status = image.stat()
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _fingerprint(image: Path) -> Fingerprint | FileError:
    try:
        content = read_bytes(image)
        small = Image.fromarray(load_image(image, at_least=(SIDE * 2, SIDE * 2))).convert("L")
    except FileError as error:
        return error
    thumbnail = np.asarray(small.resize((SIDE, SIDE), Image.Resampling.BILINEAR)).tobytes()
    return Fingerprint(f"{len(content):x}-{zlib.crc32(content):08x}", thumbnail, read_origin(image))


class _Cache:
    """A cache that is locked, damaged or on a full disk only makes the work slower."""

    def __init__(self) -> None:
        self._database = sqlite3.connect(":memory:")
        with suppress(sqlite3.Error, OSError):
            self._database = sqlite3.connect(cache_folder() / _CACHE, timeout=1)
            self._database.execute("PRAGMA synchronous = OFF")
            self._database.execute("CREATE TABLE IF NOT EXISTS prints (path PRIMARY KEY, stamp, sum, pixels, origin)")

    def get(self, image: Path, stamp: str) -> Fingerprint | None:
        with suppress(sqlite3.Error):
            query = "SELECT sum, pixels, origin FROM prints WHERE path = ? AND stamp = ?"
            for checksum, thumbnail, origin in self._database.execute(query, (bytes(image), stamp)).fetchall():
                return Fingerprint(checksum, thumbnail, origin and Origin(*json.loads(origin)))
        return None

    def put(self, made: list[tuple[Path, str, Fingerprint]]) -> None:
        rows = [
            (bytes(image), stamp, item.checksum, item.thumbnail, item.origin and json.dumps(astuple(item.origin)))
            for image, stamp, item in made
        ]
        with suppress(sqlite3.Error), self._database:
            self._database.executemany("INSERT OR REPLACE INTO prints VALUES (?, ?, ?, ?, ?)", rows)

    def close(self) -> None:
        self._database.close()
