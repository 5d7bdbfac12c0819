"""Resuming, changed files, marks, masks and coverage."""

import os
import shutil
import sqlite3
from dataclasses import replace
from datetime import time
from itertools import islice

import pytest

from core.errors import FileError, UserError
from footage.cameras import Shape
from footage.coverage import coverage
from footage.events import Verdict
from footage.scan import run
from footage.spans import total
from footage.store import Store

ABOVE, BELOW = ("person", (2, 20, 60), (5, 140, 60)), ("car", (8, 60, 200), (13, 290, 200))
ROAD = Shape("road", ((0, 320), (640, 320), (640, 480), (0, 480)), (640, 480))


@pytest.fixture
def examined(monkeypatch):
    """The name of the file of each stretch that is examined."""
    names, examine = [], run.examine
    monkeypatch.setattr(run, "examine", lambda video, *rest: names.append(video.path.name) or examine(video, *rest))
    return names


def found(events):
    return [(event.label, event.start, event.end, event.trail.best.box) for event in events]


def test_a_stopped_scan_resumes_to_the_same_events(yard, examined):
    yard.film(28, ABOVE, BELOW, ("person", (17, 20, 120), (24, 300, 120)))
    steps = yard.steps()
    listed, first = islice(steps, 2)
    steps.close()
    assert (listed.done, first.done, first.total, first.seconds_left > 0) == (0, 10, 28, True)
    assert [event.label for event in yard.events()] == ["person", "car"]
    examined.clear()
    resumed = yard.scan()
    assert len(examined) == 2
    yard.model.write_bytes(b"another")
    assert found(yard.scan()) == found(resumed)
    assert (len(resumed), len(examined)) == (3, 5)


def test_only_new_and_changed_files_are_examined_and_a_bad_one_stops_nothing(yard, examined):
    first = yard.film(6, ABOVE)
    (yard.footage / "gate_20240601_215900.mp4").write_bytes(b"not a video")
    assert len(yard.scan()) == 1
    assert "not a video" in yard.store.recordings()[0].problem
    second = yard.film(6, ABOVE, name="gate_20240601_230000.mp4")
    assert len(yard.scan()) == 2
    yard.film(7)
    assert [event.recording.path for event in yard.scan()] == [second]
    assert examined == [first.name, second.name, first.name]


def test_moved_footage_keeps_its_events_and_is_not_examined_again(yard, examined):
    yard.film(6, ABOVE)
    (before,) = yard.scan()
    yard.footage = shutil.move(yard.footage, yard.footage.with_name("elsewhere"))
    (after,) = yard.scan()
    assert (after.id, after.recording.path.parent, len(examined)) == (before.id, yard.footage, 1)


def test_marks_survive_a_new_scan_but_do_not_pass_to_other_footage(yard):
    path = yard.film(14, ABOVE, BELOW)
    person, car = yard.scan()
    yard.store.mark([person.id], Verdict.CONFIRMED, "it's 'him'; --")
    yard.store.mark([car.id], Verdict.DISMISSED)
    marks = [(person.id, Verdict.CONFIRMED, "it's 'him'; --"), (car.id, Verdict.DISMISSED, "")]
    yard.model.write_bytes(b"another")
    assert [(event.id, event.verdict, event.note) for event in yard.scan()] == marks
    os.utime(path, (1, 1))
    assert [(event.id, event.verdict, event.note) for event in yard.scan()] == marks
    yard.film(6, ABOVE)
    assert [event.verdict for event in yard.scan()] == [Verdict.NEW]


def test_a_mask_hides_at_once_and_lifting_it_examines_again(yard):
    yard.film(14, ABOVE, BELOW)
    yard.scan()
    yard.store.save_camera(replace(yard.camera, masks=(ROAD,)))
    assert [event.label for event in yard.events()] == ["person"]
    assert len(yard.events(masked=True)) == 2
    yard.model.write_bytes(b"another")
    yard.scan()
    assert len(yard.events(masked=True)) == 1
    yard.store.save_camera(replace(yard.camera, masks=()))
    assert len(yard.scan()) == 2


