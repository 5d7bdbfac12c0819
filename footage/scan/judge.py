"""Decides, once a stretch has been watched, which tracks were visits, which were scenery and which were nothing."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

import numpy as np

from core.boxes import areas, as_boxes, centres, grown, iou, paired_intersections, sides
from footage.scan.observer import Lens, Notes
from footage.scan.scenery import HEAT_CELL, Patch
from footage.scan.tracklet import Tracklet
from footage.scan.visits import MOST_GLIMPSES, at_edge, chained, doubt, join, joined_up, travel
from footage.trail import Trail, View
from inference.stills import detect_regions

SURELY_MOVED = 1.5  # its own lengths
MOVED = 0.4
NOVEL_SHARE = 0.12
RESTLESS_SECONDS = 4.0
SPARSE_LOOKS = 1.7  # a second
MOST_STEPS = 100
NOTICED_WITHIN = 1.0  # seconds after a sweep, for something that was moving in it
SURELY_SAME = 0.5  # of `doubt`. In a group, a single sighting is near several visits.
SHADOW = 0.6  # Motion this many lengths from a detected thing is its own: a shadow, a door, a dog on a lead.


def judge(notes: Notes, lens: Lens) -> list[Trail]:
    things = [_as_thing(tracklet, notes, lens) for tracklet in notes.things.values()]
    swept = [tracklet.trail() for tracklet in notes.swept]
    stayed = [_as_standing(trail, each.patches[0], notes) for trail, each in zip(swept, notes.swept, strict=True)]
    gone = [trail for trail, standing in zip(swept, stayed, strict=True) if standing is None]
    things += stayed
    confidence = lens.model.card.confidence
    moving = [trail for trail in things if trail and not trail.still]
    for chain in chained([trail for trail in moving if len(trail.path) == 1], least=3):
        moving = [*(trail for trail in moving if trail not in chain), reduce(join, chain)]
    visits = [trail for trail in joined_up(moving) if _convincing(trail, confidence)]
    visits = _traced_back([trail for trail in visits if not _shadows_another(trail, visits, confidence)], gone)
    still = [trail for trail in things if trail and trail.still and trail.best.score >= confidence]
    still = [_pinned(trail) for trail in still if not any(_sets_off(visit, trail) for visit in visits)]
    return [*joined_up([*visits, *_movements(notes, visits, lens.settings.smallest)]), *joined_up(still)]


def _movements(notes: Notes, visits: list[Trail], smallest: int) -> list[Trail]:
    """What moved that no visit accounts for."""
    found, glimpses = [], []
    for tracklet in notes.changes.values():
        for part, whole in _unexplained(tracklet, visits):
            patches = [patch for patch in tracklet.patches if part.start <= patch.time <= part.end]
            if _is_movement(part, patches, notes, smallest, whole):
                found.append(part)
            elif whole and len(part.path) == 1 and _novel(patches, part, notes):
                glimpses.append(part)
    # Single sightings count if they line up, as those of something very quick do,
    sparse = len(notes.clutter) < SPARSE_LOOKS * (notes.snapshots.frames[-1].time - notes.snapshots.frames[0].time)
    chains = chained(glimpses, least=3 if sparse else 4)
    found += [reduce(join, chain) for chain in chains]
    lone = [each for each in glimpses if each.length >= smallest and not any(each in chain for chain in chains)]
    # if the footage is so slow that a visitor may be in one frame only,
    if sparse and np.median(notes.clutter) <= MOST_GLIMPSES:
        return found + [each for each in lone if areas(each.boxes)[0] >= smallest**2 / 2]
    # or if they are the steps of something that creeps.
    steps = [each for each in lone if each.stays][:MOST_STEPS]
    return found + [trail for trail in joined_up(steps) if len(trail.path) >= 3]


def _as_thing(tracklet: Tracklet, notes: Notes, lens: Lens) -> Trail | None:
    trail = tracklet.trail()
    before, after = notes.snapshots.before(trail.start), notes.snapshots.after(trail.end)
    moved = travel(trail)
    if moved >= SURELY_MOVED:
        return _with_rest(trail, tracklet.patches[-1], notes)
    lasting = [any(map(patch.same_in, before)) and any(map(patch.same_in, after)) for patch in tracklet.patches]
    trail.still = bool(np.mean(lasting) >= (0.7 if moved >= MOVED else 0.3))
    if not trail.still and moved < MOVED:
        if _restless(trail, notes) and not _novel(tracklet.patches, trail, notes):
            return None
        # Someone passing in front of a parked car hides the likeness. The network is not fooled by that.
        box = as_boxes(np.median(trail.boxes, axis=0))
        looks = (detect_regions(lens.model, frame, box, lens.settings) for frame in (before[0], after[0]))
        trail.still = all((iou(found.above(trail.best.score / 2).boxes, box) > 0.6).any() for found in looks)
    return replace(trail, stays=True) if trail.still else _with_rest(trail, tracklet.patches[-1], notes)


def _with_rest(trail: Trail, last: Patch, notes: Notes) -> Trail:
    """A track ends when its thing stops. The snapshots tell how long it then stood there."""
    before, end = centres(trail.boxes_at([trail.end - 0.4, trail.end]))
    if np.hypot(*(end - before)) > MOVED * trail.length or (
        at_edge(trail) and areas(trail.boxes[-1:])[0] < np.median(areas(trail.boxes)) / 2
    ):
        return trail
    frames = notes.snapshots.frames
    until, misses = trail.end, 0
    for frame in (frame for frame in frames if frame.time > trail.end):
        until, misses = (frame.time, 0) if last.same_in(frame) else (until, misses + 1)
        if misses > 1:  # Once may be someone passing in front.
            break
    stays = until == frames[-1].time
    if until > trail.end and (trail.is_person or not stays):  # A vehicle that stays has arrived: that is the event.
        return replace(trail, path=np.vstack([trail.path, [until, *trail.path[-1, 1:]]]), stays=stays)
    return replace(trail, stays=stays)


def _as_standing(trail: Trail, patch: Patch, notes: Notes) -> Trail | None:
    """Something that a sweep saw, for as long as it stayed. None if it did not."""
    times = [frame.time for frame in notes.snapshots.frames if frame.time > trail.end and patch.same_in(frame)]
    if not times and len(notes.snapshots.frames) > 1:
        return None
    path = np.array([[time, *trail.best.box] for time in (trail.start, max(times, default=trail.start))])
    return replace(trail, path=path, still=True, stays=True)


def _traced_back(visits: list[Trail], gone: list[Trail]) -> list[Trail]:
    """Motion takes a moment to show. A sweep just before may have seen where each thing then was."""
    close = [(visit, seen) for visit in visits for seen in gone if 0 < visit.start - seen.end <= NOTICED_WITHIN]
    firsts: dict[Trail, Trail] = {}
    for visit, seen in sorted(close, key=lambda pair: doubt(*pair)):
        if doubt(visit, seen) < SURELY_SAME and visit not in firsts and seen not in firsts.values():
            firsts[visit] = seen
    return [
        replace(each, path=np.vstack([firsts[each].path, each.path])) if each in firsts else each for each in visits
    ]


def _pinned(trail: Trail) -> Trail:
    return replace(trail, path=np.array([[time, *trail.best.box] for time in (trail.start, trail.end)]))


def _sets_off(visit: Trail, still: Trail) -> bool:
    """It stood, and then left: the event tells of it."""
    return still.start <= visit.start and iou(visit.boxes[:1], still.boxes[:1])[0, 0] > 0.6


def _convincing(trail: Trail, confidence: float) -> bool:
    """A trail that is not stays unexplained motion, so nothing is lost by being strict."""
    total = sum(trail.votes.values())
    return trail.best.score >= 0.75 * confidence and total >= max(2 * confidence, 0.6)


def _shadows_another(trail: Trail, visits: list[Trail], confidence: float) -> bool:
    """A second, weaker box on something that has a trail already: half of a person, or two people together."""
    doubled = np.zeros(len(trail.path), bool)
    for other in visits:
        rows = np.flatnonzero((trail.times > other.start - 0.3) & (trail.times < other.end + 0.3))
        # A rider and the bicycle are two things.
        distinct = trail.is_person != other.is_person and trail.best.score >= 1.5 * confidence
        if len(rows) and not distinct and sum(other.votes.values()) > 1.5 * sum(trail.votes.values()):
            own, theirs = trail.boxes[rows], other.boxes_at(trail.times[rows])
            doubled[rows] |= paired_intersections(own, theirs) > 0.6 * np.minimum(areas(own), areas(theirs))
    return bool(doubled.mean() > 0.75)


def _unexplained(tracklet: Tracklet, visits: list[Trail]) -> Iterator[tuple[Trail, bool]]:
    """Each run of its motion that no visit accounts for, and whether that is all of it."""
    trail = tracklet.trail()
    free = np.ones(len(trail.path), bool)
    for visit in visits:
        rows = np.flatnonzero((trail.times > visit.start - 0.7) & (trail.times < visit.end + 0.7))
        for lag in (0, 0.3) if len(rows) else ():
            near = visit.boxes_at(trail.times[rows] - lag)
            own = trail.boxes[rows]
            covered = paired_intersections(own, grown(near, SHADOW * sides(near).max(axis=1))) > 0.5 * areas(own)
            free[rows[covered | (paired_intersections(own, near) > 0.7 * areas(near))]] = False
    runs = np.split(np.arange(len(free)), np.flatnonzero(np.diff(free)) + 1)
    for run in (run for run in runs if free[run[0]]):
        part = replace(trail, path=trail.path[run], stays=bool(tracklet.lasted and run[-1] == len(free) - 1))
        yield part if part.start <= part.best.time <= part.end else _without_view(part), bool(free.all())


def _without_view(trail: Trail) -> Trail:
    """Its best view was of something else. The middle of its way is chosen, and cropped when the stretch is done."""
    time, x1, y1, x2, y2 = trail.path[len(trail.path) // 2].tolist()
    return replace(trail, best=View(-1, time, (x1, y1, x2, y2), 0.0, 0.0), crop=b"")


def _is_movement(trail: Trail, patches: list[Patch], notes: Notes, smallest: int, whole: bool) -> bool:
    sightings, lasts = len(trail.path), trail.end - trail.start
    bulk = float(np.median(areas(trail.boxes))) / smallest**2
    # The more that flickers at once, the likelier a few specks line up by chance.
    needed = 3 + min(6, int(np.median(notes.clutter)) // 4)
    if sightings < needed and not (sightings > 1 and lasts >= 0.3 * needed):
        appeared = whole and trail.stays and bulk >= 1 and sides(trail.boxes).min() >= 4
        return appeared and _novel(patches[-1:], trail, notes, 2 * NOVEL_SHARE)
    steps = np.hypot(*np.diff(centres(trail.boxes), axis=0).T).sum()
    straight = travel(trail) * trail.length > 0.4 * steps
    if travel(trail) * trail.length >= max(trail.length, smallest) and straight and not _restless(trail, notes):
        return True
    return (whole or lasts > 2) and bulk >= 0.25 and _novel(patches, trail, notes)


def _novel(patches: list[Patch], trail: Trail, notes: Notes, share: float = NOVEL_SHARE) -> bool:
    """Unlike the place both before and after, or, if it stayed, unlike it before."""
    frames = notes.snapshots.long_before(trail.start) + ([] if trail.stays else notes.snapshots.long_after(trail.end))
    shares = [
        min((patch.novelty(frame)[1] for frame in frames if frame.time != patch.time), default=0) for patch in patches
    ]
    return bool(shares) and float(np.median(shares)) >= share


def _restless(trail: Trail, notes: Notes) -> bool:
    """Nearly everywhere it went moves much of the time."""
    cells = np.unique(centres(trail.boxes) // HEAT_CELL, axis=0) * HEAT_CELL
    return bool(np.mean(notes.heat.at(cells) >= RESTLESS_SECONDS) > 0.8)
