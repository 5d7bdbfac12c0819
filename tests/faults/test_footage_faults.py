"""A full disk, a read-only folder and a lost drive, while scanning and exporting evidence."""

import json

import pytest

from footage.events import Verdict


@pytest.fixture
def night(yard, farwatch, tmp_path):
    """A scan whose one event has the user's note, and a second recording that is still to be scanned."""

    class Night:
        folder = tmp_path / "night"

        def scan(self):
            return farwatch("scan", yard.footage, "--out", self.folder, "--model", yard.model)

        def marks(self):
            listed = farwatch("events", self.folder, "--json")
            assert listed.status == 0, listed.err
            return [(event["label"], event["verdict"], event["note"]) for event in json.loads(listed.out)]

    yard.film(2, ("person", (0.3, 20, 60), (1.8, 140, 60)))
    Night().scan()
    farwatch("mark", Night.folder, 1, "--confirm", "--note", "at the gate")
    yard.film(2, ("car", (0.3, 60, 200), (1.8, 290, 200)), name="gate_20240601_230000.mp4")
    return Night()


MARKED, NEW = ("person", Verdict.CONFIRMED, "at the gate"), ("car", Verdict.NEW, "")


def test_a_scan_that_cannot_write_says_so_and_resumes(night, full_disk, read_only):
    for fault in (full_disk(), full_disk(40_000), read_only(night.folder)):
        with fault:
            outcome = night.scan()
        assert (outcome.status, outcome.err.count("\n")) == (1, 1)
        assert str(night.folder) in outcome.err and "cannot be written" in outcome.err
        assert night.marks() == [MARKED]
    assert night.scan().status == 0 and night.marks() == [MARKED, NEW]


def test_a_scan_in_a_read_only_folder_is_read_but_not_marked(night, farwatch, read_only):
    with read_only(night.folder):
        assert night.marks() == [MARKED]
        refused = farwatch("mark", night.folder, 1, "--dismiss")
    assert refused.status == 1 and "cannot be written" in refused.err


def test_a_drive_lost_during_a_scan_costs_no_event_or_note(night, yard, unplugged):
    from footage.scan.run import scan
    from footage.store import Store

    with Store(night.folder) as store:
        steps = scan([yard.footage], store, yard.model)
        next(steps)
        with unplugged(yard.footage, mount_point=True):
            list(steps)
            assert [recording.problem for recording in store.recordings()] == [None, "no such file"]
            assert str(yard.footage) in night.scan().err and night.marks() == [MARKED]
    assert night.scan().status == 0 and night.marks() == [MARKED, NEW]


def test_evidence_and_frames_that_cannot_be_written_leave_nothing(
    night, yard, farwatch, tmp_path, full_disk, read_only
):
    from footage.store import Store

    drive = tmp_path / "drive"
    drive.mkdir()
    export = "export", night.folder, 1, "--out", drive / "bundle", "--roll", 0
    frames = "frames", min(yard.footage.iterdir()), drive
    with Store(night.folder):  # Holds the scan's own files open, so that only the output meets the limit.
        for command, named in ((export, drive / "bundle"), (frames, drive / "gate_20240601_220000_000000.jpg")):
            for fault, cause in ((full_disk(3000), "File too large"), (read_only(drive), "Permission denied")):
                with fault:
                    outcome = farwatch(*command)
                assert (outcome.status, outcome.err) == (1, f"farwatch: {named}: cannot be written ({cause})\n")
                assert list(drive.iterdir()) == []
