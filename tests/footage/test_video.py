import json
import random
import struct
from fractions import Fraction

import av
import numpy as np
import pytest

from core.errors import FileError
from footage import container, index
from footage.encode import write_video
from footage.video import Video

COUNT = 40
X264 = {"g": "10", "sc_threshold": "0", "threads": "1"}
REORDERED = X264 | {"x264-params": "open-gop=1:bframes=2:b-adapt=0"}
X265 = {"x265-params": "keyint=10:bframes=2:b-adapt=0:scenecut=0:log-level=none:pools=none", "preset": "ultrafast"}
MPEG = {"g": "10", "bf": "2", "sc_threshold": "1000000000"}
KINDS = {
    "h264 in mp4": ("mp4", "libx264", REORDERED),
    "h264 in mkv": ("matroska", "libx264", REORDERED),
    "h264 in avi": ("avi", "libx264", REORDERED),
    "h264 in ts": ("mpegts", "libx264", REORDERED),
    "h264 in a program stream": ("vob", "libx264", X264 | {"bf": "0"}),
    "bare h264": ("h264", "libx264", REORDERED),
    "bare h265": ("hevc", "libx265", X265),
    "h265 in mp4": ("mp4", "libx265", X265),
    "mpeg2 in a program stream": ("mpeg", "mpeg2video", MPEG),
    "mpeg4 in avi": ("avi", "mpeg4", MPEG),
    "mjpeg in avi": ("avi", "mjpeg", {}),
}


