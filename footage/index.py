"""The frame index: which frames a file holds, when each is shown, and where decoding can begin.

It is made by reading the packets, not decoding them. Only stretches that look wrong are decoded, to learn
which of their packets give a picture. Frame numbers come from the index alone, so no order of access changes them.
"""

import hashlib
from array import array
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, fields
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from core.atomic import replacing
from core.errors import FileError, require_file
from core.folders import cache_folder
from footage.bitstream import Bitstream
from footage.container import (
    BARE_FORMATS,
    UNKNOWN,
    Integers,
    PacketReader,
    PacketTable,
    open_container,
    read_packets,
    video_stream,
)
from footage.decoder import Decoder

FORMAT_VERSION = 1
MOST_PIXELS = 8192 * 8192
CACHE_FROM_BYTES = 4 << 20
MOST_CACHED = 2000
ASSUMED_FPS = 25.0
TRIAL_PACKETS = 4
LONGEST_GAP = 7 * 86400  # seconds; a longer jump is a broken timestamp

Seconds = NDArray[np.float64]
Flags = NDArray[np.bool_]
ReportShare = Callable[[float], None]


@dataclass(frozen=True, eq=False)
class FrameIndex(PacketTable):
    width: int  # of the first frame, as stored
    height: int
    turns: int
    pixel_aspect: float
    times: Seconds  # of each frame, from the first
    duration: float
    key_packets: Integers  # where decoding can begin, and
    key_frames: Integers  # the frame that it gives first
    damage: Seconds  # rows of start, end
    truncated: bool
    rate_assumed: bool


def load_index(path: Path, progress: ReportShare | None = None) -> FrameIndex:
    """Large files are indexed once, and again when they change."""
    require_file(path)
    status = path.stat()
    if status.st_size < CACHE_FROM_BYTES:
        return _build(path, progress)
    identity = (FORMAT_VERSION, av.__version__, str(path.resolve()), status.st_size, status.st_mtime_ns)
    name = f"{hashlib.sha256(ascii(identity).encode()).hexdigest()[:32]}.npz"
    with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile), np.load(_cache() / name) as saved:
        values = {field.name: saved[field.name] for field in fields(FrameIndex)}
        return FrameIndex(**{key: value if value.ndim else value.item() for key, value in values.items()})
    index = _build(path, progress)
    with suppress(OSError, FileError):  # A full disk must not stop the video from playing.
        with replacing(_cache() / name) as draft:
            np.savez(draft, **vars(index))
        for stale in sorted(_cache().iterdir(), key=lambda file: file.stat().st_mtime)[:-MOST_CACHED]:
            stale.unlink()
    return index


def _turns(picture: av.VideoFrame) -> int:
    with suppress(ValueError):  # A damaged display matrix gives no angle.
        return round(picture.rotation / 90) % 4
    return 0


def _cache() -> Path:
    folder = cache_folder() / "frame-index"
    folder.mkdir(exist_ok=True)
    return folder


class _Survey:
    """One pass over the packets. Its arrays have an entry for each."""

    def __init__(self, container: InputContainer, file_size: int, progress: ReportShare | None) -> None:
        stream = video_stream(container)
        codec = stream.codec_context
        self.bare = container.format.name in BARE_FORMATS
        self.reorders = codec.has_b_frames
        self.pts_invented = self.bare or container.format.name == "avi"
        self.tick = float(stream.time_base or 0)
        self.rate = float((codec.framerate if self.bare else stream.guessed_rate) or 0)
        self.promised_packets = stream.frames if container.format.name.startswith("mov") else 0
        self.promised_seconds = _promised_seconds(container)
        rows = _read_rows(container, file_size, progress)
        positions, sizes, self.pts, self.dts, *flags = rows.T
        self.key, self.leading, self.suspect, self.hidden, self.broken = (column.astype(bool) for column in flags)
        stamps = _filled(np.where(self.pts == UNKNOWN, self.dts, self.pts))
        self.table = PacketTable(positions.copy(), sizes.copy(), stamps)
        self.shown = ~self.hidden
        if len(container.streams) == 1:
            self._notice_skipped_bytes()

    def _notice_skipped_bytes(self) -> None:
        """Time jumps, and the demuxer passed over bytes to get there: the frames between were lost."""
        known = np.flatnonzero((self.table.positions != UNKNOWN) & (self.dts != UNKNOWN))
        if len(known) > 2:
            used = np.diff(np.append(0, np.cumsum(self.table.sizes))[known])
            spare, steps = np.diff(self.table.positions[known]) - used, np.diff(self.dts[known]) / np.diff(known)
            lost = (steps > 1.4 * np.median(steps)) & (spare > 2 * np.percentile(spare, 90) + used / 16 + 64)
            self.broken[known[1:][lost & ~self.key[known[1:]]]] = True
            self.suspect |= self.broken


