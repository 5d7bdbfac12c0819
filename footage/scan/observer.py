"""Watches one stretch of a recording, and shows the network only the places and moments that need it."""

import math
from collections import deque
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray

from core.boxes import Boxes, areas, as_boxes, centres, grown, share_inside, touching
from core.detections import NO_TRACK, Detections
from core.picture import Still
from footage.cameras import Shape
from footage.scan.scenery import HEAT_CELL, Heat, Patch, Snapshots, is_blind, same_view, thumbnail
from footage.scan.tracklet import Tracklet
from footage.spans import Span
from footage.trail import MOTION
from footage.video import Frame
from inference.model import Model
from inference.motion import MotionFinder
from inference.regions import merged
from inference.settings import Settings
from inference.stills import detect_regions, detect_still
from inference.tracking import Tracker

# Seconds between the frames examined.
IDLE_STEP, BUSY_STEP, LONGEST_STEP = 0.27, 0.15, 0.5
PIXELS_A_SECOND = 1.2e6  # shown to the network; a crowded scene is examined less often, down to LONGEST_STEP
FAINTEST = 0.08
AWAKE_SECONDS = 0.7  # A thing is followed for this long after it stops.
RESTLESS_AFTER = 2.0  # seconds of motion in one place
RESTLESS_LOOK_SECONDS = 2.0
GRAIN_BOXES = 6
FAINT_LEVELS = 10
RAIN_BOXES = 8  # this many scattered changes, several times running
MOST_CHANGES = 60  # followed in one frame; the network still sees them all
MOVING_CONFIDENCE = 0.6  # of the model's usual threshold: motion is evidence too


@dataclass(frozen=True)
class Lens:
    """How a camera's recordings are examined."""

    model: Model
    settings: Settings
    masks: tuple[Shape, ...] = ()


@dataclass
class Notes:
    """All that an observer gathered, for `judge`."""

    heat: Heat
    snapshots: Snapshots = field(default_factory=Snapshots)
    things: dict[int, Tracklet] = field(default_factory=dict)
    changes: dict[int, Tracklet] = field(default_factory=dict)
    swept: list[Tracklet] = field(default_factory=list)
    blind: list[Span] = field(default_factory=list)
    clutter: list[int] = field(default_factory=list)  # how many changes each frame examined had


class _Steadied(Still):
    """The median of three frames in a row: raindrops and snowflakes are in only one of them."""

    def __init__(self, frames: deque[Frame]) -> None:
        first, second, third = (frame.grey for frame in frames)
        super().__init__(np.asarray(cv2.max(cv2.min(first, second), cv2.min(cv2.max(first, second), third)), np.uint8))
        self.grey = self.rgb


