from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

import av
import numpy as np
import pytest

from core.errors import UserError
from footage.cameras import Camera
from footage.clock import Clock, Clue, place
from footage.names import camera_name, time_in_name
from footage.recordings import probe

LONDON = Camera("gate", time_zone="Europe/London")


@pytest.mark.parametrize(
    ("name", "camera", "when"),
    [
        ("ch01_20240601220005.mp4", "ch01", "2024-06-01T22:00:05"),
        ("192.168.1.64_01_20240601220005123.mp4", "192.168.1.64_01", "2024-06-01T22:00:05.123"),
        ("NVR_ch2_main_20240601220005_20240601230000.dav", "NVR_ch2", "2024-06-01T22:00:05"),
        ("D03_20240601220005.mp4", "D03", "2024-06-01T22:00:05"),
        ("2024-06-01/001/dav/22/22.00.05-22.15.00[R][0@0][0].dav", "001", "2024-06-01T22:00:05"),
        ("RecM01_20240601_220005_220500_6D28808_1A468F9.mp4", "RecM01", "2024-06-01T22:00:05"),
        ("2024/06/01/Front-00-220005-220500.mp4", "Front-00", "2024-06-01T22:00:05"),
        ("yard/2024-06-01_22-00-05.mkv", "yard", "2024-06-01T22:00:05"),
        ("2024-06-01 22.00.05 back door.mp4", "back door", "2024-06-01T22:00:05"),
        ("20240601_220005_cam3.ts", "cam3", "2024-06-01T22:00:05"),
        ("gate_2024-06-01_22h00m05s.mp4", "gate", "2024-06-01T22:00:05"),
        ("gate-20240601-2200.mp4", "gate", "2024-06-01T22:00:00"),
        ("gate_2024-06-01T22:00:05Z.mp4", "gate", "2024-06-01T22:00:05+00:00"),
        ("gate_20240601T220005+0530.mp4", "gate", "2024-06-01T22:00:05+05:30"),
        ("Door 6-21-2024, 10.00.05pm GMT-5.mp4", "Door", "2024-06-21T22:00:05-05:00"),
        ("gate 21.06.2024 22-00-05.avi", "gate", "2024-06-21T22:00:05"),
        ("2024-06-01/22/drive/00.05.mp4", "drive", "2024-06-01T22:00:05+00:00"),
        ("20240601/22/07.mp4", "export", "2024-06-01T22:07:00"),
        ("gate_1717279205.mp4", "gate", "2024-06-01T22:00:05+00:00"),
        ("gate_20241301220005.mp4", "gate", None),
        ("cam2.mp4", "cam2", None),
        ("clip_0007.mp4", "clip", None),
    ],
)
def test_names(name, camera, when):
    root = PurePosixPath("/media/export")
    named = time_in_name(root / name)
    assert (camera_name(root / name, root), named and named.moment) == (camera, when and datetime.fromisoformat(when))


def test_a_date_that_reads_both_ways_is_unsure():
    assert [time_in_name(PurePosixPath(f"{day}-06-2024 22.00.05.mp4")).unsure for day in ("01", "06", "21")] == [
        1,
        0,
        0,
    ]


def clues(day, *times, modified=None):
    moments = [datetime.fromisoformat(f"{day}T{text}") for text in times]
    return [Clue(Path(str(n)), 1800, modified or n, moment, Clock.NAME) for n, moment in enumerate(moments)]


@pytest.mark.parametrize(
    "files",
    [
        clues("2024-03-31", "00:00", "00:30", "02:00", "02:30"),
        clues("2024-10-27", "00:30", "01:00", "01:30", "01:00", "01:30", "02:00"),
        clues("2024-10-27", "00:30", "01:00", "01:30", "01:00", "01:30", "02:00", modified=5),
        clues("2024-10-27", "00:45", "01:15", "01:45", "01:15", "01:45", "02:15"),
    ],
    ids=["forward", "back", "back, copied at once", "back, in mid-file"],
)
def test_the_timeline_is_unbroken_across_a_clock_change(files):
    starts = place(files, LONDON)
    assert set(np.diff([start.moment for start in starts])) == {1800}
    assert {start.clock for start in starts} == {Clock.NAME}


def test_a_lone_file_in_the_repeated_hour_is_a_guess():
    assert place(clues("2024-10-27", "01:10"), LONDON)[0].clock is Clock.GUESS


def test_files_with_no_time_are_guessed_and_never_overlap():
    def starts(*modified):
        files = [Clue(Path(f"clip{10 - n}"), 60, moment, None, Clock.GUESS) for n, moment in enumerate(modified)]
        return [(start.moment, start.clock) for start in place(files, LONDON)]

    assert starts(1000, 2000) == [(940, "guess"), (1940, "guess")]
    assert starts(1000, 1001) == [(940, "guess"), (880, "guess")]


def test_the_user_corrects_a_camera_or_one_file():
    files = clues("2024-01-01", "00:00", "00:30")
    first, second = place(files, Camera("gate", -90, "UTC", {"1": 5.0}))
    assert first.moment == datetime(2023, 12, 31, 23, 58, 30, tzinfo=UTC).timestamp()
    assert (second.moment, second.clock) == (5, Clock.USER)
    with pytest.raises(UserError, match="not a time zone"):
        Camera("gate", time_zone="../Mars")


@pytest.mark.parametrize(
    ("name", "written", "clock", "year"),
    [("a.mp4", 2024, "metadata", 2024), ("a_20230601_220000.mp4", 2024, "name", 2023), ("a.mp4", 1970, "guess", None)],
)
def test_metadata_counts_when_the_name_is_silent_and_the_clock_was_set(tmp_path, name, written, clock, year):
    with av.open(str(tmp_path / name), "w") as output:
        output.metadata["creation_time"] = f"{written}-06-01T22:00:00Z"
        stream = output.add_stream("libx264", 25, width=32, height=32)
        output.mux(stream.encode(av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))) + stream.encode())
    found = probe(tmp_path / name)
    assert (found.clock, found.stated and found.stated.year) == (clock, year)


def test_a_dahua_file_carries_its_own_clock(shared):
    assert probe(shared / "cases/video/dvr_dhav.dav").stated == datetime(2024, 6, 1, 12)
