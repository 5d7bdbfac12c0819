from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from app.review import analysis
from app.workspace import Request
from core.images import load_image
from footage.video import Video
from inference.settings import Mode

SLOW = 20_000
HALF_STEP = 3.25  # of the walker, in pixels: any nearer, and the box is this frame's and no other's


def person_x(marks):
    (person,) = [mark for mark in marks if mark.label == "person"]
    return (person.box[0] + person.box[2]) / 2


def labels(screen):
    return sorted(mark.label for mark in screen.scene.marks)


@pytest.mark.parametrize("speed", [3, 6])
def test_every_overlay_shown_belongs_to_its_frame(qtbot, review, paused, press, speed):
    paused("improved")
    shots = []
    review.player.shown.connect(shots.append)
    review.transport.speed.setCurrentIndex(speed)
    with qtbot.waitSignal(review.player.ended, timeout=SLOW):
        press("Space")
    indices = [shot.frame.index for shot in shots]
    assert indices == sorted(indices) and indices[-1] == 39
    for shot in shots:
        if shot.marks[0]:
            assert person_x(shot.marks[0]) == pytest.approx(30 + 6.5 * shot.frame.index, abs=HALF_STEP)


def test_steps_are_exact_both_ways_however_fast_the_keys_come(review, paused, press, settled, clip):
    paused("improved")
    press(*["Right"] * 23, *["Left"] * 5)
    shot = settled()
    with Video(clip) as video:
        assert shot.frame.index == 18 and np.array_equal(shot.frame.rgb, video.frame(18).rgb)
    assert person_x(shot.marks[0]) == pytest.approx(30 + 6.5 * 18, abs=HALF_STEP)
    press("Home", "Left")
    assert settled().frame.index == 0


def test_going_back_and_filtering_run_no_model(review, paused, press, settled, models):
    paused("improved")
    review.player.seek_frame(25)
    for _ in range(3):
        settled()
        press("Right")
    settled()
    before, screen = models.passes, review.stage.screens[0]
    press("Left", "Left")
    settled()
    assert labels(screen) == ["car", "person"]
    review.transport.confidence.setValue(95)
    assert labels(screen) == []
    review.transport.confidence.setValue(30)
    menu = review.transport.classes.choices
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text() == "car").trigger()
    assert labels(screen) == ["person"]
    assert models.passes == before


def test_a_track_keeps_its_id_when_stepping_back_into_unanalysed_frames(review, paused, press, settled):
    paused("improved")
    review.player.seek_frame(15)
    (later,) = settled().marks[0]
    press("Left")
    (earlier,) = settled().marks[0]
    assert earlier.track == later.track > 0


def test_a_click_on_the_timeline_seeks(qtbot, review, paused, settled):
    paused("improved")
    timeline = review.transport.timeline
    qtbot.mouseClick(
        timeline, Qt.MouseButton.LeftButton, pos=QPoint(round(timeline.x_of(timeline.extent[0] + 3.05)), 30)
    )
    assert settled().frame.index == 30
    assert review.transport.clock.text() == "0:00:03.0"


def test_one_key_finds_the_next_disagreement_and_it_is_counted(qtbot, review, paused, press, settled):
    paused("baseline", "improved")
    press("D")
    qtbot.waitUntil(lambda: review.player.index > 0, timeout=SLOW)
    assert settled().frame.index == 20
    left, right = review.stage.panes
    assert (left.model_button.text(), right.model_button.text()) == ("baseline", "improved")
    assert (left.alone.text(), right.alone.text()) == ("", "1 only here")
    assert [mark.label for mark in left.screen_view.scene.missed] == ["car"]
    press("D")
    qtbot.waitUntil(lambda: "no new disagreement" in review.shell.messages.text, timeout=SLOW)


def test_comparing_modes_and_then_models_returns_to_one_mode(review, paused, press, settled):
    paused("improved")
    press("T")
    settled()
    assert [pane.mode_button.text() for pane in review.stage.panes] == ["Whole frame", "Tiled"]
    press("S")
    assert [(each.choice.model, each.choice.mode) for each in review.player.sources] == [
        ("baseline", Mode.AUTO),
        ("improved", Mode.AUTO),
    ]
    press("S")
    assert len(settled().marks) == 1 and not review.stage.panes[1].isVisible()


