"""Going through the events from the keyboard: play, confirm, dismiss, note, undo."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex

from app.review.archive import Archive
from core.errors import FileError
from footage.events import Event, Verdict
from widgets.viewport import View

if TYPE_CHECKING:
    from app.review.workspace import ReviewWorkspace

PRE_ROLL, POST_ROLL = 2.0, 1.0
CLOSEST_ZOOM = 4.0
SMALLEST_VIEW = 200  # pixels of footage, below which zooming shows only blur
ON_EVENT = ("replay", "confirm", "dismiss", "dismiss_repeats", "unmark", "note")


class Triage:
    def __init__(self, review: "ReviewWorkspace") -> None:
        self._review, self._browser, self._panel = review, review.browser, review.panel
        self.event: Event | None = None  # the current one, once it has been read
        self._noted: int | None = None  # the event whose note is in the field
        self._note = ""  # that note, which the field shows only while it is enabled
        self._undoings: list[tuple[int, Callable[[], object]]] = []
        self._row = -1  # where the current event was, should it leave the list
        review.commands["zoom_to_events"].setChecked(review.preferences.get("review.zoom_to_events", True))
        review.bind(zoom_to_events=lambda on: review.preferences.set("review.zoom_to_events", on))
        review.bind(next_event=lambda: self._move(1), previous_event=lambda: self._move(-1), undo=self._undo)
        review.bind(replay=lambda: self._choose(self._browser.current), note=self._panel.note.setFocus)
        review.bind(confirm=lambda: self.judge(Verdict.CONFIRMED), dismiss=lambda: self.judge(Verdict.DISMISSED))
        review.bind(unmark=lambda: self.judge(Verdict.NEW, advance=False), dismiss_repeats=self._dismiss_repeats)
        self._panel.list.pressed.connect(self._clicked)
        self._panel.note.editingFinished.connect(self.save_note)
        self._panel.note.returnPressed.connect(review.setFocus)
        self._browser.listed.connect(self._enable)
        self._panel.filters.changed.connect(self._start_from_top)

    def reset(self) -> None:
        self.event, self._noted, self._undoings, self._row = None, None, [], -1
        self._show_note("")
        self._enable()

    def judge(self, verdict: Verdict, advance: bool = True) -> None:
        archive, number, row = self._review.archive, self._browser.current, self._browser.row
        if archive is None or number is None or row is None:
            return
        earlier: list[Verdict] = []

        def mark() -> None:
            earlier.append(archive.store.event(number).verdict)
            archive.store.mark([number], verdict)

        self._undoings.append((number, lambda: archive.store.mark([number], earlier[0] if earlier else None)))
        cards = self._panel.list.cards
        if row in cards.cards:
            cards.put(row, replace(cards.cards[row], verdict=verdict.value))
        if advance:
            self._move(1)
        archive.edit(mark)

    def save_note(self) -> None:
        archive, number, field = self._review.archive, self._noted, self._panel.note
        if archive and number is not None and field.isModified():
            field.setModified(False)
            self._note = text = field.text().strip()
            archive.edit(lambda: archive.store.mark([number], note=text))

    def _show_note(self, text: str) -> None:
        """Never by `clear`, which Qt counts as the user's edit: it would be saved over the event's note."""
        self._note = text
        self._panel.note.setText(text if self._panel.note.isEnabled() else "")

    def _start_from_top(self) -> None:
        """If a filter hides the current event, its row means nothing in the new list."""
        self._row = -1

    def _clicked(self, index: QModelIndex) -> None:
        self._review.setFocus()
        self._choose_row(index.row())

    def _move(self, step: int) -> None:
        self._review.commands["events"].setChecked(True)
        row = self._browser.row
        self._choose_row(max(self._row + min(step, 0), 0) if row is None else row + step)

    def _choose_row(self, row: int) -> None:
        listing = self._browser.listing
        if listing and 0 <= row < len(listing.selection):
            self._choose(int(listing.selection.ids[row]))

    def _choose(self, number: int | None) -> None:
        archive, view = self._review.archive, self._panel.list
        if archive is None or number is None:
            return
        self.save_note()
        self._browser.current, self._noted, self.event = number, number, None
        self._show_note("")
        if (row := self._browser.row) is not None:
            self._row = row
            view.setCurrentIndex(view.cards.index(row))
            view.scrollTo(view.cards.index(min(row + 1, view.cards.rowCount() - 1)))
            view.scrollTo(view.currentIndex())
        self._enable()
        archive.ask(lambda: self._read(archive, number), self._play)

    def _read(self, archive: Archive, number: int) -> Event | None:
        if number == self._browser.current:
            with suppress(FileError):  # The scan has joined it to another; the list is about to change.
                return archive.store.event(number)
        return None

    def _play(self, event: Event | None) -> None:
        if event is None or event.id != self._browser.current:
            return
        self.event, review = event, self._review
        if not self._panel.note.isModified():
            self._show_note(event.note)
        review.commands["skip_idle"].setChecked(False)
        review.viewing.show_scan()
        review.navigator.set_stretch(None)
        start = event.trail.best.time if event.trail.still else max(event.start - PRE_ROLL, 0)
        until = event.recording.start + event.start + event.dwell + POST_ROLL
        review.navigator.show(event.recording, start, not event.trail.still, until, lambda: self._zoom_on(event))

    def _zoom_on(self, event: Event) -> None:
        """So that its whole way is in view, with the object itself in an inset."""
        screen = self._review.stage.screens[0]
        if self._review.viewing.live is None:
            self._review.viewing.picked = None
            screen.set_pinned({part.id for part in event.parts})
        if self._review.commands["zoom_to_events"].isChecked():
            (x1, y1, x2, y2), (width, height) = event.trail.reach[0].tolist(), event.trail.size
            zoom = min(
                0.7 * width / max(x2 - x1, 1), 0.7 * height / max(y2 - y1, 1), CLOSEST_ZOOM, height / SMALLEST_VIEW
            )
            screen.set_view(View(max(zoom, 1), (x1 + x2) / 2 / width, (y1 + y2) / 2 / height))

    def _dismiss_repeats(self) -> None:
        archive, number = self._review.archive, self._browser.current
        if archive is None or number is None:
            return

        def undo() -> None:
            camera = archive.store.event(number).recording.camera
            archive.store.save_camera(replace(camera, spots=camera.spots[:-1]))

        def tell(count: int) -> None:
            self._undoings.append((number, undo))
            text = f"Dismissed {count:,} in this place. Later scans will dismiss the like too."
            self._review.shell.messages.say(text, ("Undo", self._undo))

        archive.edit(lambda: archive.events.dismiss_repeats(number), tell)

    def _undo(self) -> None:
        if self._review.archive and self._undoings:
            number, undo = self._undoings.pop()
            self._choose(number)
            self._review.archive.edit(undo)

    def _enable(self) -> None:
        row = self._browser.row
        self._row = self._row if row is None else row
        self._review.enable(row is not None, *ON_EVENT)
        field = self._panel.note
        if (usable := row is not None or field.hasFocus()) != field.isEnabled():
            self.save_note()
            field.setEnabled(usable)
            self._show_note(self._note)
