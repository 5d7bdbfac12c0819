"""A scan folder as the window and the command line read and mark it."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, Self

import numpy as np

from core.errors import FileError, require_file
from footage.cameras import Camera
from footage.clock import Clock, Clue, place
from footage.database import Database
from footage.events import Event, SpanKind, Verdict
from footage.recordings import Recording, fingerprint
from footage.spans import Span, merged
from footage.trail import Trail, View

TRAIL_COLUMNS = "still, facts, path"
LARGEST_ID = 2**63 - 1


class Store:
    """It may be read and marked from any thread, and while a scan writes to it."""

    def __init__(self, folder: Path, create: bool = False) -> None:
        self.folder = folder
        self.database = Database(folder, create)
        self._placed: tuple[object, list[Recording]] = (None, [])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    @property
    def revision(self) -> int:
        """It goes up whenever a scan has stored something."""
        with self.database.decoding():
            return int(self.database.value("SELECT number FROM revision"))

    def cameras(self) -> dict[str, Camera]:
        rows = self.database.rows(
            "SELECT camera, settings FROM recordings LEFT JOIN cameras ON name = camera GROUP BY 1 ORDER BY 1"
        )
        with self.database.decoding():
            return {name: Camera.from_json(settings) if settings else Camera(name) for name, settings in rows}

    def save_camera(self, camera: Camera) -> None:
        self.database.rows("REPLACE INTO cameras VALUES (?, ?)", (camera.name, camera.to_json()))

    def recordings(self) -> list[Recording]:
        """By camera, then by start. The list is the same object for as long as nothing in it changes."""
        revision, cameras = self.revision, self.cameras()
        if self._placed[0] != (revision, cameras):
            with self.database.decoding():
                self._placed = (revision, cameras), [each for camera in cameras.values() for each in self._of(camera)]
        return self._placed[1]

    def _of(self, camera: Camera) -> list[Recording]:
        rows = self.database.rows(
            "SELECT path, duration, modified_ns, stated, clock, id, width, height, scanned, problem, warnings, recipe"
            " FROM recordings WHERE camera = ?",
            (camera.name,),
        )
        clues = [
            Clue(
                Path(os.fsdecode(path)), duration, modified / 1e9, stated and datetime.fromisoformat(stated), Clock(by)
            )
            for path, duration, modified, stated, by, *_ in rows
        ]
        found = []
        for row, clue, start in zip(rows, clues, place(clues, camera), strict=True):
            number, width, height, scanned, problem, warnings, recipe = row[5:]
            used = json.loads(recipe)
            where = number, clue.path, camera, start.moment, start.clock, clue.duration, (width, height)
            how = used.get("model", ""), used.get("model_sha256", ""), used.get("smallest", 0)
            found.append(Recording(*where, scanned, problem, tuple(json.loads(warnings)), *how))
        return sorted(found, key=lambda recording: recording.start)

    def require_unchanged(self, recording: Recording) -> None:
        require_file(recording.path)
        scanned = self.database.rows("SELECT bytes, fingerprint FROM recordings WHERE id = ?", (recording.id,))
        if scanned != [(recording.path.stat().st_size, fingerprint(recording.path))]:
            raise FileError(recording.path, "it has changed since it was scanned; scan it again")

    def spans(self, recording: Recording) -> dict[SpanKind, list[Span]]:
        """In seconds into the recording. Every kind is present."""
        found = defaultdict(list)
        for kind, *span in self.database.rows(
            "SELECT kind, start, stop FROM spans WHERE recording = ?", (recording.id,)
        ):
            found[kind].append((span[0], span[1]))
        return {kind: merged(found[kind]) for kind in SpanKind}

    def event(self, number: int) -> Event:
        """With the user's own verdict. A selection also knows of those dismissed as repeats."""
        return next(self.events([number]))

    def events(self, numbers: Iterable[int]) -> Iterator[Event]:
        recordings = {recording.id: recording for recording in self.recordings()}
        for number in map(int, numbers):
            rows = self.database.rows(
                f"SELECT id, recording, verdict, note, {TRAIL_COLUMNS} FROM events JOIN trails ON event = id"
                " WHERE (id = ?1 OR continues = ?1) AND earlier < 2",
                (number if abs(number) <= LARGEST_ID else 0,),
            )
            if number not in (row[0] for row in rows):
                raise FileError(self.folder, f"this scan has no event {number}")
            with self.database.decoding():
                parts = [
                    Event(part, recordings[recording], read_trail(*trail), Verdict(verdict or Verdict.NEW), note)
                    for part, recording, verdict, note, *trail in rows
                ]
            first, *rest = sorted(parts, key=lambda part: (part.id != number, part.recording.start))
            yield replace(first, rest=tuple(rest)) if rest else first

    def events_during(self, recording: Recording, span: Span) -> list[Event]:
        """Whatever was seen in that part of one recording, still things too: for drawing overlays."""
        rows = self.database.rows(
            "SELECT id FROM events WHERE recording = ? AND stop >= ? AND start <= ? AND earlier < 2",
            (recording.id, *span),
        )
        return list(self.events(number for (number,) in rows))

    def crop(self, number: int) -> bytes:
        """JPEG of the event's best view with its surroundings, square, at the footage's own resolution or less."""
        return bytes(self.database.value("SELECT crop FROM trails WHERE event = ?", (int(number),)) or b"")

    def mark(self, numbers: Sequence[int], verdict: Verdict | None = None, note: str | None = None) -> None:
        """Set a verdict, a note or both. What is left as None stays as it was."""
        with self.database.transaction():
            for event in self.events(numbers):
                chosen = verdict or event.verdict
                self.database.rows(
                    "UPDATE events SET verdict = ?, note = ? WHERE id = ?",
                    (None if chosen is Verdict.NEW else chosen.value, event.note if note is None else note, event.id),
                )


def read_trail(still: int, facts: str, path: bytes, crop: bytes = b"") -> Trail:
    known: dict[str, Any] = json.loads(facts)
    best = View(**known["best"] | {"box": tuple(known["best"]["box"])})
    rows = np.frombuffer(path, "<f8").reshape(-1, 5)
    return Trail(rows, tuple(known["size"]), best, crop, known["votes"], bool(still), known["stays"])


def trail_facts(trail: Trail) -> str:
    return json.dumps({"best": vars(trail.best), "size": trail.size, "votes": trail.votes, "stays": trail.stays})
