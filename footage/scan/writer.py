"""Everything a scan writes to its store. Each stretch goes in as one transaction, with the mark of how far it got."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from footage.clock import ABUTS
from footage.recordings import Probe, Recording, fingerprint, probe
from footage.scan.stretch import Findings, Stretch
from footage.scan.visits import LONGEST_HIDDEN, LONGEST_PAUSE, LONGEST_WAIT, best_match, join, overlap_doubt, shifted
from footage.store import TRAIL_COLUMNS, Store, read_trail, trail_facts
from footage.trail import MOTION, Trail
from footage.video import Video


@dataclass
class _Row:
    """A stored event that the stretch being written may add to. Its times are on that stretch's recording."""

    id: int
    visit: int  # the event that it began as
    trail: Trail
    here: bool = True  # in the recording being written


class Writer:
    def __init__(self, store: Store) -> None:
        self._store, self._database = store, store.database
        self._before: dict[int, Recording] = {}  # the recording that runs into each without a break
        self.elapsed: dict[int, float] = {}  # how long its camera had been recording when each began

    def survey(self) -> None:
        """Learn the timeline, once the files are registered."""
        for earlier, later in pairwise(self._store.recordings()):
            if (
                earlier.camera.name == later.camera.name
                and abs(earlier.end - later.start) <= ABUTS
                and earlier.duration
            ):
                self._before[later.id] = earlier
                self.elapsed[later.id] = self.elapsed.get(earlier.id, 0) + earlier.duration

    def register(self, path: Path, camera: str) -> int:
        """Note a file that is new, moved or changed, and return its id."""
        self._drop_folders_above(path)
        name = os.fsencode(path)
        known = self._database.rows(
            "SELECT id, bytes, modified_ns, fingerprint, problem FROM recordings WHERE path = ?", (name,)
        )
        try:
            status = path.stat()
            size, modified = status.st_size, status.st_mtime_ns
            if known and known[0][1:3] == (size, modified) and not known[0][4]:
                return int(known[0][0])
            mark, found = fingerprint(path), probe(path)
        except OSError as error:
            size, modified, mark, found = 0, 0, "", Probe.unreadable(path, f"cannot be read ({error.strerror})")
        with self._database.transaction():
            number = known[0][0] if known else self._moved(size, mark)
            if number is None:
                blank = dict.fromkeys(
                    ("bytes", "modified_ns", "fingerprint", "clock", "duration", "width", "height"), 0
                )
                number = self._database.insert("recordings", {"path": name, "camera": camera, **blank})
            elif known and not mark:  # It cannot be read just now; what was found in it still holds.
                self._update(number, problem=found.problem)
                return int(number)
            elif known and known[0][1:3] != (size, modified):
                self._forget(number, replaced=fingerprint(path, known[0][1]) != known[0][3])
            self._update(number, path=name, bytes=size, modified_ns=modified, fingerprint=mark, problem=found.problem)
            self._update(number, stated=found.stated and found.stated.isoformat(), clock=found.clock.value)
            if not self._database.value("SELECT scanned FROM recordings WHERE id = ?", (number,)):
                self._update(number, duration=found.duration, width=found.size[0], height=found.size[1])
        return int(number)

    def adopt(self, recording: Recording, recipe: dict[str, Any]) -> None:
        """Start a recording again if it was scanned another way, or under a mask that has since been lifted."""
        with self._database.transaction():
            used = json.loads(self._database.value("SELECT recipe FROM recordings WHERE id = ?", (recording.id,)))
            if used == recipe:
                return
            same = all(used.get(key) == recipe[key] for key in recipe.keys() - {"masks", "model"})
            if not same or any(mask not in recipe["masks"] for mask in used["masks"]):
                self._forget(recording.id, replaced=False)
            elif recording.scanned >= recording.duration:
                return  # A new mask hides its events without a scan.
            self._update(recording.id, recipe=json.dumps(recipe))

    def describe(self, recording: Recording, video: Video) -> None:
        notes = json.dumps(video.notes)
        self._update(recording.id, duration=video.duration, width=video.size[0], height=video.size[1], warnings=notes)

    def totals(self, numbers: set[int]) -> tuple[float, float]:
        """Seconds examined, and seconds that can be, in these recordings."""
        ((done, total),) = self._database.rows(
            "SELECT total(scanned), total(CASE WHEN problem IS NULL THEN duration ELSE scanned END)"
            " FROM recordings WHERE id IN (SELECT value FROM json_each(?))",
            (json.dumps(list(numbers)),),
        )
        return done, total

    def fail(self, recording: Recording, cause: str) -> None:
        self._update(recording.id, problem=cause)

    def add(self, recording: Recording, stretch: Stretch, findings: Findings) -> None:
        with self._database.transaction():
            rows = self._open_rows(recording, stretch)
            for trail in sorted(findings.trails, key=lambda each: each.start):
                match = best_match([row.trail for row in rows], trail)
                row = None if match is None else rows[match]
                if row and row.here:
                    row.trail = join(row.trail, trail)
                    self._save(recording, row.trail, row.id)
                    continue
                number = self._save(recording, trail, continues=row.visit if row else None)
                rows = [each for each in rows if each is not row] + [_Row(number, row.visit if row else number, trail)]
            for kind, span in findings.spans:
                self._database.rows("INSERT INTO spans VALUES (?, ?, ?, ?)", (recording.id, kind.value, *span))
            self._update(recording.id, scanned=stretch.end)

    def _open_rows(self, recording: Recording, stretch: Stretch) -> list[_Row]:
        """Those of this recording, and of the ones that run up to it without a break, that may not be over."""
        rows: list[_Row] = []
        for each in self._leading_up_to(recording, stretch):
            shift = each.start - recording.start
            found = self._database.rows(
                f"SELECT id, coalesce(continues, id), {TRAIL_COLUMNS}, crop FROM events JOIN trails ON event = id"
                " WHERE recording = ?1 AND earlier = 0 AND stop >= ?2 - ?6"
                " AND (stop >= ?2 - ?3 OR (label = ?4 AND stop >= ?2 - ?5) OR json_extract(facts, '$.stays'))",
                (each.id, stretch.start - shift, LONGEST_HIDDEN, MOTION, LONGEST_PAUSE, LONGEST_WAIT),
            )
            taken = {row.visit for row in rows}
            rows += [
                _Row(number, visit, shifted(read_trail(*trail), shift), here=each.id == recording.id)
                for number, visit, *trail in found
                if visit not in taken
            ]
        return rows

    def _leading_up_to(self, recording: Recording, stretch: Stretch) -> Iterator[Recording]:
        since = recording.start + stretch.start - LONGEST_WAIT
        yield recording
        while (before := self._before.get(recording.id)) and before.end > since:
            yield (recording := before)

    def _save(self, recording: Recording, trail: Trail, number: int | None = None, continues: int | None = None) -> int:
        if number is None:
            number = self._marked_earlier(recording, trail)
            values: dict[str, Any] = {"recording": recording.id, "continues": continues, "earlier": 0}
        else:
            values = {}
        values |= {"still": trail.still, "label": trail.label, "start": trail.start, "stop": trail.end}
        values |= {"score": trail.best.score, "height": trail.height, "picture_height": trail.size[1]}
        values["route"] = trail.route.astype("<f4").tobytes()
        if number is None:
            number = self._database.insert("events", values)
        else:
            self._database.update("events", number, values)
        path = trail.path.astype("<f8").tobytes()
        self._database.rows("REPLACE INTO trails VALUES (?, ?, ?, ?)", (number, trail_facts(trail), path, trail.crop))
        return number

    def _marked_earlier(self, recording: Recording, trail: Trail) -> int | None:
        """The marked event of an earlier scan that this is again. It takes over its number, and so its marks."""
        found = self._database.rows(
            f"SELECT id, {TRAIL_COLUMNS} FROM events JOIN trails ON event = id"
            " WHERE recording = ? AND earlier = 1 AND still = ? AND stop >= ? AND start <= ?",
            (recording.id, trail.still, trail.start, trail.end),
        )
        doubts = {number: overlap_doubt(read_trail(*old).fitted(trail.size), trail) for number, *old in found}
        return min((number for number in doubts if doubts[number] < 1), key=doubts.__getitem__, default=None)

    def _drop_folders_above(self, path: Path) -> None:
        """One that could not be listed stood in for its files until now."""
        for folder in map(os.fsencode, path.parents):
            if number := self._database.value("SELECT id FROM recordings WHERE path = ? AND bytes = 0", (folder,)):
                self._database.rows("DELETE FROM recordings WHERE id = ?", (number,))
                self._database.rows("UPDATE revision SET number = number + 1")

    def _moved(self, size: int, mark: str) -> int | None:
        found = self._database.rows("SELECT id, path FROM recordings WHERE bytes = ? AND fingerprint = ?", (size, mark))
        return next((number for number, path in found if size and not Path(os.fsdecode(path)).exists()), None)

    def _forget(self, number: int, replaced: bool) -> None:
        """Events that the user marked are kept, whether or not the next scan finds them again."""
        self._database.rows("DELETE FROM spans WHERE recording = ?", (number,))
        self._database.rows("DELETE FROM events WHERE recording = ? AND verdict IS NULL AND note = ''", (number,))
        self._database.rows("UPDATE events SET earlier = max(earlier, ?) WHERE recording = ?", (1 + replaced, number))
        self._database.rows("UPDATE events SET continues = NULL WHERE continues NOT IN (SELECT id FROM events)")
        self._update(number, scanned=0, warnings="[]")

    def _update(self, number: int, **values: object) -> None:
        with self._database.transaction():
            self._database.update("recordings", number, values)
            self._database.rows("UPDATE revision SET number = number + 1")
