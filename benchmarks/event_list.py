"""Times Review's list of 100,000 events, from each action to the repainted window: python -m benchmarks.event_list"""

import os
import tempfile
import time
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
from PySide6.QtWidgets import QApplication

from app.help import DEMO_CLIP
from app.window import MainWindow
from benchmarks.scan import filters
from footage.store import Store, trail_facts
from footage.trail import Trail, View


def make_scan(folder: Path) -> None:
    """The scan benchmark's events, all with one path and one crop."""
    with closing(filters([DEMO_CLIP], folder)) as steps:
        next(steps)
    path = np.array([[1, 10, 10, 20, 40], [3, 90, 10, 100, 40]], "<f8")
    facts = trail_facts(Trail(path, (384, 288), View(10, 1, (10, 10, 20, 40), 0.9, 1), votes={"person": 1}))
    crop = cv2.imencode(".jpg", np.random.default_rng(0).integers(0, 255, (128, 128, 3), np.uint8))[1].tobytes()
    with Store(folder) as store:
        store.database.rows("INSERT INTO trails SELECT id, ?, ?, ? FROM events", (facts, path.tobytes(), crop))


def measure(window: MainWindow, name: str, act, done) -> None:
    began = turn = time.perf_counter()
    act()
    longest = 0.0
    while not done() and turn - began < 20:
        QApplication.processEvents()
        longest, turn = max(longest, time.perf_counter() - turn), time.perf_counter()
        time.sleep(0.001)
    window.repaint()
    print(f"{name:<22}{1000 * (time.perf_counter() - began):5.0f} ms, longest GUI stall {1000 * longest:.0f} ms")


def go_through(window: MainWindow, folder: Path) -> None:
    review = window.visit("review")
    browser, form, cards = review.browser, review.panel.filters, review.panel.list

    def relisting(name: str, act) -> None:
        before = browser.listing
        measure(window, name, act, lambda: browser.listing is not before and browser.listing.lanes)

    def choose(box, row: int) -> None:
        box.setCurrentIndex(row)
        box.activated.emit(row)

    relisting("open", lambda: window.open_path(folder))
    relisting("filter by class", lambda: choose(form.label, 1))
    relisting("and by zone", lambda: choose(form.zone, 1))
    relisting("clear the filters", form.clear)
    measure(window, "scroll to the end", cards.scrollToBottom, lambda: cards.cards.rowCount() - 1 in cards.cards.cards)
    measure(window, "next event", review.commands["next_event"].trigger, lambda: review.player.playing)
    relisting("dismiss", review.commands["dismiss"].trigger)
    measure(window, "zoom the timeline", review.commands["timeline_in"].trigger, lambda: True)


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ["FARWATCH_HOME"] = home
        make_scan(Path(home, "scan"))
        application, window = QApplication([]), MainWindow()
        window.show()
        go_through(window, Path(home, "scan"))
        window.close()
        application.quit()


if __name__ == "__main__":
    main()
