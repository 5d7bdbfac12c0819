"""Which images are frames of one clip, and in what order: from their recorded origin, their names and their looks."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from converters.fingerprints import Fingerprint
from converters.layout import place_of, stem_key
from converters.likeness import CONTINUOUS, Likeness, Pair, components
from converters.sides import side_named
from core.dataset import Sample

GAP_FRAMES = 50  # Two seconds of ordinary video.
_ADJACENT = 4  # Frames this near each other show the same moment.
_GAP_SHARES = 0.01, 0.04  # The least and the most of a clip that one gap takes.
_NAMELESS = 8  # So many look-alikes are taken for a clip, whatever their names.
_ONE_CAMERA = 0.95  # Photographs of a clear sky look alike too, but less than this.
_ROBOFLOW = re.compile(r"(_(jpe?g|png|bmp|webp))?\.rf\.\w+$")
_VISDRONE = re.compile(r"(\d{7})_(\d{5})_d_(\d{7})")
_TIMESTAMP = re.compile(
    r"(.*(?:19|20)\d\d[-_.]?\d\d[-_.]?\d\d)[-_t ]?(\d\d)[-_:.]?(\d\d)[-_:.]?(\d\d)(?:[-_.]\d{3})?z?"
)
_NUMBERED = re.compile(r"(.*?)(\d{1,18})(\D*)")
_HASH = re.compile(r"[0-9a-f-]{16,}")
_VIDEO_WORD = re.compile(r"(?<![a-z])(frames?|clips?|video|vid|mp4|avi|mov|mkv|seq|sequence)(?![a-z])")
_ANONYMOUS = re.compile(r"[\W_]*(img|image|dsc[nf]?|photo|pic|picture|frame|f|out|output|(19|20)\d\d)?[\W_]*")


@dataclass(frozen=True)
class Clip:
    members: list[int]  # Indices of samples, in order of time.
    frames: list[int]
    certain: bool  # False if only the names suggest it: cat_01 and cat_02 may just as well be photographs.
    numbered: bool = True  # False if the order is a guess from the pictures.

    @property
    def _step(self) -> float:
        return float(np.median([after - before for before, after in pairwise(self.frames) if after > before] or [1]))

    @cached_property
    def gap(self) -> int:
        """How many images must lie between two sides."""
        count = len(self.members)
        wanted = GAP_FRAMES / self._step * count / len(set(self.frames))
        least, most = (share * count for share in _GAP_SHARES)
        return math.ceil(min(max(wanted, least), max(most, min(count // 10, _ADJACENT), 1)))

    def close_across(self, sides: NDArray[np.intp]) -> Iterator[Pair]:
        """Each frame that lies right beside one of a lower side, with that one."""
        members, frames = np.array(self.members), np.array(self.frames)
        reach = max(1.5 * self._step, min(self.gap * self._step, _ADJACENT))
        for side in (1, 2):
            lower = np.flatnonzero((sides[members] >= 0) & (sides[members] < side))
            for place in np.flatnonzero(sides[members] == side) if len(lower) else ():
                after = int(np.searchsorted(lower, place))
                nearest = min(lower[max(after - 1, 0) : after + 1], key=lambda at: abs(frames[at] - frames[place]))
                if abs(frames[nearest] - frames[place]) <= reach:
                    yield int(members[place]), int(members[nearest])


@dataclass(frozen=True)
class _Series:
    name: str
    video: bool  # Known to be video, without a look at the pictures.
    named: bool  # More than a bare counter.


def find_clips(
    samples: Sequence[Sample], prints: Sequence[Fingerprint], likeness: Likeness
) -> tuple[list[Clip], list[Pair]]:
    """The clips, and pairs from outside any clip that must stay together all the same."""
    series: dict[_Series, list[tuple[int, int]]] = defaultdict(list)
    origins = {}
    for index, (sample, fingerprint) in enumerate(zip(samples, prints, strict=True)):
        key, frame = _read_name(sample.image)
        if origin := fingerprint.origin:
            origins[key] = _Series(origin.clip, True, True)
            key, frame = origins[key], origin.frame
        series[key].append((frame, index))
    for key in origins.keys() & series.keys():  # Frames that were saved again have lost their origin, not their name.
        series[origins[key]] += series.pop(key)

    clips: list[Clip] = []
    links: list[Pair] = []
    for key, numbered in series.items():
        if len(numbered) < 2:
            continue
        frames, members = (np.array(column) for column in zip(*sorted(numbered), strict=True))
        continuous = likeness.correlations(members[:-1], members[1:]) >= CONTINUOUS
        versions = (frames[:-1] == frames[1:]) & bool(_ROBOFLOW.search(samples[members[0]].image.stem))
        certain = key.video or bool(np.mean(continuous[~versions]) >= 0.5 if not versions.all() else False)
        if certain or key.named:
            clips.append(Clip(members.tolist(), frames.tolist(), certain))
        together = versions if certain else versions | (continuous & (np.diff(frames) <= 1))
        links += zip(members[:-1][together].tolist(), members[1:][together].tolist(), strict=True)
    return clips + _nameless_clips(clips, len(samples), likeness), links


def _nameless_clips(known: list[Clip], count: int, likeness: Likeness) -> list[Clip]:
    """Views from one camera whose names tell nothing, put in order by their looks."""
    taken = {index for clip in known if clip.certain for index in clip.members}
    found = []
    for members in components(count, likeness.alike):
        free = np.array([index for index in members if index not in taken], np.intp)
        if len(free) >= _NAMELESS:
            order = likeness.in_likely_order(free)
            if np.median(likeness.correlations(order[:-1], order[1:])) >= _ONE_CAMERA:
                found.append(Clip(order.tolist(), list(range(len(order))), certain=True, numbered=False))
    return found


def _read_name(image: Path) -> tuple[_Series, int]:
    """The series that a file name belongs to, and its number in it."""
    stem = _ROBOFLOW.sub("", stem_key(image.name))
    if match := _VISDRONE.fullmatch(stem):
        return _Series(match[1], True, True), int(match[2]) * 10**7 + int(match[3])
    if match := _TIMESTAMP.fullmatch(stem):
        return _Series(match[1], False, False), int(match[2]) * 3600 + int(match[3]) * 60 + int(match[4])
    match = _NUMBERED.fullmatch(stem)
    if not match or (_HASH.fullmatch(stem) and re.search("[a-f]", stem)):
        return _Series(stem, False, False), 0
    before, after = match[1], match[3]
    if not _ANONYMOUS.fullmatch(before):
        return _Series(f"{before}#{after}", bool(_VIDEO_WORD.search(before)), True), int(match[2])
    folder = _folder_name(image.parent)
    return _Series(f"{folder}/{before}#{after}", "frame" in before, True), int(match[2])


@cache
def _folder_name(folder: Path) -> str:
    return "/".join(part for part in place_of(folder) if not side_named(part))
