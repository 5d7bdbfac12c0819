"""Opening a video file, and reading its packets from any position whatever the container."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TypeAlias

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream
from numpy.typing import NDArray

from core.errors import FileError, require_file

Packet: TypeAlias = "av.Packet[VideoStream]"
Integers = NDArray[np.int64]
UNKNOWN = np.iinfo(np.int64).min  # a position or timestamp that the container does not give

# Playlists and other formats that name further files or addresses are left out.
FORMATS = (
    "asf,av1,avi,dhav,dv,flv,gif,h264,hevc,ifv,ivf,jpeg_pipe,m4v,matroska,mjpeg,mov,mpeg,mpegts,mpegvideo,"
    "mpjpeg,mxf,nut,obu,ogg,rm,wtv,yuv4mpegpipe"
)
BARE_FORMATS = {"h264", "hevc", "jpeg_pipe", "m4v", "mjpeg", "mpegvideo", "mpjpeg"}
BYTE_SEEK_FORMATS = BARE_FORMATS | {"mpeg", "mpegts"}
MOST_READ_ERRORS = 1000  # in a row


def open_container(path: Path) -> InputContainer:
    """Judged by content, not by suffix. It has a video stream that can be decoded."""
    require_file(path)
    with path.open("rb") as file:
        start = file.read(8)
    try:
        container = _open(path)
    except av.FFmpegError as error:
        if start[4:] == b"ftyp":
            raise FileError(path, "the recording is incomplete: its index is missing or damaged") from error
        raise FileError(path, "this is not a video that can be read") from error
    streams = _moving_pictures(container)
    if not streams or streams[0].codec_context is None:
        container.close()
        raise FileError(path, "the video is incomplete, or in an unknown coding" if streams else "it holds no video")
    return container


def video_stream(container: InputContainer) -> VideoStream:
    return _moving_pictures(container)[0]


def read_packets(container: InputContainer) -> Iterator[Packet]:
    """The video's packets from the present position on, passing over what cannot be read."""
    stream, errors = video_stream(container), 0
    while errors < MOST_READ_ERRORS:
        try:
            for packet in container.demux(stream):
                if packet.size:
                    errors = 0
                    yield packet
            return
        except (av.FFmpegError, IndexError):  # PyAV raises IndexError when a stream appears in mid-file.
            errors += 1


def _moving_pictures(container: InputContainer) -> list[VideoStream]:
    return [each for each in container.streams.video if not each.disposition & av.stream.Disposition.attached_pic]


def _open(path: Path, format_name: str | None = None, **options: str) -> InputContainer:
    options |= {"protocol_whitelist": "file", "format_whitelist": FORMATS}
    return av.open(f"file:{path.absolute()}", format=format_name, container_options=options)


@dataclass(frozen=True, eq=False)
class PacketTable:
    """Where each packet lies, in the order of the file."""

    positions: Integers
    sizes: Integers
    stamps: Integers  # what to ask for when seeking by time

    def number_of(self, packet: Packet) -> int | None:
        here = np.flatnonzero(self.positions == packet.pos)
        same = here[self.sizes[here] == packet.size]
        return int(same[0]) if len(same) == 1 else None


class PacketReader:
    """Reads from a packet chosen by number. Seeks often land elsewhere than asked, so each landing is checked."""

    STEPS_BACK = (0, 4, 24, 256, 2048)

    def __init__(self, path: Path, table: PacketTable, container: InputContainer, unread: bool) -> None:
        """The container stays the caller's to close."""
        self._path, self._table = path, table
        self._container, self._unread = container, unread
        self._own: InputContainer | None = None

    def close(self) -> None:
        if self._own:
            self._own.close()

    def read_from(self, first: int) -> Iterator[Packet]:
        """Each packet has its number as `pts`, which the decoder hands on to the picture made from it."""
        number, packets = self._land_before(first)
        for packet in packets:
            if number >= len(self._table.sizes):  # The file has grown since it was indexed.
                return
            if number >= first:
                packet.pts = packet.dts = number
                yield packet
            number += 1

    def _land_before(self, wanted: int) -> tuple[int, Iterator[Packet]]:
        unread, self._unread = self._unread, False
        if unread and wanted == 0:
            return 0, read_packets(self._container)
        for back in sorted({min(back, wanted) for back in self.STEPS_BACK}):
            with suppress(av.FFmpegError):
                packets = read_packets(self._seek(wanted - back))
                for packet in islice(packets, back + 32):
                    if (number := self._table.number_of(packet)) is None:
                        continue
                    if number > wanted:
                        break
                    return number, chain([packet], packets)
        return 0, read_packets(self._reopen(open_container))

    def _seek(self, number: int) -> InputContainer:
        container = self._container
        position = max(0, int(self._table.positions[max(0, number - 256) : number + 1].max()))
        if container.format.name == "dhav":  # Its own seek knows only the part that was read already.
            return self._reopen(lambda path: _open(path, "dhav", skip_initial_bytes=str(position), probesize="32"))
        if container.format.name in BYTE_SEEK_FORMATS:
            container.seek(position, unsupported_byte_offset=True)
        else:
            container.seek(int(self._table.stamps[number]), stream=video_stream(container))
        return container

    def _reopen(self, opener: Callable[[Path], InputContainer]) -> InputContainer:
        container = opener(self._path)
        if not container.streams.video:
            container.close()
            container = open_container(self._path)
        self.close()
        self._container = self._own = container
        return container
