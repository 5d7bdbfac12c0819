"""Filtering a scan's events, in memory and without scanning again."""

import math
import threading
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from core.boxes import Floats, sides
from core.errors import UserError
from footage.cameras import Shape, Spot
from footage.events import Event, Verdict
from footage.periods import Moment, wall_periods
from footage.recordings import Recording
from footage.routes import Flags, Routes
from footage.store import Store

VERDICTS = tuple(Verdict)


@dataclass(frozen=True)
class Filter:
    """What is left at its default lets everything through. An event passes if any part of it lies in the period."""

    labels: Collection[str] = ()
    cameras: Collection[str] = ()
    verdicts: Collection[Verdict] = ()
    since: Moment | None = None  # A datetime without a zone is the time at the camera.
    until: Moment | None = None
    min_height: float = 0  # pixels
    max_height: float = math.inf
    min_dwell: float = 0  # seconds
    max_dwell: float = math.inf
    zone: str | Shape | None = None  # the name of a saved one, or one just drawn
    line: str | Shape | None = None
    still: bool = False  # the things that never moved, instead of events
    masked: bool = False  # also those that masks hide


@dataclass(frozen=True)
class Selection:
    """Columns, in order of start. `starts` and `ends` are POSIX seconds."""

    ids: NDArray[np.int64]
    recordings: NDArray[np.int64]
    starts: NDArray[np.float64]
    ends: NDArray[np.float64]
    labels: NDArray[np.int64]  # into label_names
    verdicts: NDArray[np.int8]  # into VERDICTS
    label_names: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.ids)


class _Columns:
    """A row for each part of an event, in order of id. `heads` is the row of the part that it began with."""

    def __init__(self, store: Store) -> None:
        rows = store.database.rows(
            "SELECT id, recording, coalesce(continues, id), still, start, stop, height, picture_height, label, route"
            " FROM events WHERE earlier < 2 ORDER BY id"
        )
        columns = list(zip(*rows, strict=True)) or [()] * 10
        self.ids, self.recordings, firsts, still = (np.array(column, np.int64) for column in columns[:4])
        self.starts, self.ends, self.heights, picture_heights = (np.array(column, float) for column in columns[4:8])
        self.shares = self.heights / picture_heights
        self.still = still.astype(bool)
        self.label_names = tuple(sorted(set(columns[8])))
        numbers = {name: number for number, name in enumerate(self.label_names)}
        self.labels = np.fromiter(map(numbers.__getitem__, columns[8]), np.int64, len(rows))
        self.routes = Routes(columns[9])
        heads, found = self.rows_of(firsts)
        self.heads = np.where(found, heads, np.arange(len(rows)))

    def rows_of(self, ids: NDArray[np.int64]) -> tuple[NDArray[np.int64], Flags]:
        rows = np.searchsorted(self.ids, ids)
        return rows, np.append(self.ids, -1)[rows] == ids

    def any_part(self, parts: Flags) -> Flags:
        whole = np.zeros_like(parts)
        whole[self.heads[parts]] = True
        return whole


class _Placed:
    """What follows from the columns and the cameras' settings."""

    def __init__(self, columns: _Columns, recordings: list[Recording]) -> None:
        self.recordings = recordings
        self.cameras = {recording.camera.name: recording.camera for recording in recordings}
        numbers = {name: number for number, name in enumerate(self.cameras)}
        starts, cameras = np.zeros((2, max((recording.id for recording in recordings), default=0) + 1))
        for recording in recordings:
            starts[recording.id], cameras[recording.id] = recording.start, numbers[recording.camera.name]
        self.on_camera = {name: cameras[columns.recordings] == number for name, number in numbers.items()}
        self.starts, self.ends = starts[columns.recordings] + columns.starts, starts[columns.recordings] + columns.ends
        np.maximum.at(self.ends, columns.heads, self.ends.copy())
        order = np.argsort(self.starts, kind="stable")
        self.order = order[columns.heads[order] == order]
        masked, self.repeats = np.zeros((2, len(columns.ids)), bool)
        for name, camera in self.cameras.items():
            for mask in camera.masks:
                masked |= self.on_camera[name] & columns.routes.keep_within(mask.scaled())
            for spot in camera.spots:
                self.repeats |= self.on_camera[name] & _in_spot(columns, spot)
        self.unmasked = columns.any_part(~masked)
        self.repeats = ~columns.any_part(~self.repeats)


