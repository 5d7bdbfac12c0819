"""Choosing frames of a video to label, and saving them as images that know their source and time."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from core.errors import FileError, UserError
from core.images import save_image
from core.origin import Origin, read_origin
from core.picture import Pixels, resized
from core.progress import Progress, counted, unwatched
from footage.video import Frame, Video

FINGERPRINT_BYTES = 1 << 18
CANDIDATES = 1200  # frames compared, unless so many are wanted that there would be little choice
BACKGROUND_FRAMES = 9
COMPARED_WIDTH = 640  # an 8 px object in 1080p still shows
GRID = (48, 27)
LIGHTING = 2.0  # how much a change of light weighs, beside changes of content
COMMONPLACE = 10  # a place that always changes weighs this many times less
NOISE, FULL_CHANGE = 12, 48  # grey levels


@dataclass(frozen=True, slots=True)
class Choice:
    """Which frames to take. With nothing set, one a second."""

    at: Sequence[int] | None = None
    every: int | None = None
    seconds: float | None = None
    different: int | None = None

    def frames_of(self, video: Video, progress: Progress = unwatched) -> list[int]:
        if self.at is not None:
            for index in self.at:
                video.time_of(index)  # A frame that is not there is refused before any is written.
            return sorted(set(self.at))
        if self.every:
            return list(range(0, video.frame_count, self.every))
        if self.different:
            return most_different(video, self.different, progress)
        return by_interval(video, self.seconds or 1.0)


def by_interval(video: Video, seconds: float) -> list[int]:
    """The first frame of each stretch of `seconds`. By time, since recorders vary their rate and leave gaps."""
    if not 0 < seconds < math.inf:
        raise UserError("the interval must be a number of seconds above 0")
    times = np.array([video.time_of(index) for index in range(video.frame_count)])
    stretches = np.floor((times - times[0] + 1e-4) / max(seconds, 1e-4))
    return sorted(int(index) for index in np.unique(stretches, return_index=True)[1])


def most_different(
    video: Video, count: int, progress: Progress = unwatched, among: Sequence[int] | None = None
) -> list[int]:
    """`count` frames, in order, each as unlike the others as can be. A small mover counts as a difference.

    `among` lists the only frames to consider, in order. Otherwise they are spread over the whole video.
    """
    if among is None:
        among = _candidates(video, count)
    if count >= len(among):
        return list(among)
    size = (COMPARED_WIDTH, COMPARED_WIDTH * GRID[1] // GRID[0])
    spread = np.unique(np.linspace(0, len(among) - 1, BACKGROUND_FRAMES).astype(int)).tolist()
    views = np.sort([resized(video.frame(among[place]).grey, size) for place in spread], axis=0)
    background = views[len(views) // 2]
    signatures = [
        _signature(resized(video.frame(index).grey, size), background) for index in counted(among, len(among), progress)
    ]
    # Damage would be the most different thing of all. Decoding has by now found any that the index did not know.
    times = [video.time_of(index) for index in among]
    sound = [place for place, time in enumerate(times) if not any(start <= time < end for start, end in video.damage)]
    usable = sound if len(sound) >= count else range(len(among))
    return sorted(among[usable[place]] for place in _farthest_apart(_by_rarity(np.array(signatures)[usable]), count))


def _candidates(video: Video, count: int) -> Sequence[int]:
    """Evenly spread. In a long recording they are key frames, which need no others decoded."""
    wanted = max(CANDIDATES, 3 * count)
    spread = range(0, video.frame_count, max(1, video.frame_count // wanted))
    keys = sorted({video.key_before(index) for index in spread})
    return keys if len(keys) >= wanted * 2 // 3 else spread


def _signature(view: Pixels, background: Pixels) -> NDArray[np.float32]:
    """Where the view is lighter or darker than usual, and its lighting. The root lets a few pixels count."""
    gain = float(np.median((background[::8, ::8] + 1.0) / (view[::8, ::8] + 1.0)))
    view = np.asarray(cv2.convertScaleAbs(view, alpha=gain), np.uint8)
    grids = []
    for change in (cv2.subtract(view, background), cv2.subtract(background, view)):
        strength = (change.clip(NOISE, FULL_CHANGE) - NOISE).astype(np.float32) / (FULL_CHANGE - NOISE)
        grids.append(cv2.resize(strength, GRID, interpolation=cv2.INTER_AREA))
    return np.append(np.sqrt(grids), LIGHTING * math.log(gain)).astype(np.float32)


def _by_rarity(signatures: NDArray[np.float32]) -> NDArray[np.float32]:
    """A tree or a clock changes in most frames, and so tells them apart less than a visitor does."""
    how_often = (signatures[:, :-1] > 0).mean(axis=0)
    signatures[:, :-1] /= 1 + COMMONPLACE * how_often
    return signatures


def _farthest_apart(signatures: NDArray[np.float32], count: int) -> list[int]:
    """Start with the busiest, then keep taking the one furthest from all taken. Time breaks ties."""
    lengths = np.einsum("ij,ij->i", signatures, signatures).astype(np.float64)
    times = np.linspace(0, 1, len(signatures))
    nearest = np.full(len(signatures), np.inf)
    taken = [int(lengths.argmax())]
    while len(taken) < min(count, len(signatures)):
        last = taken[-1]
        unlike = np.maximum(lengths + lengths[last] - 2 * (signatures @ signatures[last]), 0)
        nearest = np.minimum(nearest, unlike + 0.05 * np.abs(times - times[last]))
        nearest[last] = -1
        taken.append(int(nearest.argmax()))
    return taken


def save_frames(video: Video, indices: Sequence[int], folder: Path) -> Iterator[Path]:
    """Write each as `<video stem>_<frame, six digits>.jpg` and yield its path. No file is ever replaced."""
    if folder.exists() and not folder.is_dir():
        raise FileError(folder, "this is a file, not a folder")
    folder.mkdir(parents=True, exist_ok=True)
    clip = _fingerprint(video.path)
    for index in indices:
        path = _place_for(folder, video.path.stem, clip, index)
        if not path.exists():
            _write(path, video.frame(index), video.path.name, clip)
        yield path


def _write(path: Path, frame: Frame, source: str, clip: str) -> None:
    save_image(path, frame.rgb, Origin(source, clip, frame.index, round(frame.time, 6)).as_comment())


def _place_for(folder: Path, stem: str, clip: str, index: int) -> Path:
    """Recorders reuse names such as ch01.mp4. The second video's frames get its fingerprint in their names."""
    stem = stem.lstrip(".") or "video"  # hidden files are not part of a dataset
    for name in (stem, f"{stem}-{clip[:6]}"):
        path = folder / f"{name}_{index:06d}.jpg"
        origin = read_origin(path)
        if not path.exists() or (origin and (origin.clip, origin.frame) == (clip, index)):
            return path
    raise FileError(path, "another picture already has this name")


def _fingerprint(path: Path) -> str:
    length = path.stat().st_size
    with path.open("rb") as file:
        start = file.read(FINGERPRINT_BYTES)
        file.seek(length // 2)
        middle = file.read(FINGERPRINT_BYTES)
    return hashlib.sha256(b"%d" % length + start + middle).hexdigest()[:16]
