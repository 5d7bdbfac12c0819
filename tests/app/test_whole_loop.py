"""From footage to a new model and back, through the window and its real child processes."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog

from app import catalogue, library
from app.train.jobs import State
from core.images import IMAGE_SUFFIXES
from core.origin import read_origin
from core.walking import files_below
from tests.app.label.conftest import Annotator
from tests.footage.conftest import FPS, Yard
from tests.support.guessing import guesser
from training.plan import Plan

SLOW = 180_000  # Milliseconds. A child runs at low priority, so a busy machine starves it.
LEFT = Qt.MouseButton.LeftButton
MISSES = 3


def walker_at(frame):
    x = round(30 + 60 * (frame / FPS - 1))
    return x - 5, 174, x + 5, 200


def test_scan_mark_a_miss_label_split_train_and_compare(qtbot, window, press, tmp_path):
    def until(condition):
        qtbot.waitUntil(lambda: bool(condition()), timeout=SLOW)

    def dialog():
        return next((each for each in window.findChildren(QDialog) if each.isVisible()), None)

    yard = Yard(tmp_path)
    with yard.store:
        yard.film(6, ("person", (1, 30, 200), (5, 270, 200)))
    blind = guesser(tmp_path / "blind.onnx", [])
    library.set_default(catalogue.add_import(blind, "blind", blind))

    window.open_path(yard.footage)
    until(lambda: window.current and window.current.player.shot and window.current.scanning.complete)
    review = window.current
    until(lambda: review.panel.list.cards.cards)
    assert [card.label for card in review.panel.list.cards.cards.values()] == ["motion"]

    press("Space" if review.player.playing else "Esc", "Home")
    for sent in range(1, MISSES + 1):
        press(*["Right"] * 14)
        until(lambda: review.player.shot.frame.index == review.player.index)
        press("M")
        until(lambda sent=sent: window.dataset and len(files_below(window.dataset, IMAGE_SUFFIXES)) == sent)

    press("Ctrl+2")
    annotator = Annotator(window, qtbot, press)
    annotator.wait(lambda: annotator.desk.is_open)
    annotator.press("Home")
    drawn = []
    for _ in range(MISSES):
        drawn.append(walker_at(read_origin(annotator.desk.image).frame))
        annotator.draw(*drawn[-1])
        annotator.press("D")

    press("Ctrl+3")
    until(window.current.commands["split"].isEnabled)
    press("Ctrl+Shift+E")
    asking = dialog()
    split = asking.out
    qtbot.mouseClick(asking.confirm, LEFT)
    until(lambda: dialog() not in (None, asking))
    qtbot.mouseClick(dialog().follow, LEFT)
    until(lambda: window.dataset == split)
    annotator.back_to_window()

    press("Ctrl+4")
    train = window.current
    train.starting.set_values({"epochs": "1", "batch": "2", "crop": "64", "optimiser": "adamw"})
    until(lambda: "labelled image" in train.panel.summary.text())
    qtbot.mouseClick(train.panel.train, LEFT)
    job = train.runs.job
    until(lambda: not job.state.live)
    assert job.state is State.FINISHED, job.fault
    learnt = [each for sample in Plan.load(job.folder).dataset.samples for each in sample.annotations]
    assert learnt and all(each.label == "person" and tuple(map(round, each.box)) in drawn for each in learnt)

    until(train.page.verdict.isVisible)
    qtbot.mouseClick(train.page.verdict.compare, LEFT)
    until(lambda: window.current is review and len(review.player.sources) == 2 and review.player.shot)
    until(lambda: None not in review.player.shot.marks)
    assert [source.choice.model for source in review.player.sources] == ["blind", job.name]
    assert library.default_model() == "blind"
