"""Finding the recordings in a recorder's export, and what can be learnt of each without decoding it."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

import av
from av.container import InputContainer

from core.boxes import Size
from core.errors import FileError
from core.folders import data_folder
from core.walking import natural_key, walk
from footage.cameras import Camera
from footage.clock import Clock
from footage.container import BARE_FORMATS, open_container, read_packets, video_stream
from footage.index import ASSUMED_FPS, load_index
from footage.names import camera_name, printable, time_in_name
from footage.suffixes import VIDEO_SUFFIXES
from footage.video import Video

FINGERPRINT_BYTES = 1 << 18
EARLIEST_YEAR = 1996  # An unset clock writes 1904 or 1970.
SYSTEM_FOLDERS = ("System Volume Information", "lost+found")  # Every drive has one, which users may not list.


@dataclass(frozen=True)
class Recording:
    """One file on its camera's timeline. Times inside it are seconds from `start`."""

    id: int
    path: Path
    camera: Camera
    start: float  # POSIX seconds, with the user's correction
    clock: Clock
    duration: float
    size: Size
    scanned: float  # Everything before this time has been examined.
    problem: str | None  # why it could not be read, or not to its end
    warnings: tuple[str, ...]
    model: str  # the name of the model that scanned it, and
    model_sha256: str
    smallest: int  # the height in pixels of the smallest thing looked for

    @property
    def end(self) -> float:
        return self.start + self.duration

    @property
    def name(self) -> str:
        return printable(self.path.name)

    @property
    def guessed(self) -> bool:
        return self.clock is Clock.GUESS

    def local(self, seconds: float = 0) -> datetime:
        return self.camera.local(self.start + seconds)

    def open(self) -> Video:
        return self.camera.open(self.path)


@dataclass(frozen=True)
class Probe:
    duration: float  # an estimate, until the file is indexed
    size: Size
    stated: datetime | None
    clock: Clock
    problem: str | None = None

    @staticmethod
    def unreadable(path: Path, problem: str) -> "Probe":
        return Probe(0, (0, 0), *_time_by_name(path), problem)


def find_footage(footage: Sequence[Path]) -> dict[Path, str]:
    """Each video among these files and folders, with the name of its camera."""
    places = [path.resolve() for path in footage]
    files: list[Path] = []
    for given, place in zip(footage, places, strict=True):
        if not place.exists():
            raise FileError(given, "no such file or folder")
        files += _videos_in(place) if place.is_dir() else [place]
    if not files:
        raise FileError(footage[0], "there is no video in this folder")
    roots: dict[str, Path] = {}
    for place in places:
        folder = place if place.is_dir() else place.parent
        roots[place.anchor] = Path(os.path.commonpath([folder, roots.get(place.anchor, folder)]))
    return {path: camera_name(path, roots[path.anchor]) for path in sorted(files, key=lambda p: natural_key(str(p)))}


def _videos_in(root: Path) -> list[Path]:
    """A folder that cannot be listed is among them, so that it is reported as a recording that cannot be read."""
    found: list[Path] = []
    bundles: set[Path] = set()  # Evidence saved among the footage is not more footage.

    def note(error: OSError) -> None:
        if (folder := Path(error.filename)) == root:
            raise FileError(root, f"cannot be read ({error.strerror})")
        if folder.name not in SYSTEM_FOLDERS:
            found.append(folder)

    for folder, names in walk(root, note):
        if folder != root and {"manifest.json", "report.html"} <= set(names):
            bundles.add(folder)
        elif folder.parent not in bundles:
            found += [folder / name for name in names if Path(name).suffix.lower() in VIDEO_SUFFIXES]
    return found


def default_scan_folder(footage: Sequence[Path]) -> Path:
    """Where the window keeps the scan of these files and folders. Footage itself is never written to."""
    places = sorted(path.resolve() for path in footage)
    digest = hashlib.sha256(b"\0".join(map(os.fsencode, places))).hexdigest()
    return data_folder() / "scans" / f"{places[0].stem[:40]}-{digest[:12]}"


def fingerprint(path: Path, size: int = FINGERPRINT_BYTES) -> str:
    """Of a file's beginning, so that it is known again after it has been moved or has grown."""
    with path.open("rb") as file:
        return hashlib.sha256(file.read(min(size, FINGERPRINT_BYTES))).hexdigest()


def probe(path: Path) -> Probe:
    """A time in the name wins over metadata, which often holds the time of the export."""
    stated, clock = _time_by_name(path)
    try:
        with open_container(path) as container:
            codec = video_stream(container).codec_context
            size = (codec.width, codec.height)
            bare = container.format.name in BARE_FORMATS
            duration = _bare_duration(container, path) if bare else (container.duration or 0) / av.time_base
            if clock is Clock.GUESS and (recorded := _time_in_metadata(container)):
                stated, clock = recorded, Clock.METADATA
        return Probe(duration if 0 < duration < 86400 else load_index(path).duration, size, stated, clock)
    except FileError as error:
        return Probe.unreadable(path, error.cause)


def _bare_duration(container: InputContainer, path: Path) -> float:
    """From the size of the first packets, as counting them all would mean reading the whole export at once."""
    sizes = [packet.size for packet in islice(read_packets(container), 500)]
    rate = video_stream(container).codec_context.framerate or ASSUMED_FPS
    return float(path.stat().st_size * len(sizes) / max(1, sum(sizes)) / rate)


def _time_by_name(path: Path) -> tuple[datetime | None, Clock]:
    named = time_in_name(path)
    return (named.moment, Clock.GUESS if named.unsure else Clock.NAME) if named else (None, Clock.GUESS)


def _time_in_metadata(container: InputContainer) -> datetime | None:
    stream, found = video_stream(container), []
    if container.format.name == "dhav" and stream.start_time:  # Each frame carries the recorder's own clock.
        found.append(datetime.fromtimestamp(stream.start_time / 1000, UTC).replace(tzinfo=None))
    tags = {key.lower(): value for key, value in (stream.metadata | container.metadata).items()}
    for key in ("com.apple.quicktime.creationdate", "creation_time", "date"):
        with suppress(ValueError):
            if len(tags.get(key, "")) > len("2000-01-01"):
                found.append(datetime.fromisoformat(tags[key]))
    return next((moment for moment in found if EARLIEST_YEAR <= moment.year < 2200), None)