class EventList:
    """Keep one for as long as the store is open: it loads the events again only after a scan has added some."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._loaded: tuple[int, _Columns, _Placed] | None = None

    def select(self, wanted: Filter | None = None) -> Selection:
        wanted = wanted or Filter()
        columns, placed = self._current()
        verdicts = self._verdicts(columns, placed)
        dwell = placed.ends - placed.starts
        keep = (columns.still == wanted.still) & (placed.unmasked | wanted.masked)
        keep &= (wanted.min_height <= columns.heights) & (columns.heights <= wanted.max_height)
        keep &= (wanted.min_dwell <= dwell) & (dwell <= wanted.max_dwell)
        if wanted.labels:
            folded = {label.casefold() for label in wanted.labels}
            keep &= np.array([name.casefold() in folded for name in columns.label_names], bool)[columns.labels]
        if wanted.verdicts:
            keep &= np.array([verdict in wanted.verdicts for verdict in VERDICTS])[verdicts]
        if wanted.cameras:
            _require("camera", wanted.cameras, placed.cameras)
            keep &= np.any([placed.on_camera[name] for name in wanted.cameras], axis=0)
        if wanted.since is not None or wanted.until is not None:
            keep &= _in_period(columns, placed, wanted.since, wanted.until)
        if wanted.zone is not None:
            keep &= columns.any_part(_touching(placed, "zone", wanted.zone, columns.routes.enter))
        if wanted.line is not None:
            keep &= columns.any_part(_touching(placed, "line", wanted.line, columns.routes.cross))
        rows = placed.order[keep[placed.order]]
        chosen = columns.ids, columns.recordings, placed.starts, placed.ends, columns.labels
        ids, recordings, starts, ends, labels = (column[rows] for column in chosen)
        return Selection(ids, recordings, starts, ends, labels, verdicts[rows], columns.label_names)

    def events(self, wanted: Filter | None = None) -> Iterator[Event]:
        found = self.select(wanted)
        for event, verdict in zip(self._store.events(found.ids.tolist()), found.verdicts.tolist(), strict=True):
            yield event if event.verdict is VERDICTS[verdict] else replace(event, verdict=VERDICTS[verdict])

    def dismiss_repeats(self, number: int) -> int:
        """Dismiss an event and its like in the same place, in later scans too. Returns how many were dismissed.

        Confirmed events stay confirmed. To undo it, save the camera without its last spot.
        """
        event, new = self._store.event(number), Filter(verdicts=[Verdict.NEW])
        before, trail, camera = len(self.select(new)), event.trail, event.recording.camera
        margin = np.median(sides(trail.boxes), axis=0) / trail.size / 2
        reach = np.concatenate([trail.route.min(0) - margin, trail.route.max(0) + margin])
        spot = Spot(trail.label, tuple(reach.tolist()), trail.height / trail.size[1])
        self._store.save_camera(replace(camera, spots=(*camera.spots, spot)))
        return before - len(self.select(new))

    def _current(self) -> tuple[_Columns, _Placed]:
        with self._lock, self._store.database.decoding():
            revision = self._store.revision
            columns = self._loaded[1] if self._loaded and self._loaded[0] == revision else _Columns(self._store)
            recordings = self._store.recordings()
            if not self._loaded or self._loaded[1] is not columns or self._loaded[2].recordings is not recordings:
                self._loaded = revision, columns, _Placed(columns, recordings)
            return self._loaded[1:]

    def _verdicts(self, columns: _Columns, placed: _Placed) -> NDArray[np.int8]:
        verdicts = placed.repeats * np.int8(VERDICTS.index(Verdict.DISMISSED))
        for verdict in (Verdict.CONFIRMED, Verdict.DISMISSED):
            marked = self._store.database.value("SELECT group_concat(id) FROM events WHERE verdict = ?", (verdict,))
            rows, found = columns.rows_of(np.fromstring(marked or "", np.int64, sep=","))
            verdicts[rows[found]] = VERDICTS.index(verdict)
        return verdicts


def _in_spot(columns: _Columns, spot: Spot) -> Flags:
    reaches = columns.routes.reaches
    same = np.array([name == spot.label for name in columns.label_names], bool)[columns.labels]
    x1, y1, x2, y2 = spot.reach
    within = (reaches[:, 0] >= x1) & (reaches[:, 1] >= y1) & (reaches[:, 2] <= x2) & (reaches[:, 3] <= y2)
    return np.asarray(same & within & (columns.shares > spot.height / 2) & (columns.shares < spot.height * 2))


def _require(kind: str, names: Collection[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise UserError(f'this scan has no {kind} "{name}"; it has {", ".join(sorted(known)) or "none"}')


def _touching(placed: _Placed, kind: str, wanted: str | Shape, test: Callable[[Floats], Flags]) -> Flags:
    if isinstance(wanted, Shape):
        return test(wanted.scaled())
    saved = [(name, shape) for name, camera in placed.cameras.items() for shape in getattr(camera, f"{kind}s")]
    _require(kind, [wanted], {shape.name for _, shape in saved})
    found = [placed.on_camera[name] & test(shape.scaled()) for name, shape in saved if shape.name == wanted]
    return np.asarray(np.any(found, axis=0))


def _in_period(columns: _Columns, placed: _Placed, since: Moment | None, until: Moment | None) -> Flags:
    parts = np.ones(len(columns.ids), bool)
    if isinstance(since, int | float):
        parts &= columns.ends >= since
    if isinstance(until, int | float):
        parts &= columns.starts <= until
    inside = np.zeros_like(parts)
    for name, camera in placed.cameras.items():
        recordings = [recording for recording in placed.recordings if recording.camera.name == name]
        opens, closes = np.array(wall_periods(camera, recordings, since, until)).reshape(-1, 2).T
        rows = placed.on_camera[name]
        inside[rows] = np.append(opens, math.inf)[np.searchsorted(closes, placed.starts[rows])] <= placed.ends[rows]
    return inside & columns.any_part(parts)
