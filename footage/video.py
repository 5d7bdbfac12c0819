"""Exact access to the frames of a video file."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from itertools import islice
from pathlib import Path
from typing import Self

import av
import numpy as np

from core.errors import FileError, UserError
from footage.container import Packet, PacketReader, open_container
from footage.decoder import Decoder
from footage.frame import Frame, Geometry
from footage.index import ASSUMED_FPS, ReportShare, load_index
from footage.spans import Span, merged, offset_text

__all__ = ["Frame", "Video", "check_overrides", "damage_notes"]

SEEK_COST = 8  # in frames decoded


def check_overrides(pixel_aspect: float | None, fps: float | None) -> None:
    if pixel_aspect is not None and not 0.1 <= pixel_aspect <= 10:
        raise UserError(f"the pixel aspect must be between 0.1 and 10, not {pixel_aspect}")
    if fps is not None and not 0.001 <= fps <= 1000:
        raise UserError(f"the frame rate must be between 0.001 and 1000, not {fps}")


def damage_notes(damage: list[Span]) -> list[str]:
    found = [f"damaged from {offset_text(start)} to {offset_text(end)}" for start, end in damage[:5]]
    return [*found, f"damaged in {len(damage) - 5} more places"] if len(damage) > 5 else found


class _Trouble(Exception):
    """Decoding must begin again with a new decoder, on one thread, and perhaps from an earlier key frame."""


class Video:
    """Frames count from 0 among those that can be decoded; times are seconds from the first. One thread at a time.

    `pixel_aspect` (a pixel's width over its height) and `fps` override what the file says. `progress` hears the
    share done while a long file is indexed, and may raise to cancel.
    """

    def __init__(
        self,
        path: Path,
        *,
        pixel_aspect: float | None = None,
        fps: float | None = None,
        threads: int = 0,
        progress: ReportShare | None = None,
    ) -> None:
        check_overrides(pixel_aspect, fps)
        self.path = path = Path(path)
        self._index = index = load_index(path, progress)
        self.frame_count = len(index.times)
        pace = self.frame_count / index.duration / fps if fps else 1.0
        self._times = (index.times * pace).round(6)
        self.duration = index.duration * pace
        self.fps = round(self.frame_count / self.duration, 6)
        self._rate_assumed = index.rate_assumed and not fps
        self.damage: list[Span] = merged((start * pace, end * pace) for start, end in index.damage.tolist())
        self._key_of_packet = {packet: key for key, packet in enumerate(index.key_packets.tolist()) if key}
        self._open = ExitStack()
        self._careful = self._open.enter_context(ExitStack())  # holds a second decoder, once there has been damage
        self._pristine_from: int | None = None  # the key frame for whose sake the run began with a new decoder
        container = self._open.enter_context(open_container(path))
        self._reader = self._open.enter_context(closing(PacketReader(path, index, container, unread=True)))
        self._decoder = Decoder(container, 1 if self.damage else threads)
        self._run: Iterator[tuple[int, av.VideoFrame]] = iter(())
        self._reached: int | None = None  # the last frame that the run gave
        self._latest: Frame | None = None
        self._geometry = Geometry(pixel_aspect or index.pixel_aspect, index.turns)
        self.size = self._geometry.displayed((index.width, index.height))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._run, self._reached = iter(()), None
        self._open.close()

    @property
    def truncated(self) -> bool:
        return self._index.truncated

    @property
    def gaps(self) -> list[Span]:
        """Where the recorder wrote nothing for much longer than it usually waits between frames."""
        steps = np.diff(self._times)
        if not len(steps):
            return []
        usual = float(np.median(steps))
        steady = np.mean(np.abs(steps - usual) < usual / 2) > 0.97
        starts = np.flatnonzero(steps > (max(3.5 * usual, 0.3) if steady else max(10 * usual, 2.0)))
        return [(float(self._times[at] + usual), float(self._times[at + 1])) for at in starts]

    @property
    def warnings(self) -> list[str]:
        """Damage that only decoding reveals is added as it is met, so read this after the frames."""
        return [f"{self.path}: {text}" for text in damage_notes(self.damage) + self.notes]

    @property
    def notes(self) -> list[str]:
        """What is amiss with the file as a whole."""
        found = []
        if self.truncated:
            found.append(f"truncated: the recording breaks off at {offset_text(self.duration)}")
        if self._rate_assumed:
            found.append(f"it states no frame rate, so times assume {ASSUMED_FPS:g} frames a second")
        return found

    def time_of(self, index: int) -> float:
        return float(self._times[self._checked(index)])

    def index_at(self, seconds: float) -> int:
        """The frame on show at that time; the first or last outside the video."""
        return max(0, int(np.searchsorted(self._times, seconds + 1e-6, "right")) - 1)

    def key_before(self, index: int) -> int:
        """The last key frame at or before a frame."""
        return int(self._index.key_frames[self._key_for(self._checked(index))])

    def frame(self, index: int) -> Frame:
        if self._latest is None or self._latest.index != index:
            self._latest = self._frame(index, self._picture(self._checked(index)))
        return self._latest

    def frames(self, start: int = 0, every: int = 1) -> Iterator[Frame]:
        return map(self.frame, range(start, self.frame_count, every))

    def preview(self, index: int) -> Frame:
        """The key frame at or before a frame, for the price of one picture. Its `index` says which it is."""
        key = self._key_for(self._checked(index))
        number, picture = int(self._index.key_frames[key]), self._key_picture(key)
        return self._frame(number, picture) if picture else self.frame(number)

    def packets(self, first: int) -> Iterator[Packet]:
        """The stream as recorded, from the packet of that number on. Take no frames while reading it."""
        self._reached = None
        return self._reader.read_from(first)

    def stamp_of_key(self, index: int) -> int:
        """The file's own timestamp for the key frame at or before a frame."""
        return int(self._index.stamps[self._index.key_packets[self._key_for(index)]])

    def _checked(self, index: int) -> int:
        if not 0 <= index < self.frame_count:
            raise FileError(self.path, f"there is no frame {index}: its frames are 0 to {self.frame_count - 1}")
        return index

    def _frame(self, index: int, picture: av.VideoFrame) -> Frame:
        return Frame(picture, self._geometry, index, float(self._times[index]), self._is_damaged(index))

    def _key_for(self, index: int) -> int:
        return int(np.searchsorted(self._index.key_frames, index, "right")) - 1

    def _key_picture(self, key: int) -> av.VideoFrame | None:
        self._reached = None
        packets = list(islice(self._reader.read_from(int(self._index.key_packets[key])), 1))
        if not packets or not packets[0].is_keyframe:
            return None
        picture = next(self._decoder.decode(packets), None)
        return None if picture is None or picture.is_corrupt else picture

    def _picture(self, index: int) -> av.VideoFrame:
        key, reached = self._key_for(index), self._reached
        if reached is None or reached >= index or self._index.key_frames[key] > reached + SEEK_COST:
            self._run, self._pristine_from = self._decode_from(key, key), None
        self._reached, tried = None, key + 1
        while True:
            with suppress(_Trouble):
                picture = next((picture for number, picture in self._run if number == index), None)
                # What a decoder makes of damage depends on all it has seen, so it must always have seen the same.
                if picture and (self._pristine_from == key or not self._is_damaged(index)):
                    self._reached = index
                    return picture
            tried -= 1
            if tried < 0:
                raise FileError(self.path, f"frame {index} cannot be decoded; the file may have changed")
            self._renew_decoder()
            self._run, self._pristine_from = self._decode_from(tried, key), key

    def _renew_decoder(self) -> None:
        self._careful.close()
        self._decoder = Decoder(self._careful.enter_context(open_container(self.path)), threads=1)

    def _is_damaged(self, index: int) -> bool:
        return any(start <= self._times[index] < end for start, end in self.damage)

    def _decode_from(self, key: int, latest: int) -> Iterator[tuple[int, av.VideoFrame]]:
        """Every frame number from a key frame on, or from a later one up to `latest` if pictures take time to build up.

        A frame that fails to decode repeats the picture before it.
        """
        packets, frames = self._index.key_packets, self._index.key_frames
        number, last = int(frames[key]), None
        for picture in self._decoder.decode(self._reader.read_from(int(packets[key]))):
            if picture is None or picture.is_corrupt:
                if self._decoder.threads != 1 or (last is None and key):
                    raise _Trouble
                if picture or last:
                    self._mark_damaged(number)
            if picture is None or picture.pts is None:
                continue
            met = self._key_of_packet.get(picture.pts)
            if last is None and key:
                if met is None:
                    continue  # made from pictures that were not decoded
                if met > latest:
                    raise _Trouble
                number = int(frames[met])
            if met is not None:
                yield from self._repeat(last or picture, number, int(frames[met]))
                number, key = int(frames[met]), met
            elif key + 1 < len(frames) and number >= frames[key + 1] and picture.pts < packets[key + 1]:
                continue  # more pictures than the index counted
            yield number, picture
            number, last = number + 1, picture
        if last is not None:
            yield from self._repeat(last, number, self.frame_count)

    def _repeat(self, picture: av.VideoFrame, start: int, stop: int) -> Iterator[tuple[int, av.VideoFrame]]:
        for number in range(start, stop):
            self._mark_damaged(number)
            yield number, picture

    def _mark_damaged(self, index: int) -> None:
        if index < self.frame_count:
            later = self._index.key_frames[self._key_for(index) + 1 :]
            end = float(self._times[later[0]]) if len(later) else self.duration
            self.damage = merged([*self.damage, (float(self._times[index]), end)])