def _filled(stamps: Integers) -> Integers:
    """Program streams time only some of their packets."""
    known = np.flatnonzero(stamps != UNKNOWN)
    if not len(known):
        return np.zeros_like(stamps)
    return np.where(stamps == UNKNOWN, np.interp(np.arange(len(stamps)), known, stamps[known]).astype(np.int64), stamps)


def _promised_seconds(container: InputContainer) -> float:
    """The length of the video according to a header that was written when the file was whole, or 0."""
    stream = video_stream(container)
    if container.format.name == "avi":
        return float(stream.frames * (stream.time_base or 0))
    if container.format.name.startswith("matroska") and len(container.streams) == 1:
        return (container.duration or 0) / av.time_base - float((stream.start_time or 0) * (stream.time_base or 0))
    return 0


def _read_rows(container: InputContainer, file_size: int, progress: ReportShare | None) -> Integers:
    codec = video_stream(container).codec_context
    bitstream = Bitstream(codec.name, codec.extradata)
    rows, after_key = array("q"), False
    for number, packet in enumerate(read_packets(container)):
        data, key, position = bytes(packet), packet.is_keyframe, packet.pos
        leading = after_key and not key and bitstream.precedes_key(data)
        after_key = key or leading
        holed = bitstream.has_hole(data)
        suspect = holed or packet.is_corrupt or not bitstream.looks_whole(data)
        rows.extend(UNKNOWN if value is None else value for value in (position, len(data), packet.pts, packet.dts))
        rows.extend((key, leading, suspect, packet.is_discard, holed))
        if progress and position and number % 2000 == 0:
            progress(position / file_size)
    return np.frombuffer(rows, np.int64).reshape(-1, 9)


def _build(path: Path, progress: ReportShare | None) -> FrameIndex:
    with open_container(path) as container:
        stream = video_stream(container)
        if stream.codec_context.width * stream.codec_context.height > MOST_PIXELS:
            raise FileError(path, "its pictures are larger than 8192 × 8192")
        survey, decoder = _Survey(container, path.stat().st_size, progress), Decoder(container, threads=1)
        with closing(PacketReader(path, survey.table, container, unread=False)) as reader:
            first = _audit(survey, reader, decoder, progress) if len(survey.shown) else None
        aspect = float(stream.sample_aspect_ratio or 1)
    if first is None or not survey.shown.any():
        raise FileError(path, "the recording is incomplete or damaged: no picture in it can be decoded")
    moments, step = _packet_times(survey)
    times = np.sort(moments[survey.shown])
    origin, nudge = times[0], np.arange(len(times)) * 1e-4  # Recorders repeat timestamps; frames must not share one.
    times = (np.maximum.accumulate(times - nudge) + nudge - origin).round(6)
    duration = round(float(times[-1] + step), 6)
    usable = np.flatnonzero(survey.key & survey.shown & ~survey.broken)
    places = _places(survey, moments)[usable]
    usable, places = usable[places > 0], places[places > 0]
    return FrameIndex(
        **vars(survey.table),
        width=first.width,
        height=first.height,
        turns=_turns(first),
        pixel_aspect=aspect if 0.1 <= aspect <= 10 else 1.0,
        times=times,
        duration=duration,
        key_packets=np.append(0, usable),
        key_frames=np.append(0, places),
        damage=_damage(survey, usable, (moments - origin).clip(0), duration),
        truncated=len(survey.shown) < survey.promised_packets
        or bool(survey.suspect[-1] and survey.broken[-1])
        or duration < survey.promised_seconds - max(1, 4 * step),
        rate_assumed=survey.bare and not survey.rate,
    )


