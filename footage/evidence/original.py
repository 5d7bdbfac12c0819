"""Copying a stretch of a recording's own video packets into a file that ordinary players open."""

import io
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from heapq import merge
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer, OutputContainer

from core.errors import FileError
from footage.container import Packet, open_container, video_stream
from footage.encode import TICKS
from footage.spans import Span
from footage.video import Video

COPIED_SOUND = {"aac", "mp3"}
FORMATS = {
    ".mp4": "mp4",
    ".mkv": "matroska",
    ".asf": "asf",
    ".mov": "mov",
    ".nut": "nut",
}  # the likeliest to play first
MOST_REORDERING = 16  # frames


def copy_original(video: Video, span: Span, stem: Path) -> tuple[Path, float]:
    """From the key frame before `span`. Returns the file, `stem` with a suffix, and where in the video it starts."""
    first, last = video.key_before(video.index_at(span[0])), video.index_at(span[1])
    with open_container(video.path) as source:
        codec = video_stream(source).codec_context.name
        suffix = _suffix_for(codec)
        path = stem.with_name(stem.name + suffix)
        try:
            with av.open(f"file:{path}", "w", FORMATS[suffix]) as output:
                reorders = video_stream(source).codec_context.has_b_frames
                pictures = _pictures(video, first, last, _stream_like(source, output), reorders)
                length = video.time_of(last) - video.time_of(first)
                sound = _sound(source, output, video.stamp_of_key(first), length)
                for packet in merge(pictures, sound, key=lambda each: (each.dts or 0) * each.time_base):
                    output.mux(packet)
        except OSError:  # A full disk is no fault of the recording.
            raise
        except (av.FFmpegError, ValueError) as error:
            raise FileError(video.path, f"its {codec} stream cannot be copied ({error})") from error
    return path, video.time_of(first)


def _suffix_for(codec: str) -> str:
    if codec in ("h264", "hevc"):
        return ".mp4"
    for suffix in (".mkv", ".asf", ".mov") if codec != "rawvideo" else ():
        with av.open(io.BytesIO(), "w", FORMATS[suffix]) as trial:
            if codec in trial.supported_codecs:
                return suffix
    return ".nut"


def _stream_like(source: InputContainer, output: OutputContainer) -> av.VideoStream:
    stream = output.add_stream_from_template(video_stream(source), opaque=True)
    stream.time_base = Fraction(1, TICKS)
    if stream.codec_context.name == "hevc":
        stream.codec_context.codec_tag = "hvc1"  # Apple's players know no other.
    elif stream.codec_context.name == "rawvideo":
        stream.codec_context.codec_tag = video_stream(source).codec_context.codec_tag  # It names the pixel format.
    return stream


def _pictures(video: Video, first: int, last: int, stream: av.VideoStream, reorders: bool) -> Iterator[Packet]:
    """Each is timed by the frame that it decodes to, since bare streams and AVI have no times worth copying."""
    shown: dict[int, int] = {}
    final = 0
    for frame in map(video.frame, range(first, min(last + MOST_REORDERING + 1, video.frame_count))):
        shown.setdefault(frame.packet, round((frame.time - video.time_of(first)) * TICKS))
        final = max(final, frame.packet) if frame.index <= last else final
    begin = min(shown)
    numbers: list[int] = []
    ticks: list[int] = []
    for number in range(begin, final + 1):
        # One that gave no picture is damaged, or a second field; just after the key frame it belongs to the past.
        if number in shown or len(numbers) > 1 or not reorders:
            numbers.append(number)
            ticks.append(shown.get(number, ticks[-1] + 1 if ticks else 0))
    decoded = np.sort(ticks)
    decoded -= (decoded - ticks).max()
    timing = dict(zip(numbers, zip(ticks, decoded.tolist(), strict=True), strict=True))
    for number, packet in zip(range(begin, final + 1), video.packets(begin), strict=False):
        if number in timing:
            packet.stream, packet.time_base, packet.duration = stream, Fraction(1, TICKS), round(TICKS / video.fps)
            packet.pts, packet.dts = timing[number]
            yield packet


def _sound(source: InputContainer, output: OutputContainer, stamp: int, length: float) -> Iterator[Any]:
    """Copied where the container allows, and otherwise (G.711, for one) turned into AAC."""
    track = next((each for each in source.streams.audio if each.codec_context and each.codec_context.sample_rate), None)
    if track is None:
        return iter(())
    packets = _sound_packets(source, track, stamp, length)
    if track.codec_context.name.removesuffix("float") in COPIED_SOUND:
        return _copied(packets, output.add_stream_from_template(track, opaque=True))
    return _encoded(
        packets, output.add_stream("aac", 32000, layout="mono" if track.codec_context.channels == 1 else "stereo")
    )


def _sound_packets(source: InputContainer, track: av.AudioStream, stamp: int, length: float) -> Iterator[Any]:
    pictures = video_stream(source)
    assert pictures.time_base and track.time_base
    origin, latest = round(stamp * pictures.time_base / track.time_base), -1
    with suppress(av.FFmpegError):  # Without a seek, the sound is read from the start.
        source.seek(stamp - round(2 / pictures.time_base), stream=pictures)
    with suppress(av.FFmpegError, IndexError):  # Damage ends the sound, not the export.
        for packet in source.demux(track):
            if packet.pts is not None and packet.pts - origin > latest:
                packet.pts = packet.dts = latest = packet.pts - origin
                if latest * track.time_base > length:
                    return
                yield packet


def _copied(packets: Iterator[Any], stream: av.AudioStream) -> Iterator[Any]:
    for packet in packets:
        packet.stream = stream
        yield packet


def _encoded(packets: Iterator[Any], stream: av.AudioStream) -> Iterator[Any]:
    for packet in packets:
        with suppress(av.InvalidDataError):
            for samples in packet.decode():
                yield from stream.encode(samples)
    yield from stream.encode(None)