class Observer:
    """Give it every frame, all of one size. With `sweep` it also lists what stands in the first one."""

    def __init__(self, lens: Lens, first: Frame, sweep: bool) -> None:
        self.size = first.size
        self.notes = Notes(Heat(first.size))
        self._lens = lens
        self._finder = MotionFinder(lens.settings)
        self._thing_tracker = Tracker(MOVING_CONFIDENCE * lens.model.card.confidence, wary=True)
        self._change_tracker = Tracker(0.0)
        self._awake: dict[int, Tracklet] = {}
        self._unsettled: dict[int, Tracklet] = {}
        self._masks = [mask.scaled(first.size) for mask in lens.masks]
        self._recent = deque([first], maxlen=3)
        self._raining = self._swept_lit = False
        self._examined, self._restless_look = first, first.time
        self._due = first.time + IDLE_STEP
        self._view = thumbnail(first)
        self._finder.step(first, first.time)
        self.notes.snapshots.offer(first)
        if sweep:
            self._sweep(first)

    def step(self, frame: Frame) -> None:
        interval = frame.time - self._recent[-1].time
        self._recent.append(frame)
        if frame.time + min(interval, BUSY_STEP) / 2 >= self._due:
            self._examine(frame)

    def finish(self) -> Notes:
        last = self._recent[-1]
        if last is not self._examined:
            self._examine(last)
        self.notes.snapshots.close_with(last)
        return self.notes

    def _examine(self, frame: Frame) -> None:
        moving = self._moving(frame)
        lively, patches, restless = self._sort(frame, moving)
        self.notes.heat.add(moving, frame.time, min(frame.time - self._examined.time, 1.0))
        self._follow_changes(frame, patches)
        if len(restless) and frame.time >= self._restless_look + RESTLESS_LOOK_SECONDS:
            lively, self._restless_look = np.concatenate([lively, restless]), frame.time
        shown = self._follow_things(frame, lively)
        step = min(max(BUSY_STEP, shown / PIXELS_A_SECOND), LONGEST_STEP) if patches or self._awake else IDLE_STEP
        self.notes.snapshots.offer(frame)
        self._examined, self._due = frame, frame.time + step

    def _moving(self, frame: Frame) -> Boxes:
        quick = len(self._recent) == 3 and frame.time - self._recent[0].time < 0.25
        motion = self._finder.step(_Steadied(self._recent) if self._raining and quick else frame, frame.time)
        boxes, before, self._view = motion.boxes, self._view, thumbnail(frame)
        blind, span = is_blind(self._view), (self._examined.time, frame.time)
        if motion.everywhere and not frame.damaged:
            if not same_view(self._view, before):
                boxes, blind = as_boxes([0, 0, *self.size]), True
            elif self._view.mean() > 1.3 * before.mean() and not self._swept_lit:
                self._swept_lit = True
                self._sweep(frame)  # A lamp has come on, and may show someone who stands.
        if blind:
            self.notes.blind.append(span)
        for mask in self._masks:
            boxes = boxes[[not _within(box, mask) for box in boxes.tolist()]]
        return self._without_grain(boxes, frame) if len(boxes) >= GRAIN_BOXES else boxes

    def _without_grain(self, boxes: Boxes, frame: Frame) -> Boxes:
        """At night, compressed noise gives specks everywhere. Keep what changed much more than most of them did."""
        now, before = frame.grey, self._examined.grey
        change = np.array(
            [
                cv2.norm(now[y1:y2, x1:x2], before[y1:y2, x1:x2], cv2.NORM_L2SQR)
                for x1, y1, x2, y2 in boxes.astype(int).tolist()
            ]
        )
        faintest_thing = FAINT_LEVELS**2 * self._lens.settings.smallest**2 / 3
        return boxes[change >= min(faintest_thing, 5 * np.median(change))]

    def _sort(self, frame: Frame, moving: Boxes) -> tuple[Boxes, list[tuple[list[float], Patch]], Boxes]:
        """The places to look at now, those among them that may hold a thing, and those that only sway."""
        moving = moving[np.argsort(-areas(moving))]
        hot = self.notes.heat.at(centres(moving)) >= RESTLESS_AFTER
        earlier = self.notes.snapshots.long_before(frame.time)
        swaying, patches = self._swaying(frame, moving, hot, earlier), []
        for number in np.flatnonzero(~swaying)[:MOST_CHANGES]:
            box = moving[number].tolist()
            patch = Patch(frame, box)
            if any(patch.only_relit_from(snapshot) for snapshot in earlier[:2]):
                swaying[number] = hot[number]
            elif hot[number] and self._only_sways(patch, earlier):
                swaying[number] = True
            elif not frame.damaged:
                patches.append((box, patch))
        clutter = self.notes.clutter
        clutter.append(len(patches))
        self._raining |= min(clutter[-2:]) >= RAIN_BOXES + 2 * len(self._awake)
        return moving[~swaying], patches, moving[swaying]

    def _swaying(self, frame: Frame, moving: Boxes, hot: NDArray[np.bool_], earlier: list[Frame]) -> NDArray[np.bool_]:
        """A bush gives many boxes. One test of them all together is quicker, and usually enough."""
        swaying = np.zeros(len(moving), bool)
        if hot.sum() > 1 and len(moving) <= MOST_CHANGES:
            for cluster in merged(grown(moving, HEAT_CELL)):
                members = share_inside(moving, cluster[None])[:, 0] > 0.99
                whole = [*moving[members, :2].min(axis=0), *moving[members, 2:].max(axis=0)]
                if hot[members].any() and self._only_sways(Patch(frame, whole), earlier):
                    swaying |= members
        return swaying

    def _only_sways(self, patch: Patch, earlier: list[Frame]) -> bool:
        return any(patch.novelty(snapshot)[0] < self._lens.settings.smallest**2 / 6 for snapshot in earlier)

    def _follow_changes(self, frame: Frame, patches: list[tuple[list[float], Patch]]) -> None:
        if not patches and not self._unsettled:
            return
        count = len(patches)
        changes = Detections.of([box for box, _ in patches], np.ones(count), np.zeros(count))
        for (box, patch), track in zip(patches, self._change_tracker.step(changes, frame.time).tracks, strict=True):
            self._unsettled[track] = self.notes.changes.setdefault(track, Tracklet(frame))
            self._unsettled[track].add(frame, box, MOTION, 0.0, patch)
        for track, tracklet in list(self._unsettled.items()):
            if frame.time >= tracklet.seen + AWAKE_SECONDS:
                tracklet.lasted = tracklet.patches[-1].same_in(frame)
                del self._unsettled[track]
                if len(tracklet.rows) == 1 and not tracklet.lasted and self.notes.clutter[-1] >= RAIN_BOXES:
                    del self.notes.changes[track]

    def _follow_things(self, frame: Frame, lively: Boxes) -> float:
        """Returns about how many pixels the network was shown."""
        expected = as_boxes([tracklet.expected_at(frame.time) for tracklet in self._awake.values()])
        places = np.concatenate([lively, expected])
        if not len(places):
            return 0
        model = self._lens.model
        found = detect_regions(model, frame, places, self._lens.settings).above(FAINTEST)
        found = found[touching(found.boxes, places)]
        # What looks as it did a while ago is parked, at rest or a false alarm; in no case is it under way.
        patches = [Patch(frame, box) for box in found.boxes.tolist()]
        earlier = self.notes.snapshots.long_before(frame.time)
        changed = np.flatnonzero([not any(map(patch.same_in, earlier)) for patch in patches])
        found = self._thing_tracker.step(found[changed], frame.time)
        stirred = touching(found.boxes, lively)
        for number in np.flatnonzero(found.tracks != NO_TRACK):
            track, label = int(found.tracks[number]), model.classes[found.classes[number]]
            self._awake[track] = tracklet = self.notes.things.setdefault(track, Tracklet(frame))
            tracklet.add(
                frame, found.boxes[number].tolist(), label, found.scores[number].item(), patches[changed[number]]
            )
            if stirred[number]:
                tracklet.stirred = frame.time
        self._awake = {track: each for track, each in self._awake.items() if frame.time < each.stirred + AWAKE_SECONDS}
        return min(float(areas(grown(places, 16)).sum()) / (1.6 if len(expected) else 1), math.prod(self.size))

    def _sweep(self, frame: Frame) -> None:
        model = self._lens.model
        found = detect_still(model, frame, self._lens.settings).above(model.card.confidence)
        for box, label, score in zip(found.boxes.tolist(), found.classes, found.scores.tolist(), strict=True):
            self.notes.swept.append(Tracklet(frame))
            self.notes.swept[-1].add(frame, box, model.classes[label], score, Patch(frame, box))


def _within(box: list[float], polygon: Boxes) -> bool:
    xs, ys = (np.linspace(box[axis] + 1, box[axis + 2] - 1, 3).tolist() for axis in (0, 1))
    return all(cv2.pointPolygonTest(polygon, (x, y), measureDist=False) >= 0 for x in xs for y in ys)
