"""Writing RGB pictures as an H.264 MP4 that any player opens."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import OutputContainer

from core.atomic import replacing
from core.errors import FileError
from core.picture import Pixels, resized

TICKS = 90_000  # a second
SMPTE_170M = 6  # FFmpeg's number for the BT.601 colour matrix


class VideoWriter:
    """All pictures take the first one's size, padded to even."""

    def __init__(self, container: OutputContainer, fps: float, quality: int, key_interval: int) -> None:
        self.count = 0
        self._container, self._fps, self._size = container, fps, (0, 0)
        options = {"preset": "veryfast", "crf": str(quality), "g": str(key_interval)}
        self._stream = container.add_stream("libx264", Fraction(fps).limit_denominator(1001), options)
        self._stream.codec_context.time_base = Fraction(1, TICKS)
        self._stream.codec_context.colorspace = SMPTE_170M

    def write(self, rgb: Pixels, time: float | None = None) -> None:
        """With `time`, in seconds, the rate may vary."""
        if self.count == 0:
            self._size = rgb.shape[1], rgb.shape[0]
            codec = self._stream.codec_context
            codec.width, codec.height = (side + side % 2 for side in self._size)
        even, (width, height) = resized(rgb, self._size), self._size
        if (width | height) & 1:
            even = np.pad(even, ((0, height % 2), (0, width % 2), (0, 0)), "edge")
        frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(even), format="rgb24")
        frame.pts = round((self.count / self._fps if time is None else time) * TICKS)
        frame.time_base = Fraction(1, TICKS)
        self._container.mux(self._stream.encode(frame))
        self.count += 1

    def finish(self) -> None:
        self._container.mux(self._stream.encode())


@contextmanager
def writing_video(path: Path, fps: float, quality: int = 20, key_interval: int = 50) -> Iterator[VideoWriter]:
    """The file appears only if the block succeeds. A lower `quality` is better: it is x264's CRF."""
    with replacing(path) as draft, av.open(f"file:{draft}", "w", "mp4", {"movflags": "+faststart"}) as container:
        writer = VideoWriter(container, fps, quality, key_interval)
        yield writer
        if writer.count == 0:
            raise FileError(path, "there are no pictures to write")
        writer.finish()


def write_video(
    path: Path,
    pictures: Iterable[Pixels],
    fps: float,
    *,
    times: Iterable[float] | None = None,
    quality: int = 20,
    key_interval: int = 50,
) -> int:
    """Returns the number of frames."""
    moments = iter(() if times is None else times)
    with writing_video(path, fps, quality, key_interval) as writer:
        for rgb in pictures:
            writer.write(rgb, next(moments, None))
    return writer.count
