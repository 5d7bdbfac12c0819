"""Keeps the event list and the timeline in step with the scan and the filters."""

import math
import time
from datetime import time as time_of_day
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QTimeEdit

from app.review.archive import Archive
from app.review.lanes import activity_lane, as_spans, condition_lanes
from app.review.listing import Listing, read_cards, read_listing
from footage.events import Verdict
from footage.query import Filter
from footage.recordings import Recording
from footage.trail import MOTION
from widgets.review.cards import Card
from widgets.review.events import offer_choices
from widgets.review.timeline import Lane

if TYPE_CHECKING:
    from app.review.workspace import ReviewWorkspace

NEVER_MOVED = "Never moved"
GROUPS: dict[str, tuple[Verdict, ...]] = {
    "Not dismissed": (Verdict.NEW, Verdict.CONFIRMED),
    "To review": (Verdict.NEW,),
    "Confirmed": (Verdict.CONFIRMED,),
    "Dismissed": (Verdict.DISMISSED,),
    NEVER_MOVED: (),
}
CARDS_KEPT = 400
ACTIVITY_MS = 500
SCAN_SHARE = 0.1  # of the time may go on reading a running scan again


class Browser(QObject):
    listed = Signal()

    def __init__(self, review: "ReviewWorkspace") -> None:
        super().__init__(review)
        self._review, self._panel, self._filters = review, review.panel, review.panel.filters
        self.listing: Listing | None = None
        self.current: int | None = None  # an event's id
        self._asked = 0
        self._rested_at = 0.0
        self._wanted_rows: set[int] = set()
        self._top_row = 0
        self._conditions: tuple[list[Recording], str, list[Lane]] = ([], "", [])
        self._drawn: object = None
        self._filters.changed.connect(self.refresh)
        self._panel.unexplained.clicked.connect(lambda: self._filters.choose_class(MOTION))
        self._panel.list.cards.wanted.connect(self._want_card)
        review.navigator.recording_changed.connect(self.refresh)
        self._activity_timer = QTimer(self, interval=ACTIVITY_MS)
        self._activity_timer.timeout.connect(self._draw_lanes)
        self._activity_timer.start()

    @property
    def row(self) -> int | None:
        return self.listing.row_of(self.current) if self.listing else None

    @property
    def filter(self) -> Filter:
        form, group = self._filters, self._filters.group.currentText()
        since, until = map(self._moment, (form.since, form.until)) if form.timed.isChecked() else (None, None)
        labels, cameras = ([box.currentData()] if box.currentIndex() > 0 else [] for box in (form.label, form.camera))
        heights = form.shortest.value(), form.tallest.value() or math.inf
        stays = form.briefest.value(), form.longest.value() or math.inf
        places = form.zone.currentData(), form.line.currentData()
        return Filter(labels, cameras, GROUPS[group], since, until, *heights, *stays, *places, group == NEVER_MOVED)

    def start(self, archive: Archive) -> None:
        self.listing = self.current = None
        self._panel.list.show_rows(0, {}, None)
        self._filters.set_elapsed(archive.recordings[0].duration if archive.timeless else None)
        archive.edited.connect(self.refresh)
        self._filters.clear()

    def scan_advanced(self) -> None:
        if time.monotonic() >= self._rested_at:
            self._rested_at = math.inf
            self.refresh()

    def refresh(self) -> None:
        archive, recording = self._review.archive, self._review.navigator.recording
        if archive is None:
            return
        self._asked = asked = self._asked + 1
        wanted, camera, in_view = self.filter, recording.camera.name if recording else "", self._in_view()

        def read() -> Listing | None:
            if asked != self._asked:
                return None
            began = time.monotonic()
            try:
                listing = read_listing(archive, wanted, camera, in_view)
                if self._conditions[0] is not listing.recordings or self._conditions[1] != camera:
                    own = [each for each in listing.recordings if each.camera.name == camera]
                    self._conditions = listing.recordings, camera, condition_lanes(archive.store, own)
                return listing
            finally:
                self._rested_at = began + (time.monotonic() - began) / SCAN_SHARE

        archive.ask(read, lambda listing: self._show(archive, listing) if listing and asked == self._asked else None)

    def describe(self) -> None:
        """The heading, and what to say when the list is empty."""
        listing, panel, scanning = self.listing, self._panel, self._review.scanning
        count = len(listing.selection) if listing else 0
        waiting = listing.count(Verdict.NEW) if listing else 0
        noun = "still object" if self._filters.group.currentText() == NEVER_MOVED else "event"
        panel.heading.setText(f"{count:,} {noun}{'s' * (count != 1)}" if count else "Events")
        panel.waiting.setText(
            "" if noun != "event" or not count else f"{waiting:,} to review" if waiting else "all reviewed"
        )
        panel.set_unexplained(listing.unexplained if listing else 0)
        if count:
            panel.show_list()
        elif listing and (listing.unfiltered or noun != "event"):
            panel.show_nothing("None to show", "Filters, masks or your verdicts hide everything that the scan found.")
        elif scanning.running:
            panel.show_nothing("Looking…", "Events appear here as they are found.")
        elif scanning.complete:
            panel.show_nothing("Nothing found", "A coverage report says how much was examined, and what could not be.")
        else:
            panel.show_nothing("Not scanned yet", "Scan to list everyone and everything that came.")

    def _moment(self, edit: QTimeEdit) -> time_of_day | float:
        chosen, archive = edit.time(), self._review.archive
        if archive and archive.timeless:
            return chosen.msecsSinceStartOfDay() / 1000
        return time_of_day(chosen.hour(), chosen.minute())

    def _in_view(self) -> list[int]:
        view = self._panel.list
        if self.listing is None:
            return []
        first = max(view.rowAt(0), 0)
        return [*self.listing.selection.ids[first : first + 12].tolist(), *([self.current] if self.current else [])]

    def _show(self, archive: Archive, listing: Listing) -> None:
        self.listing, self._wanted_rows = listing, set()
        was_timeless = archive.timeless
        archive.set_recordings(listing.recordings)
        if archive.timeless != was_timeless:
            self._filters.set_elapsed(archive.recordings[0].duration if archive.timeless else None)
            self._filters.announce()
        self._review.navigator.busy = listing.busy
        self._panel.list.show_rows(len(listing.selection), listing.cards, self.row)
        form, cameras = self._filters, archive.cameras
        offer_choices(form.label, "Any class", listing.selection.label_names)
        offer_choices(form.zone, "Any zone", sorted({zone.name for each in cameras.values() for zone in each.zones}))
        offer_choices(form.line, "Any line", sorted({line.name for each in cameras.values() for line in each.lines}))
        offer_choices(form.camera, "Every camera", list(cameras))
        form.form.setRowVisible(form.camera, len(cameras) > 1)
        self.describe()
        self._draw_lanes()
        self.listed.emit()

    def _want_card(self, row: int) -> None:
        archive, listing = self._review.archive, self.listing
        if archive is None or listing is None or row in self._wanted_rows:
            return
        self._wanted_rows.add(row)
        model, view = self._panel.list.cards, self._panel.list
        if len(model.cards) > CARDS_KEPT:
            model.cards = {near: card for near, card in model.cards.items() if abs(near - row) < CARDS_KEPT // 4}
        self._top_row = view.rowAt(0)

        def read() -> dict[int, Card]:
            scrolled_past = abs(row - self._top_row) > 30  # Dragging the scroll bar asks for thousands.
            return {} if scrolled_past else read_cards(archive, listing.selection, [row])

        def put(cards: dict[int, Card]) -> None:
            if listing is self.listing:
                self._wanted_rows.discard(row)
                if cards:
                    model.put(row, cards[row])

        archive.ask(read, put)

    def _draw_lanes(self) -> None:
        review = self._review
        live, recording = review.viewing.live, review.navigator.recording
        state = self.listing, live, live and live.analysed, recording
        if recording is None or state == self._drawn:
            return
        self._drawn = state
        lanes = [*(self.listing.lanes if self.listing else ()), *self._conditions[2]]
        examined = as_spans(
            [(each.start, each.start + each.scanned) for each in review.navigator.neighbours if each.scanned]
        )
        if live and not lanes:
            activity, seen = activity_lane(live, recording.start)
            lanes, examined = [activity], np.vstack([examined, seen])
        review.transport.timeline.set_lanes(lanes, examined)
