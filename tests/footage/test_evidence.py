import csv
import hashlib
import json
from pathlib import Path

import av
import numpy as np
import pytest
from lxml import html

from core.errors import FileError
from core.images import load_image
from footage.evidence.bundle import Options, export
from footage.evidence.manifest import verify
from footage.evidence.original import copy_original
from footage.evidence.privacy import Blurrer
from footage.recordings import find_footage
from footage.trail import Trail, View
from footage.video import Video
from tests.footage.conftest import ColourModel

WALKER, BYSTANDER = ("person", (2, 20, 60), (4, 140, 60)), ("person", (0, 200, 200), (6, 200, 200))


@pytest.fixture
def event(yard):
    yard.film(6, WALKER, BYSTANDER)
    return yard.scan()[0]


def exported(yard, numbers, name="bundle", **options):
    folder = yard.footage.parent / name
    assert list(export(yard.store, numbers, folder, Options(roll=0.5, **options)))[-1] == 1
    return folder


def test_a_bundle_holds_the_recorded_stream_and_the_users_words_as_text(yard, event):
    yard.store.mark([event.id], note="=cmd|<script>alert(1)</script>")
    folder, source = exported(yard, [event.id], operator="Zoë <b>"), event.recording.path
    manifest = json.loads((folder / "manifest.json").read_text())
    assert manifest["sources"][0]["sha256"] == hashlib.sha256(source.read_bytes()).hexdigest()
    assert manifest["models"] == [{"name": "colours", "sha256": hashlib.sha256(b"one").hexdigest()}]
    with av.open(str(folder / manifest["originals"][0]["path"])) as copy:
        packets = [bytes(packet) for packet in copy.demux() if packet.size]
    assert len(packets) > 40
    assert b"".join(packets) in source.read_bytes()
    with Video(folder / f"event-{event.id}/overlay.mp4") as overlay:
        assert overlay.duration == pytest.approx(event.dwell + 1, abs=0.25)
    page = html.fromstring((folder / "report.html").read_bytes())
    assert "Zoë <b>" in page.text_content()
    assert not page.xpath("//script | //b")
    assert all((folder / link).is_file() for link in page.xpath("//@src | //@href | //@poster"))
    (row,) = csv.DictReader((folder / "events.csv").read_text("utf-8-sig").splitlines())
    assert (row["label"], row["note"][:5]) == ("person", "'=cmd")
    assert not verify(folder).problems


def test_verify_names_any_file_that_changed(yard, event):
    folder = exported(yard, [event.id])
    for path in [*filter(lambda each: each.is_file(), folder.rglob("*")), event.recording.path]:
        content = path.read_bytes()
        path.write_bytes(content + b" ")
        (problem,) = verify(folder).problems
        assert problem.partition(": ")[0].endswith(path.name)
        path.write_bytes(content)
    (folder / "events.csv").rename(folder / "other.csv")
    event.recording.path.unlink()
    assert verify(folder).problems == ["events.csv: missing", "other.csv: added"]
    assert verify(folder).absent == [str(event.recording.path)]


def test_blur_covers_everyone_but_the_chosen(yard, event):
    plain = load_image(exported(yard, [event.id]) / f"event-{event.id}/frame.jpg").astype(int)
    folder = exported(yard, [event.id], "blurred", blur_with=yard.model, originals=False)
    blurred = load_image(folder / f"event-{event.id}/frame.jpg")
    change, stripe = np.abs(blurred - plain), np.s_[195, 199:202, 1]
    x1, y1, x2, y2 = map(round, event.trail.best.box)
    assert change[y1:y2, x1:x2].mean() < 5
    assert plain[stripe].min() > blurred[stripe].max() + 60
    assert change[100:150].max() < 10
    assert not list(folder.rglob("original*"))