def _audit(
    survey: _Survey, reader: PacketReader, decoder: Decoder, progress: ReportShare | None
) -> av.VideoFrame | None:
    """Decode around each suspect packet, and note which give no picture or a broken one. Returns the first picture."""
    count, keys = len(survey.shown), np.flatnonzero(survey.key & ~survey.suspect)
    doubtful = survey.suspect.copy()
    doubtful[0] |= not survey.key[0] or survey.leading[:2].any()
    trial: list[av.VideoFrame] = []
    if not doubtful[:TRIAL_PACKETS].any():
        trial = list(filter(None, decoder.decode(islice(reader.read_from(0), TRIAL_PACKETS))))
        if {picture.pts for picture in trial} != set(np.flatnonzero(survey.shown[:TRIAL_PACKETS])):
            doubtful[:] = True  # Packets are not frames here: single fields, perhaps, or several frames in one.
    bounds, end = np.concatenate([[0], keys, [count]]), 0
    for first in np.flatnonzero(doubtful).tolist():
        if first < end:
            continue
        group = int(np.searchsorted(bounds, first, "right"))
        begin, end = int(bounds[max(0, group - 2)]), int(bounds[group])
        survey.shown[first:end] = False
        for picture in decoder.decode(islice(reader.read_from(begin), end - begin)):
            if picture and picture.pts is not None and first <= picture.pts < end:
                survey.shown[picture.pts] = True
                survey.broken[picture.pts] |= picture.is_corrupt
        if progress:
            progress(end / count)
    placeholders = survey.table.sizes <= 8
    survey.broken |= survey.suspect & ~survey.shown & ~survey.hidden & ~placeholders
    return trial[0] if trial else next(filter(None, decoder.decode(reader.read_from(0))), None)


def _packet_times(survey: _Survey) -> tuple[Seconds, float]:
    """When each packet is shown, on a clock that never jumps back, and the usual time between frames."""
    numbers = np.arange(len(survey.shown))
    has_pts = not survey.pts_invented and bool((survey.pts != UNKNOWN).all())
    stamps = survey.pts if has_pts and not survey.reorders else survey.dts
    known = np.flatnonzero(stamps != UNKNOWN)
    if survey.bare or len(known) < 2 or np.ptp(stamps[known]) == 0:
        step = 1 / (survey.rate or ASSUMED_FPS)
        paired = survey.shown | survey.broken  # A second field takes no time of its own.
        return (np.cumsum(paired) - paired) * step, step
    base = stamps[known[0]]
    steps = np.diff(stamps[known]) * survey.tick
    forward = (steps / np.diff(known))[steps > 0]
    step = float(np.median(forward)) if len(forward) else 1 / ASSUMED_FPS
    jumps = np.where((steps < -2 * step) | (steps > LONGEST_GAP), step * np.diff(known) - steps, 0)
    mended = np.append(0, np.cumsum(jumps))
    if has_pts:
        return (survey.pts - base) * survey.tick + mended[(np.searchsorted(known, numbers, "right") - 1).clip(0)], step
    moments = np.interp(numbers, known, (stamps[known] - base) * survey.tick + mended)
    return moments + (numbers - numbers.clip(known[0], known[-1])) * step, step


def _places(survey: _Survey, moments: Seconds) -> Integers:
    """For each packet that is a key frame, how many frames are shown before it."""
    if survey.reorders and not survey.pts_invented and (survey.pts != UNKNOWN).all():
        return np.searchsorted(np.sort(moments[survey.shown]), moments)
    shown_through = np.cumsum(survey.shown)
    others = np.append(np.flatnonzero(~survey.leading), len(survey.leading))
    last_leading = others[np.searchsorted(others, np.arange(len(moments)), "right")] - 1
    return np.asarray(shown_through[last_leading] - 1)


def _damage(survey: _Survey, keys: Integers, moments: Seconds, duration: float) -> Seconds:
    """A broken packet spoils every picture up to the next sound key frame."""
    ends = np.append(moments[keys], duration)
    broken = np.flatnonzero(survey.broken)
    groups, firsts = np.unique(np.searchsorted(keys, broken, "right"), return_index=True)
    earliest_after = np.minimum.accumulate(moments[::-1])[::-1]  # Some frames are decoded later but shown sooner.
    spans = np.column_stack([earliest_after[broken[firsts]], ends[groups]]).round(6)
    return spans[spans[:, 0] < spans[:, 1]]