def test_filters(yard):
    yard.film(14, ABOVE, BELOW, name="gate_20240601_235953.mp4")
    yard.scan()
    thin = Shape("thin", ((80, 40), (82, 40), (82, 80), (80, 80)), (320, 240))
    gate = Shape("gate", ((100, 150), (100, 240)), (320, 240))
    yard.store.save_camera(replace(yard.camera, zones=(ROAD, thin), lines=(gate,)))
    expected = [
        ({"labels": ["Person"]}, "person"),
        ({"labels": ["bus"]}, ""),
        ({"zone": "road"}, "car"),
        ({"zone": "thin"}, "person"),
        ({"zone": thin, "labels": ["car"]}, ""),
        ({"line": "gate"}, "car"),
        ({"min_dwell": 4}, "car"),
        ({"min_height": 25.2}, "person"),
        ({"since": 6}, "car"),
        ({"until": 3}, "person"),
        ({"since": time(23), "until": time(1)}, "person car"),
        ({"since": time(0), "until": time(6)}, "car"),
        ({"since": time(22)}, "person car"),
        ({"until": time(0)}, "person"),
        ({"until": yard.at("23:59:56")}, "person"),
    ]
    assert [(each, " ".join(event.label for event in yard.events(**each))) for each, _ in expected] == expected
    with pytest.raises(UserError, match=r'no zone "yard"; it has road, thin'):
        yard.events(zone="yard")
    yard.store.save_camera(replace(yard.camera, clock_offset=-60))
    assert len(yard.events(until=time(0))) == 2


def test_one_action_dismisses_what_repeats_in_one_place_but_not_a_passer_by(yard):
    repeats = [("person", (start, 200, 100), (start + 1.5, 201, 100)) for start in (1, 10, 19)]
    yard.film(28, *repeats, ("person", (23, 100, 100), (27, 300, 100)))
    first, second, _, _ = yard.scan()
    yard.store.mark([second.id], Verdict.CONFIRMED)
    assert yard.listing.dismiss_repeats(first.id) == 2
    yard.model.write_bytes(b"another")
    assert [event.verdict for event in yard.scan()] == ["dismissed", "confirmed", "dismissed", "new"]


def test_coverage_accounts_for_every_second(yard):
    yard.film(10, weather=lambda rgb, seconds: rgb // 40 if seconds > 5 else rgb)
    yard.film(5, name="gate_20240601_220030.mp4")
    yard.film(5, name="gate_20240601_220035.mp4")
    steps = yard.steps()
    list(islice(steps, 3))
    steps.close()
    (covered,) = coverage(yard.store, yard.at("21:59:50"), yard.at("22:01:00"))
    kinds = covered.examined, covered.blind, covered.gaps, covered.unscanned, covered.damage
    assert [total(spans) for spans in kinds] == pytest.approx([10, 5, 50, 5, 0], abs=0.4)
    assert (sum(map(total, kinds)), covered.smallest) == (pytest.approx(70), 12)


def test_two_scans_cannot_write_one_folder(yard):
    yard.film(1)
    steps = yard.steps()
    next(steps)
    with pytest.raises(FileError, match="another scan"):
        yard.scan()
    steps.close()


def test_other_files_are_not_taken_for_a_scan(tmp_path):
    with pytest.raises(FileError, match="no scan here"):
        Store(tmp_path)
    Store(tmp_path, create=True).close()
    connection = sqlite3.connect(tmp_path / "scan.sqlite")
    connection.execute("PRAGMA user_version = 99")
    connection.close()
    with pytest.raises(FileError, match="newer"):
        Store(tmp_path)
    (tmp_path / "scan.sqlite").write_bytes(b"something else" * 99)
    with pytest.raises(FileError, match="not a database"):
        Store(tmp_path, create=True)


def test_a_folder_that_cannot_be_listed_is_reported_until_it_can(yard, monkeypatch):
    yard.film(1)
    locked, scandir = yard.film(1, name="lane/0001.mp4").parent, os.scandir

    def refuse(path):
        if os.fspath(path) == str(locked):
            raise PermissionError(13, "Permission denied", str(locked))
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refuse)
        yard.scan()
    assert [each.path for each in yard.store.recordings() if each.problem] == [locked]
    yard.scan()
    assert [each.scanned for each in yard.store.recordings()] == [1, 1]
