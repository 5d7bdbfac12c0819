"""Scripts for the window. Each yields its steps: a name, what the user does, and how to tell that it is done."""

import os
import time
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication

from app.window import MainWindow
from app.workers import Worker
from app.workspace import Request
from benchmarks.features.probe import report
from widgets.dataset.dialogs import ExportDialog

PATIENCE = 600  # seconds for one step
REST = 0.002  # between turns of the event loop


def opening(window, name, source):
    return lambda: window.open_in(name, Request(source))


def idle(workspace):
    workers = workspace.findChildren(Worker)
    return lambda: not any(worker.busy for worker in workers)


def triggering(workspace, *names):
    return lambda: [workspace.commands[name].trigger() for name in names]


def choose(box, row):
    box.setCurrentIndex(row)
    box.activated.emit(row)


def label(window, source):
    window.workspace("train")  # Its first visit is timed in its own script.
    space = window.visit("label")
    desk, settled = space.desk, idle(space)

    def shown():
        return desk.editable

    yield "open", opening(window, "label", source), shown
    yield "count every image's boxes", lambda: None, settled
    yield "next image", triggering(space, "next"), shown
    yield "edit and save", triggering(space, "next_box", "nudge_Right"), lambda: not desk.editor.has_unsaved
    yield "filter the list", lambda: space.images.search.setText("car"), lambda: True
    steps, merge = len(desk.editor.history.done), partial(space.classes.rename, "bus", "car")
    yield "merge a class in every image", merge, lambda: len(desk.editor.history.done) > steps
    yield "go to Train while that is saved", lambda: window.visit("train"), lambda: not desk.editor.has_unsaved
    yield "", lambda: None, idle(window)  # Not reported: Train is counting the labels.
    yield "come back", lambda: (window.visit("label"), QApplication.processEvents()), lambda: not space.opening.busy
    yield "undo the merge", triggering(space, "undo"), lambda: True


def crowded(window, source):
    space = window.visit("label")
    desk = space.desk
    yield "open", opening(window, "label", source), lambda: desk.editable and not space._check_soon.isActive()
    yield "move all and save", triggering(space, "select_all", "nudge_Right"), lambda: not desk.editor.has_unsaved


def checking(window, source):
    space = window.visit("dataset")
    yield "open", opening(window, "dataset", source), lambda: space.contents
    yield "check, with duplicates", lambda: None, lambda: space.checked


def dataset(window, source):
    yield from checking(window, source)
    space = window.current
    gallery, settled = space.gallery, idle(space)

    def pictured():
        wall = gallery.wall
        return settled() and wall.pictures and not wall._missing

    def confirm(command):
        space.commands[command].trigger()
        next(each for each in space.findChildren(ExportDialog) if each.isVisible()).confirm.click()
        assert space.exporting.worker.busy

    def delete_one():
        gallery.wall.setCurrentIndex(gallery.wall.model().index(0))
        space.commands["remove"].trigger()

    yield "gallery", triggering(space, "gallery"), pictured
    yield "another class and order", lambda: (choose(gallery.classes, 1), choose(gallery.order, 3)), settled
    yield "delete a box", delete_one, lambda: settled() and space.commands["undo"].isEnabled()
    yield "convert", lambda: confirm("convert"), settled
    yield "split", lambda: confirm("split"), settled


def large_dataset(window, source):
    yield from checking(window, source)
    yield "read again", triggering(window.current, "refresh"), idle(window.current)


def train(window, _):
    yield "open", lambda: window.visit("train"), lambda: True
    space = window.current
    chosen = space.queue.course(space.queue.jobs[0])
    last = space.panel.jobs.count() - 1
    yield "show another run", lambda: space.panel.jobs.setCurrentRow(last), lambda: chosen.learnt > 0.999


def library(window, _):
    space = window.visit("train")
    yield "open", triggering(space, "library"), lambda: space.models.entries


def new_footage(window, source):
    space = window.visit("review")
    yield "open", opening(window, "review", source), lambda: space.browser.listing


def review(window, source):
    space = window.visit("review")
    browser, cards = space.browser, space.panel.list

    def relisted():
        before = browser.listing
        return lambda: browser.listing is not before

    yield "open", opening(window, "review", source), lambda: browser.listing and browser.listing.lanes
    yield "filter by class", lambda: choose(space.panel.filters.label, 1), relisted()
    yield "scroll to the end", cards.scrollToBottom, lambda: cards.cards.rowCount() - 1 in cards.cards.cards
    yield "play the next event", triggering(space, "next_event"), lambda: space.player.playing
    yield "dismiss it", triggering(space, "dismiss"), relisted()
    yield "zoom the timeline", triggering(space, "timeline_in"), lambda: True


SCRIPTS = {
    script.__name__: script for script in (label, crowded, dataset, large_dataset, train, library, new_footage, review)
}


def perform(window, act, done, clock) -> tuple[float, float]:
    """Seconds until it is done and painted, and the longest that a key would have waited meanwhile."""
    began = turn = clock()
    give_up, longest = time.monotonic() + PATIENCE, 0.0
    act()
    while True:
        finished = done()
        QApplication.processEvents()
        longest, turn = max(longest, clock() - turn), clock()
        if window.messages.level == "danger" or time.monotonic() > give_up:
            raise SystemExit(f"The step did not finish. {window.messages.text}")
        if finished:
            return turn - began, longest
        time.sleep(REST)


def run(script: str, source: Path, clock) -> None:
    application, window = QApplication([]), MainWindow()
    window.showNormal()
    window.resize(1680, 980)
    for name, act, done in SCRIPTS[script](window, source):
        figures = perform(window, act, done, clock)
        if name:
            report(name, *figures)
    for workspace in window.workspaces.values():
        if scanning := getattr(workspace, "scanning", None):
            scanning.stop()
    application.quit()
    os._exit(0)  # What is still being saved is of no more use.
