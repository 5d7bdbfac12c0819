"""Turns what the teacher saw into labels, by checking it against tracks and motion.

Things that pass are judged by their track through a burst, and things that stay by every look at their place. What
remains in doubt becomes a region to ignore, so that it is taught neither as an object nor as background.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from core.boxes import Boxes, Floats, as_boxes, iou, share_inside, sides
from core.detections import NO_TRACK, Detections
from inference.tracking import Tracker
from training.teaching.teacher import SURE

DOUBTFUL = 0.25  # From here to SURE, a box is ignored. Below, it is background.
SURE_ALONE = 0.9  # For something seen in one look only.
SAME_THING = 0.5  # IoU
RESTLESS = 0.3  # A place that has changed in this share of all looks is a bush or a flag.
MOST_FIXTURES = 500
# A mistake about something that stays is in every frame, so it needs a higher score than something that passes.
SURE_FIXTURE = 0.75
DOUBTFUL_FIXTURE = 0.55  # Below this, a thing that has stood for LONG_SECONDS is a post or a bin.
LONG_SECONDS = 30


@dataclass(frozen=True)
class Look:
    """What the teacher saw in one picture."""

    time: float
    found: Detections
    still: NDArray[np.bool_]  # For each detection: it shows only scenery.
    viewed: Boxes  # The tiles that the teacher was shown.
    changes: Boxes | None  # Where the picture differs from the scenery. None is everywhere.


@dataclass(frozen=True)
class Cleaned:
    objects: Detections
    ignored: Boxes


def clean(bursts: Sequence[Sequence[Look]], of_scenery: Sequence[Look]) -> list[Cleaned]:
    """Labels for each look of each burst, in their order."""
    looks = [look for burst in bursts for look in burst]
    fixtures = _fixtures([*of_scenery, *looks])
    fixtures = fixtures.above(DOUBTFUL_FIXTURE if np.ptp([look.time for look in looks]) > LONG_SECONDS else DOUBTFUL)
    fixtures = replace(
        fixtures, scores=np.where(fixtures.scores >= SURE_FIXTURE, fixtures.scores, np.float32(DOUBTFUL))
    )
    judged = []
    for look, passing in zip(looks, (each for burst in bursts for each in _tracked(burst)), strict=True):
        present = fixtures[_in_place(fixtures.boxes, look)]
        repeated = iou(passing.boxes, present.above(SURE).boxes) > SAME_THING
        judged.append(Detections.joined([present, passing[repeated.sum(axis=1) == 0]]))

    lengths = np.concatenate([sides(found.above(SURE).boxes).max(axis=1) for found in judged])
    usual_lengths = np.percentile(lengths, [10, 90]) * (0.5, 2) if len(lengths) else (0, 0)
    cleaned = []
    for look, found in zip(looks, judged, strict=True):
        objects, doubtful = found.above(SURE), found.boxes[found.scores < SURE]
        # A weak second box on one object is no reason to doubt its surroundings.
        doubtful = doubtful[~(share_inside(doubtful, objects.boxes) > 0.8).any(axis=1)]
        missed = _unexplained(look, found.boxes, *usual_lengths)
        cleaned.append(Cleaned(objects, np.concatenate([doubtful, missed[~_restless(missed, looks)]])))
    return cleaned


def _tracked(burst: Sequence[Look]) -> list[Detections]:
    """What passes, with its track's mean score and favourite class, and filled in where one look missed it."""
    tracker = Tracker(DOUBTFUL)
    frames = []
    for look in burst:
        found = look.found[~look.still]
        frames.append(replace(found, tracks=tracker.step(found, look.time).tracks))
    seen = Detections.joined(frames)
    times = np.repeat([look.time for look in burst], [len(frame) for frame in frames])
    rows: list[list[Detections]] = [[] for _ in burst]
    for track in set(seen.tracks.tolist()) - {NO_TRACK}:
        own, when = seen[seen.tracks == track], times[seen.tracks == track]
        label = np.bincount(own.classes, own.scores).argmax()
        score = _track_score(own.scores, burst)
        for look, row in zip(burst, rows, strict=True):
            box = [np.interp(look.time, when, corner) for corner in own.boxes.T]
            if when[0] <= look.time <= when[-1]:
                row.append(Detections.of(box, [score], [label]))
            elif score >= SURE and len(own) > 1:  # It is probably still about there.
                row.append(Detections.of(box, [DOUBTFUL], [label]))
    return [Detections.joined(row).above(DOUBTFUL) for row in rows]


def _track_score(scores: Floats, burst: Sequence[Look]) -> float:
    best = float(scores.max())
    if len(scores) == 1 < len(burst):
        # A fast car outruns its track. Then it must be plain to the teacher, against scenery that stands still.
        if best >= SURE_ALONE and all(look.changes is not None for look in burst):
            return best
        return DOUBTFUL if best >= SURE else 0
    # A miss counts half: the object may have been hidden, or not yet in view.
    mean = float(scores.sum()) / (len(scores) + (len(burst) - len(scores)) / 2)
    return max(mean, DOUBTFUL if best >= SURE else 0)


def _fixtures(looks: Sequence[Look]) -> Detections:
    """Parked cars, and posts that look like people. Each scores its mean over the looks that could have seen it."""
    seen = Detections.joined([look.found[look.still] for look in looks])
    owners = np.repeat(np.arange(len(looks)), [look.still.sum() for look in looks])
    free = np.ones(len(seen), bool)
    boxes: list[Floats] = []
    totals, classes = [], []
    while free.any() and len(boxes) < MOST_FIXTURES:
        best = np.flatnonzero(free)[seen.scores[free].argmax()]
        members = free & (iou(seen.boxes[best : best + 1], seen.boxes)[0] > SAME_THING)
        by_look = np.zeros(len(looks))
        np.maximum.at(by_look, owners[members], seen.scores[members])
        boxes.append(np.median(seen.boxes[members], axis=0))
        totals.append(by_look.sum())
        classes.append(np.bincount(seen.classes[members], seen.scores[members]).argmax())
        free &= ~members
    places = as_boxes(boxes)
    chances = sum(_in_place(places, look) & (share_inside(places, look.viewed) > 0.9).any(axis=1) for look in looks)
    return Detections.of(places, np.minimum(totals / np.maximum(chances, 1), 1), classes)


def _in_place(fixtures: Boxes, look: Look) -> NDArray[np.bool_]:
    """Whether each is there to be seen: it has not driven off, and nothing stands in front of it."""
    recognised = (iou(fixtures, look.found.boxes[look.still]) > SAME_THING).any(axis=1)
    if look.changes is None:
        return np.asarray(recognised)
    return np.asarray(recognised | (share_inside(fixtures, look.changes).sum(axis=1) < 0.5))


def _unexplained(look: Look, known: Boxes, shortest: float, longest: float) -> Boxes:
    """Changes of an object's size where the teacher found nothing."""
    places = as_boxes([]) if look.changes is None else look.changes
    lengths = sides(places).max(axis=1)
    apart = share_inside(places, known).sum(axis=1) < 0.1
    return as_boxes(places[apart & (lengths >= shortest) & (lengths <= longest)])


def _restless(places: Boxes, looks: Sequence[Look]) -> NDArray[np.bool_]:
    if not len(places):
        return np.zeros(0, bool)
    sampled = [look.changes for look in looks[:: 1 + len(looks) // 40] if look.changes is not None]
    changed = sum((share_inside(places, changes).sum(axis=1) > 0.3 for changes in sampled), np.zeros(len(places)))
    return changed > max(RESTLESS * len(sampled), 3)
