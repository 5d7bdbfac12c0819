import shutil
from datetime import datetime

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QTime, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from app import library
from app.help import DEMO_CLIP
from app.workspace import Request
from core.images import IMAGE_SUFFIXES
from core.origin import read_origin
from core.walking import files_below
from footage.encode import write_video
from footage.evidence.manifest import verify
from footage.store import Store
from footage.video import Video
from tests.footage.conftest import ColourModel, Yard
from widgets.review.camera import CameraDialog
from widgets.review.export import ExportDialog

SLOW = 20_000
LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def until(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=SLOW)


@pytest.fixture
def scan(review, night, tmp_path, until):
    folder = shutil.copytree(night, tmp_path / "scan")
    review.shell.open_path(folder)
    until(lambda: review.player.shot and review.browser.listing and review.browser.listing.lanes)
    return folder


def listed(review):
    selection = review.browser.listing.selection
    return [selection.label_names[label] for label in selection.labels]


def drag(qtbot, screen, start, end):
    qtbot.mousePress(screen, LEFT, pos=screen.to_widget(*start).toPoint())
    qtbot.mouseRelease(screen, LEFT, pos=screen.to_widget(*end).toPoint())


def test_cards_and_lanes_follow_the_wall_clock(review, scan, until):
    assert listed(review) == ["person", "car", "person"]
    cards = review.panel.list.cards.cards
    assert [cards[row].when[:7] for row in range(3)] == ["23:59:3", "23:59:4", "00:00:2"]
    assert not cards[0].crop.isNull()
    lanes = {lane.name: lane.spans for lane in review.transport.timeline.lanes}
    assert len(lanes["person"]) == 2 and len(lanes["car"]) == 1
    assert lanes["no footage"][0, 1] - lanes["no footage"][0, 0] == pytest.approx(30)


def test_an_event_plays_from_before_it_begins_pinned_and_with_no_model(qtbot, review, scan, press, until, models):
    shots, before = [], models.passes
    press("]", "]", "Down")
    review.player.shown.connect(shots.append)
    qtbot.waitSignal(review.player.ended, timeout=SLOW).wait()
    times = [shot.frame.time for shot in shots if shot.frame.time]
    assert times[0] == pytest.approx(2, abs=0.5) and times[-1] == pytest.approx(7, abs=0.5)
    assert {mark.track for shot in shots for mark in shot.marks[0]} == review.stage.screens[0].pinned
    assert models.passes == before


def test_triage_from_the_keyboard_is_stored_and_can_be_undone(qtbot, review, scan, press, until):
    first, second, third = review.browser.listing.selection.ids.tolist()
    press("Down", "C", "X", "N")
    qtbot.keyClicks(review.panel.note, "<b>exit</b> car, 2 men")
    press("Return")
    until(lambda: listed(review) == ["person", "person"])
    review.save_work()
    with Store(scan) as store:
        marks = [(event.verdict, event.note) for event in store.events([first, second, third])]
    assert marks == [("confirmed", ""), ("dismissed", ""), ("new", "<b>exit</b> car, 2 men")]
    press("Ctrl+Z")
    until(lambda: listed(review) == ["person", "car", "person"] and review.browser.current == second)


def test_a_note_that_is_still_being_typed_is_saved_on_closing(qtbot, review, scan, press):
    press("Down", "N")
    qtbot.keyClicks(review.panel.note, "half a thought")
    number = review.browser.current
    review.shell.close()
    with Store(scan) as store:
        assert store.event(number).note == "half a thought"


def test_the_note_leaves_and_comes_back_with_its_event(qtbot, review, scan, press, until):
    note, filters = review.panel.note, review.panel.filters
    press("Down", "N")
    qtbot.keyClicks(note, "red coat")
    press("Return")
    filters.choose_class("car")
    until(lambda: listed(review) == ["car"])
    assert (note.isEnabled(), note.text()) == (False, "")
    filters.choose_class("person")
    until(lambda: listed(review) == ["person", "person"])
    assert (note.isEnabled(), note.text()) == (True, "red coat")


def test_stepping_through_events_shows_each_note_and_changes_none(review, scan, press, until):
    numbers, notes, shown = review.browser.listing.selection.ids.tolist(), ["red coat", "no lights", "runs"], []
    with Store(scan) as store:
        for number, note in zip(numbers, notes, strict=True):
            store.mark([number], note=note)
        for _ in numbers:
            press("Down")
            until(lambda: review.triage.event)
            shown.append(review.panel.note.text())
        review.save_work()
        assert [event.note for event in store.events(numbers)] == notes
    assert shown == notes


def test_a_refusal_to_export_goes_once_events_are_listed_but_other_messages_stay(review, scan, until):
    def list_stays_of(seconds, count):
        review.panel.filters.briefest.setValue(seconds)
        until(lambda: len(listed(review)) == count)

    messages = review.shell.messages
    list_stays_of(60, 0)
    review.commands["export"].trigger()
    assert "No events are listed" in messages.text
    list_stays_of(0, 3)
    assert not messages.text
    list_stays_of(60, 0)
    messages.fail("The disk is full.")
    list_stays_of(0, 3)
    assert messages.text == "The disk is full."


