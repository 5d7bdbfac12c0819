"""Reading a scan for the window: the filtered list, its cards and the timeline's lanes. No widget is touched."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

import cv2
import numpy as np
from PySide6.QtGui import QImage

from app.review.archive import Archive
from app.review.captions import length_text
from app.review.lanes import Spans, event_lanes
from core.errors import FileError
from footage.events import Event, Verdict
from footage.query import VERDICTS, Filter, Selection
from footage.recordings import Recording
from footage.trail import MOTION
from widgets.review.cards import Card
from widgets.review.timeline import Lane
from widgets.viewport import to_image

FIRST_CARDS = 10


@dataclass(frozen=True, eq=False)
class Listing:
    recordings: list[Recording]
    selection: Selection
    cards: dict[int, Card]  # by row
    lanes: list[Lane]  # for one camera
    busy: Spans  # its events that have not been dismissed
    unfiltered: int  # how many events there are in all
    unexplained: int  # movements that only the choice of class keeps off the list

    def row_of(self, number: int | None) -> int | None:
        rows = np.flatnonzero(self.selection.ids == number)
        return int(rows[0]) if len(rows) else None

    def count(self, verdict: Verdict) -> int:
        return int(np.count_nonzero(self.selection.verdicts == VERDICTS.index(verdict)))


def read_listing(archive: Archive, wanted: Filter, camera: str, in_view: Collection[int]) -> Listing:
    """With the cards of the events `in_view`, so that the list does not blink as it is replaced."""
    recordings, selection = archive.store.recordings(), archive.events.select(wanted)
    rows = np.flatnonzero(np.isin(selection.ids, list(in_view))).tolist() or range(min(len(selection), FIRST_CARDS))
    here = np.isin(selection.recordings, [each.id for each in recordings if each.camera.name == camera])
    kept = here & (selection.verdicts != VERDICTS.index(Verdict.DISMISSED))
    busy = np.column_stack([selection.starts, selection.ends])[kept]
    unfiltered = len(selection) or len(archive.events.select(Filter(masked=True)))
    by_class = wanted.labels and MOTION not in wanted.labels
    unexplained = len(archive.events.select(replace(wanted, labels=[MOTION]))) if by_class else 0
    cards, lanes = read_cards(archive, selection, rows), event_lanes(selection, here)
    return Listing(recordings, selection, cards, lanes, busy, unfiltered, unexplained)


def read_cards(archive: Archive, selection: Selection, rows: Iterable[int]) -> dict[int, Card]:
    cards = {}
    for row in rows:
        with suppress(FileError):  # The scan has joined it to another since the selection was made.
            cards[row] = _card(archive, archive.store.event(selection.ids[row]), VERDICTS[selection.verdicts[row]])
    return cards


def _card(archive: Archive, event: Event, verdict: Verdict) -> Card:
    recording = event.recording
    when = archive.time_text(recording, recording.start + event.start)
    if not archive.timeless:
        when += "  (guessed)" if recording.guessed else f"  {recording.local(event.start):%a %d %b}"
    facts = [length_text(event.dwell), f"{event.trail.height:.0f} px"]
    if len(archive.cameras) > 1:
        facts.append(recording.camera.name)
    title = "Movement" if event.label == MOTION else event.label[:1].upper() + event.label[1:]
    crop = _decoded(archive.store.crop(event.id))
    return Card(event.label, f"{title} {event.id}", when, " · ".join(facts), event.note, verdict.value, crop)


def _decoded(jpeg: bytes) -> QImage:
    """Through OpenCV, because the packaged application leaves out Qt's JPEG plugin."""
    rgb = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB) if jpeg else None
    return QImage() if rgb is None else to_image(np.asarray(rgb, np.uint8))
