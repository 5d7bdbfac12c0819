import numpy as np
import pytest

from core.images import load_image
from core.origin import read_origin
from footage.encode import write_video
from footage.sampling import by_interval, most_different
from footage.video import Video


def greys(path, count=30, offset=0, times=None):
    """Frame n is a flat grey of 8n."""
    path.parent.mkdir(exist_ok=True)
    write_video(path, (np.full((48, 64, 3), 8 * index + offset, np.uint8) for index in range(count)), 10, times=times)
    return path


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_frames_are_exact_know_their_origin_and_have_no_label_file(farwatch, tmp_path):
    assert farwatch("frames", greys(tmp_path / "gate.mp4"), tmp_path / "out", "--at", "21, 3,3").status == 0
    assert names(tmp_path / "out") == ["gate_000003.jpg", "gate_000021.jpg"]
    assert load_image(tmp_path / "out/gate_000021.jpg").mean() == pytest.approx(168, abs=3)
    origin = read_origin(tmp_path / "out/gate_000021.jpg")
    assert (origin.source, origin.frame, origin.time) == ("gate.mp4", 21, 2.1)


@pytest.mark.parametrize(
    ("options", "frames"),
    [((), [0, 10, 20]), (("--every", 12), [0, 12, 24]), (("--interval", 0.7), [0, 7, 14, 21, 28])],
)
def test_frames_at_intervals(farwatch, tmp_path, options, frames):
    farwatch("frames", greys(tmp_path / "a.mp4"), tmp_path / "out", *options)
    assert names(tmp_path / "out") == [f"a_{frame:06d}.jpg" for frame in frames]


def test_an_interval_follows_the_clock_across_a_gap(tmp_path):
    with Video(greys(tmp_path / "a.mp4", 6, times=[0, 0.5, 1, 9, 9.5, 10])) as video:
        assert by_interval(video, 1) == [0, 2, 3, 5]


def test_another_video_of_the_same_name_replaces_nothing(farwatch, tmp_path):
    out, one, two = tmp_path / "out", greys(tmp_path / "mon/ch1.mp4"), greys(tmp_path / "tue/ch1.mp4", offset=20)
    farwatch("frames", one, out, "--at", "0")
    first = (out / "ch1_000000.jpg").stat().st_mtime_ns
    for video in (two, one, two):
        farwatch("frames", video, out, "--at", "0")
    assert (out / "ch1_000000.jpg").stat().st_mtime_ns == first
    assert len({read_origin(path).clip for path in out.iterdir()}) == len(names(out)) == 2


@pytest.mark.parametrize(
    ("options", "status", "word"),
    [
        (("--at", "2,30"), 1, "0 to 29"),
        (("--at", "two"), 2, "frame numbers"),
        (("--at", "1", "--every", "2"), 2, "only one"),
        (("--interval", "inf"), 1, "seconds"),
    ],
)
def test_a_bad_request_writes_nothing(farwatch, tmp_path, options, status, word):
    outcome = farwatch("frames", greys(tmp_path / "a.mp4"), tmp_path / "out", *options)
    assert outcome.status == status and word in outcome.err
    assert not (tmp_path / "out").exists()


def test_the_most_different_frames_include_each_tiny_visitor(tmp_path):
    random = np.random.default_rng(0)
    ground = np.tile(np.linspace(90, 190, 640)[None, :, None], (360, 1, 3))
    visits = {range(11, 13): (50, 80), range(30, 32): (300, 500), range(33, 35): (100, 400)}

    def picture(index):
        rgb = ground + random.integers(-3, 4, (360, 640, 1))
        for frames, (y, x) in visits.items():
            if index in frames:
                rgb[y : y + 8, x : x + 3] = 30
        return rgb.astype(np.uint8)

    write_video(tmp_path / "a.mp4", map(picture, range(48)), 10)
    with Video(tmp_path / "a.mp4") as video:
        chosen = most_different(video, 4)
        assert len(set(chosen)) == 4 and all(set(frames) & set(chosen) for frames in visits)
        assert 31 in most_different(video, 1, among=[0, 5, 31, 40, 47])
        assert most_different(video, 99) == list(range(48))


def test_damaged_frames_are_not_taken_for_different(shared):
    with Video(shared / "cases/video/corrupt_gop.mp4") as video:
        assert not any(video.frame(index).damaged for index in most_different(video, 20))
