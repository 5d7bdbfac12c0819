"""What "nothing was found" is worth: how much of a period was really examined."""

import json
import math
from dataclasses import dataclass
from typing import Any

from footage.cameras import Camera
from footage.clock import ABUTS
from footage.events import SpanKind
from footage.periods import Moment, wall_periods
from footage.recordings import Recording
from footage.spans import Span, limited, merged, total, uncovered, without
from footage.store import Store
from footage.video import damage_notes


@dataclass(frozen=True)
class Coverage:
    """Of one camera. Spans are POSIX seconds, and no moment is in two of the lists after `periods`."""

    camera: Camera
    recordings: list[Recording]
    periods: list[Span]
    examined: list[Span]
    gaps: list[Span]  # nothing was recorded, or the file cannot be read
    unscanned: list[Span]
    damage: list[Span]
    blind: list[Span]

    @property
    def share(self) -> float:
        return total(self.examined) / (total(self.periods) or 1)

    @property
    def smallest(self) -> int:
        """Height in pixels of the smallest thing looked for throughout."""
        return max((recording.smallest for recording in self.recordings), default=0)

    @property
    def holes(self) -> list[tuple[Span, str]]:
        kinds = {
            "not recorded": self.gaps,
            "not scanned": self.unscanned,
            "damaged": self.damage,
            "blinded": self.blind,
        }
        return sorted((span, kind) for kind, spans in kinds.items() for span in spans)

    def summary(self) -> dict[str, Any]:
        def stamp(moment: float) -> str:
            return self.camera.local(moment).isoformat(timespec="milliseconds")

        return {
            "camera": self.camera.name,
            "settings": json.loads(self.camera.to_json()),
            "periods": [[stamp(start), stamp(end)] for start, end in self.periods],
            "seconds_examined": round(total(self.examined), 3),
            "smallest": self.smallest,
            "not_examined": [
                {"start": stamp(start), "end": stamp(end), "why": why} for (start, end), why in self.holes
            ],
            "recordings": [
                {
                    "source": str(each.path),
                    "start": stamp(each.start),
                    "duration": round(each.duration, 3),
                    "scanned": round(each.scanned, 3),
                    "clock": each.clock.value,
                    "problem": each.problem,
                }
                for each in self.recordings
            ],
        }


def coverage(store: Store, since: Moment | None = None, until: Moment | None = None) -> list[Coverage]:
    """For each camera, over the period asked about, or from the first recording's start to the last one's end."""
    cameras = store.cameras()
    return [
        _of_camera(store, [each for each in store.recordings() if each.camera.name == name], since, until)
        for name in cameras
    ]


def gaps_between(recordings: list[Recording]) -> list[Span]:
    """Between one camera's files, in POSIX seconds. Names give whole seconds, so a smaller break is none."""
    filmed = merged(((each.start, each.end) for each in recordings), within=ABUTS / 2)
    return uncovered(filmed, (filmed[0][0], filmed[-1][1])) if filmed else []


def faults(store: Store, recording: Recording) -> list[str]:
    damage = store.spans(recording)[SpanKind.DAMAGE]
    return [*filter(None, [recording.problem]), *damage_notes(damage), *recording.warnings]


def _of_camera(store: Store, recordings: list[Recording], since: Moment | None, until: Moment | None) -> Coverage:
    camera, whole = recordings[0].camera, (recordings[0].start, max(each.end for each in recordings))
    asked = wall_periods(camera, recordings, since, until)
    asked = [period for period in asked if limited([period], whole)] or asked[len(asked) // 2 :][:1]
    periods = [
        (start if math.isfinite(start) else min(whole[0], end), end if math.isfinite(end) else max(whole[1], start))
        for start, end in asked
    ]
    found: dict[SpanKind | None, list[Span]] = {kind: [] for kind in (None, *SpanKind)}
    sound: list[Span] = []
    for each in recordings:
        spans = store.spans(each)
        spoilt = [span for kind in (SpanKind.GAP, SpanKind.DAMAGE, SpanKind.BLIND) for span in spans[kind]]
        sound += [(each.start + start, each.start + end) for start, end in uncovered(spoilt, (0, each.scanned))]
        for kind, own in (*spans.items(), (None, [(each.scanned, each.duration)])):
            found[kind] += [(each.start + start, each.start + end) for start, end in own]
    sound += set(uncovered(((each.start, each.end) for each in recordings), whole)) - set(gaps_between(recordings))
    sound = merged(sound)
    taken, lists = sound, []
    for spans_of_kind in (found[None], found[SpanKind.DAMAGE], found[SpanKind.BLIND], periods):
        own = [part for period in periods for part in without(limited(spans_of_kind, period), taken)]
        lists.append([span for span in own if span[1] - span[0] > 1e-3])
        taken = merged(taken + own)
    unscanned, damage, blind, gaps = lists
    examined = [span for period in periods for span in limited(sound, period)]
    return Coverage(camera, recordings, periods, examined, gaps, unscanned, damage, blind)