def test_whoever_stands_where_the_chosen_is_guessed_to_be_stays_blurred(yard):
    with Video(yard.film(4, BYSTANDER)) as video:
        frame = video.frame(20)
        path = np.array([[0, 95, 174, 105, 200], [4, 295, 174, 305, 200]], float)
        passer_by = Trail(path, frame.size, View(0, 0, (95, 174, 105, 200), 1, 1), votes={"person": 1})
        blurred = Blurrer(ColourModel(yard.model), [passer_by], []).apply(frame)
        assert frame.rgb[195, 199:202, 1].min() > int(blurred[195, 199:202, 1].max()) + 60
    assert [passer_by.is_hidden(time) for time in (0, 0.4, 2, 3.6, 9)] == [False, False, True, False, False]


def test_blurring_leaves_out_the_originals_unless_they_are_asked_for(yard, event, farwatch, tmp_path):
    for options, kept in (([], False), (["--originals"], True)):
        out = tmp_path / f"bundle{kept}"
        blur = "--blur", "--model", yard.model, "--roll", 0
        assert farwatch("export", yard.store.folder, event.id, "--out", out, *blur, *options).status == 0
        assert bool(list(out.rglob("original*"))) == kept


def test_a_bundle_saved_among_the_footage_is_not_taken_for_more(yard, event):
    assert list(exported(yard, [event.id], "export/bundle").rglob("*.mp4"))
    assert list(find_footage([yard.footage])) == [event.recording.path]


def test_a_recording_whose_metadata_is_not_utf8_is_scanned_and_exported(yard):
    path = yard.film(5, WALKER)
    content = path.read_bytes()
    for tag in (b"VideoHandler", b"Lavf"):  # One is the stream's and one the container's.
        assert tag in content
        content = content.replace(tag, "大门".encode("gbk").ljust(len(tag), b"\xff"))
    path.write_bytes(content)
    path.rename(path.with_name("gate.mp4"))  # With no time in its name, the metadata is searched for one.
    (event,) = yard.scan()
    folder = exported(yard, [event.id])
    with Video(folder / f"event-{event.id}/original.mp4") as copy:
        assert copy.duration > event.dwell
    assert not verify(folder).problems


def test_with_nothing_found_the_report_says_what_was_examined(yard):
    yard.film(3)
    yard.film(3, name="gate_20240601_220009.mp4")
    assert not yard.scan()
    text = " ".join(html.fromstring((exported(yard, []) / "report.html").read_bytes()).text_content().split())
    for words in ("found no events", "0:00:06.0 of 0:00:12.0 (50.0%)", "not recorded", "12 pixels tall"):
        assert words in text


def test_an_empty_folder_is_filled_and_not_replaced(yard, monkeypatch):
    yard.film(1)
    yard.scan()
    folder = yard.footage.parent / "drive"
    folder.mkdir()
    monkeypatch.chdir(folder)
    list(export(yard.store, [], Path(), Options()))
    assert Path("report.html").is_file()
    assert not verify(folder).problems


def test_a_refused_or_cancelled_export_leaves_nothing(yard, event):
    before = set(yard.footage.parent.iterdir())
    steps = export(yard.store, [event.id], yard.footage.parent / "bundle", Options())
    next(steps)
    steps.close()
    with pytest.raises(FileError, match="no event 99"):
        exported(yard, [99])
    with pytest.raises(FileError, match="never overwritten"):
        exported(yard, [event.id], "export")
    yard.film(1)
    with pytest.raises(FileError, match="changed since"):
        exported(yard, [event.id])
    assert set(yard.footage.parent.iterdir()) == before


def test_every_kind_of_recording_can_be_copied(shared, tmp_path):
    for path in sorted(set((shared / "cases/video").iterdir()) - {shared / "cases/video/no_index.mp4"}):
        with Video(path) as video:
            copied, start = copy_original(video, (1.05, 1.7), tmp_path / path.stem)
            with Video(copied) as copy, av.open(str(copied)) as container:
                assert [each.name for each in container.streams.audio] == ["aac"] * ("g711" in path.name)
                assert start + copy.duration >= 1.7
                for seconds in (1.1, 1.6):
                    own = copy.frame(copy.index_at(seconds - start))
                    assert np.array_equal(own.rgb, video.frame(video.index_at(seconds)).rgb), path.name