def painted(number, size=(160, 96)):
    """The number as ten blocks along the top: white, eight bits, black. Noise gives the packets some bulk."""
    rgb = np.random.default_rng(number).integers(90, 130, (size[1], size[0], 3), np.uint8)
    bits = [1, *map(int, f"{number:08b}"), 0]
    rgb[: size[1] // 4] = np.repeat(bits, size[0] // 10)[None, :, None] * 255
    return rgb


def number_on(frame):
    height, width = frame.grey.shape
    bits = "".join("01"[int(frame.rgb[height // 16, width * (2 * n + 1) // 20, 1] > 128)] for n in range(10))
    assert bits[0] + bits[-1] == "10"
    return int(bits[1:-1], 2)


def record(path, muxer, codec, options, numbers=range(COUNT), size=(160, 96), pixels="yuv420p", **tags):
    with av.open(str(path), "w", muxer) as output:
        stream = output.add_stream(codec, 25, options)
        stream.codec_context.width, stream.codec_context.height = size
        stream.codec_context.pix_fmt = "yuvj422p" if codec == "mjpeg" else pixels
        for name, value in tags.items():
            setattr(stream.codec_context, name, value)
        for number in numbers:
            frame = av.VideoFrame.from_ndarray(painted(number, size), format="rgb24")
            frame.pts, frame.time_base = number, Fraction(1, 25)
            output.mux(stream.encode(frame))
        output.mux(stream.encode())
    return path


def spoil(path, packet_number, filler):
    with av.open(str(path)) as source:
        packet = [each for each in source.demux(video=0) if each.size][packet_number]
    content = bytearray(path.read_bytes())
    content[packet.pos : packet.pos + packet.size] = filler(bytes(packet))
    path.write_bytes(content)


def read_in_order_and_shuffled(path):
    with Video(path) as video:
        frames = list(video.frames())
    with Video(path) as again:
        for at in random.Random(0).sample(range(len(frames)), len(frames)):
            assert np.array_equal(again.frame(at).rgb, frames[at].rgb), f"frame {at}"
    return video, frames


def test_reference_cases(shared):
    for name, case in json.loads((shared / "cases/expected.json").read_text())["video"].items():
        path = shared / "cases" / case["file"]
        if "problem" in case:
            with pytest.raises(FileError, match=case["problem"]):
                Video(path)
            continue
        video, frames = read_in_order_and_shuffled(path)
        numbers = [number for first, last in case["frame_numbers"] for number in range(first, last + 1)]
        spoilt = {number for first, last in case.get("damaged", []) for number in range(first, last + 1)}
        assert (video.frame_count, list(video.size)) == (case["frames"], case["display_size"]), name
        assert video.duration == pytest.approx(case["duration"]), name
        assert [None if f.damaged else number_on(f) for f in frames] == [None if n in spoilt else n for n in numbers]
        assert [frame.time for frame in frames] == pytest.approx(
            case.get("frame_times") or [number * case["duration"] / (numbers[-1] + 1) for number in numbers], abs=1e-5
        )
        assert all(list(frames[int(at)].size) == size for at, size in case.get("later_sizes", {}).items())
        said = " ".join(video.warnings).replace(str(path), "")
        assert case["warn"] in said if "warn" in case else not said, name


@pytest.mark.parametrize("kind", KINDS)
def test_any_order_gives_the_same_frames_and_seeks_do_not_restart(tmp_path, monkeypatch, kind):
    path = record(tmp_path / "clip.dat", *KINDS[kind])
    video, frames = read_in_order_and_shuffled(path)
    assert [number_on(frame) for frame in frames] == list(range(COUNT))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(COUNT) / 25, abs=0.002)
    assert not video.warnings
    with Video(path) as video:
        monkeypatch.setattr(container, "open_container", None)
        preview = video.preview(COUNT - 2)
        assert COUNT - 12 <= preview.index == number_on(preview) <= COUNT - 2


def test_a_stream_that_refreshes_gradually_instead_of_with_key_frames(tmp_path):
    options = X264 | {"x264-params": "intra-refresh=1:bframes=0:ref=1"}
    video, frames = read_in_order_and_shuffled(record(tmp_path / "clip.ts", "mpegts", "libx264", options))
    assert ([number_on(frame) for frame in frames], video.warnings) == (list(range(COUNT)), [])


def test_frames_that_an_edit_list_hides_are_not_counted(tmp_path):
    whole = record(tmp_path / "whole.mp4", *KINDS["h264 in mp4"])
    with av.open(str(whole)) as source, av.open(str(tmp_path / "cut.mp4"), "w") as output:
        stream = output.add_stream_from_template(source.streams.video[0])
        for packet in filter(lambda each: each.size, source.demux()):
            shift = 4 * packet.duration
            packet.stream, packet.pts, packet.dts = stream, packet.pts - shift, packet.dts - shift
            output.mux(packet)
    video, frames = read_in_order_and_shuffled(tmp_path / "cut.mp4")
    assert ([number_on(frame) for frame in frames], video.warnings) == (list(range(4, COUNT)), [])


def test_joined_recordings_with_another_size_and_pixel_format_keep_counting(tmp_path):
    first = record(tmp_path / "a.ts", "mpegts", "libx264", X264, range(20))
    second = record(tmp_path / "b.ts", "mpegts", "libx264", X264, range(20), (240, 128), "yuv422p10le")
    first.write_bytes(first.read_bytes() + second.read_bytes())
    video, frames = read_in_order_and_shuffled(first)
    assert [(number_on(frame), frame.size) for frame in frames[19:21]] == [(19, (160, 96)), (0, (240, 128))]
    assert (video.frame_count, video.duration) == (40, pytest.approx(1.6))


def test_a_stream_that_begins_between_key_frames_starts_at_the_first_one(tmp_path):
    path = record(tmp_path / "clip.ts", "mpegts", "libx264", X264 | {"bf": "0"})
    with av.open(str(path)) as source:
        cut = list(source.demux(video=0))[4].pos
    path.write_bytes(path.read_bytes()[cut:])
    _, frames = read_in_order_and_shuffled(path)
    assert [number_on(frame) for frame in frames] == list(range(10, COUNT))


@pytest.mark.parametrize("packet", [10, 13])
@pytest.mark.parametrize(
    "filler",
    [
        lambda data: bytes(len(data)),
        lambda data: data[:99] + random.Random(1).randbytes(len(data) - 99),
        lambda data: data[:5] + b"\x01" * (len(data) - 5),
    ],
    ids=["zeros", "noise in the picture", "noise in its header"],
)
def test_damage_is_marked_and_what_follows_is_intact(tmp_path, packet, filler):
    path = record(tmp_path / "clip.mp4", "mp4", "libx264", X264 | {"bf": "0", "crf": "12"})
    spoil(path, packet, filler)
    video, frames = read_in_order_and_shuffled(path)
    assert [number_on(frame) for frame in frames if not frame.damaged] == [*range(packet), *range(20, COUNT)]
    assert video.damage == [pytest.approx((packet / 25, 0.8))]
    assert "damaged" in video.warnings[0]


@pytest.mark.parametrize("kind", ["h264 in mkv", "mpeg4 in avi"])
def test_a_copy_that_stopped_short_says_so(tmp_path, kind):
    path = record(tmp_path / "clip.dat", *KINDS[kind], range(100))
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    video, frames = read_in_order_and_shuffled(path)
    assert video.truncated
    assert number_on(frames[15]) == 15


def test_a_pause_in_recording_is_a_gap(tmp_path):
    path = record(tmp_path / "clip.mkv", "matroska", "libx264", X264, [*range(20), *range(120, 140)])
    with Video(path) as video:
        assert video.gaps == [pytest.approx((0.8, 4.8))]
        assert [video.index_at(seconds) for seconds in (-1, 3, 4.8, 99)] == [0, 19, 20, 39]


def test_rate_and_pixel_shape_can_be_overridden(tmp_path):
    with Video(record(tmp_path / "clip.264", *KINDS["bare h264"]), pixel_aspect=2, fps=10) as video:
        assert (video.size, video.duration, video.time_of(5)) == ((320, 96), pytest.approx(4), 0.5)
        assert number_on(video.frame(5)) == 5


def test_rotation_in_the_header_is_applied(tmp_path):
    path = record(tmp_path / "clip.mp4", "mp4", "libx264", X264, range(2))
    content = path.read_bytes()
    at = content.index(b"tkhd") + 44
    path.write_bytes(content[:at] + struct.pack(">5i", 0, 1 << 16, 0, -1 << 16, 0) + content[at + 20 :])
    with Video(path) as video:
        assert video.size == (96, 160)
        assert np.abs(video.frame(1).rgb.astype(int) - np.rot90(painted(1), -1)).mean() < 15


def test_interlaced_frames_have_no_combing(tmp_path):
    combed = np.zeros((96, 160, 3), np.uint8)
    combed[::2, :80] = combed[1::2, 80:] = 255
    with av.open(str(tmp_path / "clip.mp4"), "w") as output:
        stream = output.add_stream("libx264", 25, {"x264-params": "tff=1"}, width=160, height=96)
        output.mux(stream.encode(av.VideoFrame.from_ndarray(combed, format="rgb24")) + stream.encode())
    with Video(tmp_path / "clip.mp4") as video:
        for pixels in (video.frame(0).rgb, video.frame(0).grey):
            assert np.abs(np.diff(pixels.astype(int), axis=0)).max() < 30


@pytest.mark.parametrize("tags", [{}, {"colorspace": 1}, {"color_range": 2}], ids=["BT.601", "BT.709", "full range"])
def test_colours_match_ffmpeg_and_crops_match_the_whole(tmp_path, tags):
    path = record(tmp_path / "clip.mp4", "mp4", "libx264", {"crf": "5"}, range(1), **tags)
    with av.open(str(path)) as source, Video(path) as video:
        picture, frame = next(source.decode(video=0)), video.frame(0)
        expected = picture.to_ndarray(format="rgb24", src_color_range=picture.color_range)
    crop = frame.crop(3, 21, 50, 77)
    assert np.array_equal(crop, frame.rgb[21:77, 3:50])
    assert np.abs(frame.rgb.astype(int) - expected).max() <= 3


def test_the_index_is_kept_until_the_file_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(index, "CACHE_FROM_BYTES", 0)
    path, heard = record(tmp_path / "clip.mkv", *KINDS["h264 in mkv"]), []
    Video(path).close()
    with Video(path, progress=heard.append) as video:
        assert (number_on(video.frame(33)), heard) == (33, [])
    with Video(record(path, *KINDS["h264 in mkv"], range(12))) as video:
        assert video.frame_count == 12


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "no such file"),
        (b"", "empty"),
        (b"minutes of the meeting\n" * 200, "not a video"),
        (b"ffconcat version 1.0\nfile other.mp4\n", "not a video"),
        (b"\0\0\0\x14ftypisom\0\0\2\0isom\0\0\0\0mdat" + bytes(999), "incomplete"),
    ],
    ids=["missing", "empty", "text", "playlist", "no index"],
)
def test_what_cannot_be_read_is_one_clear_error(tmp_path, content, cause):
    record(tmp_path / "other.mp4", "mp4", "libx264", X264, range(1))
    if content is not None:
        (tmp_path / "clip.mp4").write_bytes(content)
    with pytest.raises(FileError) as refused:
        Video(tmp_path / "clip.mp4")
    assert cause in refused.value.cause


def test_written_video_keeps_its_times_and_pads_odd_sizes(tmp_path):
    path = tmp_path / "é 100%d.mp4"
    assert write_video(path, (painted(n, (160, 95)) for n in range(3)), 10, times=[0, 0.1, 0.7]) == 3
    with Video(path) as video:
        assert [(number_on(frame), frame.time) for frame in video.frames(every=2)] == [(0, 0), (2, 0.7)]
        assert video.size == (160, 96)
        with pytest.raises(FileError, match="no frame 3"):
            video.frame(3)
