"""Turning packets into pictures without stopping at a bad one."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import av

from footage.container import Packet, open_container, video_stream


class Decoder:
    """`threads` is 0 for all cores. With more than one, an error can swallow good pictures around it."""

    def __init__(self, path: Path, threads: int) -> None:
        self.threads = threads
        self._container = open_container(path)  # It owns the codec, set up from the file's headers.
        self._codec = video_stream(self._container).codec_context
        self._codec.thread_type = "AUTO"
        self._codec.thread_count = threads

    def close(self) -> None:
        self._container.close()

    def decode(self, packets: Iterable[Packet]) -> Iterator[av.VideoFrame | None]:
        """Pictures in the order shown, starting afresh, with None for each packet that was refused."""
        self._codec.flush_buffers()
        for packet in chain(packets, [None]):
            try:
                yield from self._codec.decode(packet)
            except av.FFmpegError:
                yield None