def test_a_repeat_is_dismissed_and_brought_back(review, scan, press, until):
    press("Down", "Shift+X")
    until(lambda: listed(review) == ["car", "person"])
    review.shell.messages.offer_button.click()
    until(lambda: len(listed(review)) == 3)


def test_filters_by_time_across_midnight_and_by_class(review, scan, until):
    filters = review.panel.filters
    filters.since.setTime(QTime(0, 0))
    until(lambda: listed(review) == ["person"])
    filters.since.setTime(QTime(23, 0))
    filters.label.setCurrentText("car")
    filters.label.activated.emit(filters.label.currentIndex())
    until(lambda: listed(review) == ["car"])
    filters.briefest.setValue(60)
    until(lambda: review.panel.empty.isVisible())
    assert "Nothing found" not in review.panel.empty.title.text()


def test_after_a_filter_hides_the_current_event_the_next_is_the_first(review, scan, press, until):
    first, _, _ = review.browser.listing.selection.ids.tolist()
    press("Down", "Down")
    review.panel.filters.choose_class("person")
    until(lambda: listed(review) == ["person", "person"])
    press("Down")
    assert review.browser.current == first


def test_choosing_a_class_points_to_the_movement_that_it_hides(qtbot, review, yard, until):
    yard.film(5, ("person", (1, 20, 60), (3, 140, 60)), ("fox", (1, 20, 200), (3, 140, 200)))
    yard.scan()
    review.shell.open_path(yard.store.folder)
    until(lambda: review.browser.listing and len(listed(review)) == 2)
    assert not review.panel.unexplained.isVisible()
    review.panel.filters.choose_class("person")
    until(review.panel.unexplained.isVisible)
    qtbot.mouseClick(review.panel.unexplained, LEFT)
    until(lambda: listed(review) == ["motion"])


@pytest.mark.parametrize(
    ("keys", "start", "end", "left"),
    [
        ("Shift+Z", (10, 150), (150, 230), ["person"]),
        ("Shift+L", (220, 30), (220, 120), ["car"]),
        ("Shift+M", (100, 30), (318, 120), ["person", "person"]),
    ],
    ids=["zone", "line", "mask"],
)
def test_a_drawn_shape_filters_at_once_and_is_kept(qtbot, review, scan, press, until, keys, start, end, left):
    press(keys)
    drag(qtbot, review.stage.screens[0], start, end)
    until(lambda: listed(review) == left and review.stage.screens[0].figures)
    with Store(scan) as store:
        (camera,) = store.cameras().values()
    (shape,) = camera.zones + camera.lines + camera.masks
    assert shape.points[0] == pytest.approx(start, abs=1)
    review.setup.remove(review.stage.screens[0].figures[0].kind, shape)
    until(lambda: len(listed(review)) == 3)


def test_a_polygon_is_finished_with_enter_and_abandoned_with_escape(qtbot, review, scan, press, until):
    screen = review.stage.screens[0]
    for ending in ("Esc", "Return"):
        press("Shift+Z")
        for corner in ((10, 230), (90, 100), (170, 230)):
            qtbot.mouseClick(screen, LEFT, pos=screen.to_widget(*corner).toPoint())
        press(ending)
    until(lambda: listed(review) == ["person"])
    assert [len(figure.points) for figure in screen.figures] == [3]


def test_skipping_idle_time_plays_each_event_in_order_across_files(review, scan, press, until):
    moments, start = [], review.navigator.moment
    review.player.shown.connect(lambda shot: review.player.playing and moments.append(review.navigator.moment - start))
    press("]", "]", "]", "K")
    until(lambda: "No listed event" in review.shell.messages.text)
    runs = [(2.5, 7.5), (11.5, 16.5), (51.5, 56.5)]
    assert moments == sorted(moments)
    assert all(any(low <= moment <= high for low, high in runs) for moment in moments)
    assert all(any(low <= moment <= high for moment in moments) for low, high in runs)


def test_steps_cross_from_one_file_to_the_next(review, scan, press, until):
    press("PgDown")
    until(lambda: review.transport.clock.text() == "00:00:20.0")
    press("Left")
    until(lambda: review.transport.clock.text() == "23:59:49.9")


def test_correcting_the_clock_and_the_pixel_shape(review, scan, press, until):
    press("Ctrl+T")
    dialog = review.findChild(CameraDialog)
    dialog.time.setTime(QTime(22, 59, 30))
    dialog.shape.setCurrentIndex(dialog.shape.findData(2.0))
    dialog.accept()
    until(lambda: review.player.shot and review.player.shot.frame.size == (640, 240))
    assert review.transport.clock.text() == "22:59:30.0"
    assert review.archive.recordings[1].local().replace(tzinfo=None) == datetime(2024, 6, 1, 23, 0, 20)


def test_a_false_alarm_is_dismissed_and_its_frame_is_ready_in_label(review, scan, press, until):
    press("Down")
    until(lambda: review.triage.event)
    best = review.triage.event.trail.best.frame
    press("F")
    until(lambda: review.shell.dataset and listed(review) == ["car", "person"])
    (image,) = files_below(review.shell.dataset, IMAGE_SUFFIXES)
    assert read_origin(image).frame == best