def test_the_wheel_zooms_both_panes_and_a_click_pins(qtbot, review, paused):
    paused("baseline", "improved")
    left, right = review.stage.screens
    person = right.scene.marks[0]
    at = right.rect_of(person.box).center()
    wheel = QWheelEvent(at, QPointF(), QPoint(), QPoint(0, 360), Qt.NoButton, Qt.NoModifier, Qt.NoScrollPhase, False)
    QApplication.sendEvent(right, wheel)
    assert left.view == right.view and left.view.zoom > 1.9
    qtbot.mouseClick(right, Qt.MouseButton.LeftButton, pos=right.rect_of(person.box).center().toPoint())
    assert right.pinned == {person.track}
    assert person.track in [inset.mark.track for inset in right.plan.places if inset]


def test_a_box_picked_in_the_left_pane_removes_none_from_the_right(qtbot, review, paused):
    paused("baseline", "improved")
    for screen, counts in zip(review.stage.screens, (False, True), strict=True):
        at = screen.rect_of(screen.scene.marks[0].box).center().toPoint()
        qtbot.mouseClick(screen, Qt.MouseButton.LeftButton, pos=at)
        assert screen.pinned and bool(review.viewing.picked) == counts


def test_each_model_is_shown_from_its_own_confidence_until_the_user_sets_one(review, paused, models, monkeypatch):
    def load(name):
        model = models(Path(name))
        model.card = replace(model.card, confidence=0.95 if name == "improved" else 0.3)
        return model

    monkeypatch.setattr(analysis, "load_model", load)
    paused("baseline", "improved")
    assert [labels(screen) for screen in review.stage.screens] == [["person"], []]
    review.transport.confidence.setValue(93)
    assert [labels(screen) for screen in review.stage.screens] == [[], []]


def test_a_marked_stretch_loops_and_is_saved_as_shown(qtbot, review, paused, press, settled, tmp_path, monkeypatch):
    paused("baseline", "improved")
    press(*["Right"] * 20, "I", *["Right"] * 3, "O")
    settled()
    shown = []
    review.player.shown.connect(lambda shot: shown.append(shot.frame.index))
    press("]", "]", "Space")
    qtbot.waitUntil(lambda: len(shown) > 8, timeout=SLOW)
    assert set(shown) <= {20, 21, 22, 23}
    for keys, name in (("Ctrl+S", "still"), ("Ctrl+Shift+S", "stretch.mp4")):
        monkeypatch.setattr(review, "ask_save", lambda *_, name=name: tmp_path / name)
        press(keys)
        qtbot.waitUntil(lambda name=name: name in review.shell.messages.text, timeout=SLOW)
    with Video(tmp_path / "stretch.mp4") as video:
        assert video.frame_count == 4
        for picture in (load_image(tmp_path / "still.png"), video.frame(2).rgb):
            amber = np.abs(picture.astype(int) - (255, 190, 40)).max(2) < 30
            assert picture.shape[1] >= review.stage.width() and amber[40:].sum() > 200


def test_footage_is_never_overwritten(review, paused, press, clip, monkeypatch):
    paused("improved")
    monkeypatch.setattr(review, "ask_save", lambda *_: clip)
    press("Ctrl+Shift+S")
    assert "footage itself" in review.shell.messages.text


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "no such file"), (b"", "empty"), (b"<b>no</b>" * 99, "not a video")]
)
def test_bad_video_gets_a_message_and_what_was_open_stays(qtbot, review, paused, tmp_path, clip, content, cause):
    paused("improved")
    if content is not None:
        (tmp_path / "bad.mp4").write_bytes(content)
    review.shell.open_in("review", Request(tmp_path / "bad.mp4"))
    qtbot.waitUntil(lambda: "bad.mp4" in review.shell.messages.text, timeout=SLOW)
    assert cause in review.shell.messages.text and review.player.path == clip


def test_with_a_bad_model_the_video_still_plays_and_claims_nothing(qtbot, window, clip, tmp_path):
    (tmp_path / "bad.onnx").write_bytes(b"not a model")
    window.open_in("review", Request(clip, models=(str(tmp_path / "bad.onnx"),)))
    review = window.current
    qtbot.waitUntil(lambda: review.player.index > 1, timeout=SLOW)
    assert "bad.onnx: this is not an ONNX model" in window.messages.text
    assert review.stage.panes[0].found.text() == "No model"


def test_the_demo_plays_both_starter_models(qtbot, window):
    window.commands["demo"].trigger()
    player = window.current.player
    qtbot.waitUntil(lambda: player.index > 2, timeout=60_000)
    assert [source.choice for source in player.sources] == [analysis.Choice("baseline"), analysis.Choice("improved")]
    for screen in window.current.stage.screens:
        assert "person" in labels(screen)
    assert player.loop is not None
