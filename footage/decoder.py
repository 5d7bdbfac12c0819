"""Turning packets into pictures without stopping at a bad one."""

from collections.abc import Iterable, Iterator
from itertools import chain

import av
from av.container import InputContainer

from footage.container import Packet, video_stream


class Decoder:
    """`threads` is 0 for all cores. With more than one, an error can swallow good pictures around it."""

    def __init__(self, container: InputContainer, threads: int) -> None:
        """It takes the container's codec, which must be unused. The packets may come from anywhere."""
        self.threads = threads
        self._codec = video_stream(container).codec_context
        self._codec.thread_type = "AUTO"
        self._codec.thread_count = threads

    def decode(self, packets: Iterable[Packet]) -> Iterator[av.VideoFrame | None]:
        """Pictures in the order shown, starting afresh, with None for each packet that was refused."""
        self._codec.flush_buffers()
        for packet in chain(packets, [None]):
            try:
                yield from self._codec.decode(packet)
            except av.FFmpegError:
                yield None
