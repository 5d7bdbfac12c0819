"""Writing RGB pictures as an H.264 MP4 that any player opens."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from core.atomic import replacing
from core.errors import FileError
from core.picture import Pixels, resized

TICKS = 90_000  # a second
SMPTE_170M = 6  # FFmpeg's number for the BT.601 colour matrix


def write_video(
    path: Path,
    pictures: Iterable[Pixels],
    fps: float,
    *,
    times: Iterable[float] | None = None,
    quality: int = 20,
    key_interval: int = 50,
) -> int:
    """Write the file atomically and return the number of frames.

    All pictures take the first one's size, padded to even. `times` gives each its own time in seconds, for a
    variable rate. A lower `quality` is better: it is x264's CRF.
    """
    moments, count = iter(times) if times is not None else None, 0
    options = {"preset": "veryfast", "crf": str(quality), "g": str(key_interval)}
    with replacing(path) as draft, av.open(f"file:{draft}", "w", "mp4", {"movflags": "+faststart"}) as container:
        stream = container.add_stream("libx264", Fraction(fps).limit_denominator(1001), options)
        stream.codec_context.time_base = Fraction(1, TICKS)
        stream.codec_context.colorspace = SMPTE_170M
        for rgb in pictures:
            if count == 0:
                height, width = rgb.shape[:2]
                stream.width, stream.height = width + width % 2, height + height % 2
            even = resized(rgb, (width, height))
            if (width | height) & 1:
                even = np.pad(even, ((0, height % 2), (0, width % 2), (0, 0)), "edge")
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(even), format="rgb24")
            frame.pts, frame.time_base = round((next(moments) if moments else count / fps) * TICKS), Fraction(1, TICKS)
            container.mux(stream.encode(frame))
            count += 1
        if count == 0:
            raise FileError(path, "there are no pictures to write")
        container.mux(stream.encode())
    return count