def test_a_miss_sends_the_frame_on_screen(review, paused, press, settled, until):
    paused("improved")
    press(*["Right"] * 7)
    settled()
    press("M")
    until(lambda: review.shell.dataset)
    assert [read_origin(image).frame for image in files_below(review.shell.dataset, IMAGE_SUFFIXES)] == [7]


def test_a_miss_in_scan_results_proposes_the_parked_car_too(review, press, until, tmp_path, monkeypatch):
    monkeypatch.setattr("footage.scan.run.Model", ColourModel)
    yard, sent = Yard(tmp_path), []
    with yard.store:
        yard.film(8, ("car", (0, 200, 80), (8, 200, 80)), ("person", (4, 30, 200), (6, 130, 200)))
        yard.scan()
    monkeypatch.setattr("app.review.feedback.send_frame", lambda *given: sent.extend(given[3]))
    review.shell.open_in("review", Request(yard.store.folder))
    until(lambda: review.player.shot and listed(review) == ["person"])
    review.player.pause()
    review.player.seek(5)
    until(lambda: [mark.label for mark in review.viewing.shown_marks] == ["person"])
    press("M")
    assert [proposal.annotation.label for proposal in sent] == ["person", "car"]


@pytest.mark.parametrize(("command", "name"), [("export", "Evidence"), ("coverage", "Coverage")])
def test_exports_verify_and_name_the_operator(review, scan, press, until, tmp_path, monkeypatch, command, name):
    monkeypatch.setattr(review, "ask_folder", lambda _: tmp_path)
    press("Down")
    review.commands[command].trigger()
    dialog = review.findChild(ExportDialog)
    dialog.operator.setText("Night shift")
    dialog.accept()
    until(lambda: "Exported" in review.shell.messages.text)
    (folder,) = tmp_path.glob(f"{name} *")
    assert not verify(folder).problems
    assert "Night shift" in (folder / "report.html").read_text("utf-8")
    assert bool(list(folder.rglob("*.mp4"))) == (command == "export")


def test_a_video_with_no_clock_is_reported_on_for_the_seconds_chosen(review, paused, until, tmp_path, monkeypatch):
    paused("improved")
    monkeypatch.setattr(review, "ask_folder", lambda _: tmp_path)
    review.panel.filters.since.setTime(QTime(0, 0, 1))
    review.panel.filters.until.setTime(QTime(0, 0, 3))
    review.commands["coverage"].trigger()
    review.findChild(ExportDialog).accept()
    until(lambda: review.shell.messages.level)
    (report,) = tmp_path.glob("Coverage */report.html")
    assert "of 0:00:02.0" in report.read_text("utf-8")


def test_a_dropped_folder_is_scanned_in_the_background_past_a_bad_file(qtbot, window, tmp_path):
    with Video(DEMO_CLIP) as video:
        walker = (video.frame(index).crop(256, 112, 384, 240) for index in range(95, 110))
        write_video(tmp_path / "ch01_20240601220000.mp4", walker, video.fps)
    (tmp_path / "ch01_20240601230000.mp4").write_bytes(b"broken" * 99)
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(tmp_path)])
    how = Qt.DropAction.CopyAction, dropped, LEFT, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(window, QDragEnterEvent(QPointF(9, 9), *how))
    QApplication.sendEvent(window, QDropEvent(QPointF(9, 9), *how))
    qtbot.waitUntil(lambda: bool(window.current and window.current.scanning.running), timeout=SLOW)
    review = window.current
    assert "ch01_20240601230000.mp4" in window.messages.text
    qtbot.waitUntil(lambda: not review.scanning.running, timeout=120_000)
    assert "person" in listed(review) and "1 file could not be read" in review.panel.status.text()


def test_after_training_the_models_meet_on_the_stretch_of_the_last_mistake(review, scan, press, until, settled):
    video = review.player.path
    review.player.seek(12)
    settled()
    press("M")
    until(lambda: review.shell.dataset)
    press("PgDown")
    until(lambda: review.player.path != video)
    review.shell.open_in("review", Request(scan, models=("baseline", "improved")))
    until(lambda: review.player.playing and review.player.loop == (7, 17))
    assert review.player.path == video


def test_new_and_old_models_open_on_a_stretch_without_closing_the_night(review, scan, until):
    archive = review.archive
    review.shell.open_in("review", Request(archive.recordings[1].path, models=("baseline", "improved"), stretch=(3, 5)))
    until(lambda: review.player.playing and review.player.loop == (3, 5))
    assert review.archive is archive and len(review.player.sources) == 2 and 3 <= review.player.time <= 5


def test_a_new_scan_uses_the_default_model_and_not_one_that_was_only_compared(review, scan, press, until):
    review.shell.open_in("review", Request(scan, models=("improved", "baseline")))
    until(lambda: len(review.player.sources) == 2)
    press("S", "Down")
    until(lambda: review.viewing.live is None)
    assert review.viewing.model_in_use == "improved"
    library.set_default("baseline")
    assert review.viewing.model_in_use == "baseline"
