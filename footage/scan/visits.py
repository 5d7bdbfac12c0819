"""Joining the pieces of one visit: across a hidden moment, a rest, or the seam between two stretches."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from core.boxes import (
    Floats,
    areas,
    centres,
    grown,
    intersections,
    paired_intersections,
    paired_iou,
    share_inside,
    sides,
)
from footage.trail import MOTION, Trail

LONGEST_HIDDEN = 6.0  # seconds out of sight, on a steady course
LONGEST_PAUSE = 120.0  # A vehicle that stands for longer has arrived, and leaving is another event.
LONGEST_WAIT = 1800.0  # A person who stands for this long is still on the same visit.
LONGEST_LEAP = 8.0  # its own lengths, between two frames examined
MOST_GLIMPSES = 4  # More at once are rain or snow.


def joined_up(trails: Iterable[Trail]) -> list[Trail]:
    visits: list[Trail] = []
    for trail in sorted(trails, key=lambda each: each.start):
        match = best_match(visits, trail)
        if match is None:
            visits.append(trail)
        else:
            visits[match] = join(visits[match], trail)
    return visits


def chained(glimpses: Sequence[Trail], least: int) -> list[list[Trail]]:
    """Runs of single sightings along a straight line at a steady speed: something too quick for the tracker."""
    moments: dict[float, list[Trail]] = defaultdict(list)
    for glimpse in sorted(glimpses, key=lambda each: each.start):
        moments[glimpse.start].append(glimpse)
    steps = [together for together in moments.values() if len(together) <= MOST_GLIMPSES]
    chains = []
    for at in range(len(steps) - least + 1):
        for first, second in product(*steps[at : at + 2]):
            if first in steps[at] and second in steps[at + 1]:
                chain = _extended([first, second], steps[at + 2 :])
                if len(chain) >= least:
                    chains.append(chain)
                    for step, glimpse in zip(steps[at:], chain, strict=False):
                        step.remove(glimpse)
    return chains


def _extended(chain: list[Trail], steps: list[list[Trail]]) -> list[Trail]:
    def place(trail: Trail) -> Floats:
        return np.asarray(centres(trail.boxes)[0])

    leap = np.hypot(*(place(chain[1]) - place(chain[0]))) / chain[0].length
    for step in steps if 0.3 < leap < LONGEST_LEAP else ():
        before, last = chain[-2:]
        if not step or step[0].start - last.start > 3 * (last.start - before.start):
            break
        move = (place(last) - place(before)) * (step[0].start - last.start) / (last.start - before.start)
        misses = [np.hypot(*(place(each) - place(last) - move)) for each in step]
        nearest = step[int(np.argmin(misses))]
        if min(misses) > 0.3 * np.hypot(*move) or not 0.5 < nearest.length / last.length < 2:
            break
        chain.append(nearest)
    return chain


def best_match(earlier: Sequence[Trail], trail: Trail) -> int | None:
    """Which of `earlier` this is more of, if any."""
    doubts = [doubt(each, trail) for each in earlier]
    return int(np.argmin(doubts)) if doubts and min(doubts) < 1 else None


def join(first: Trail, second: Trail) -> Trail:
    """Where both cover a moment, a detection counts before motion, and the longer trail before the shorter."""
    second = second.fitted(first.size)
    main, other = sorted((first, second), key=lambda trail: (bool(trail.votes), trail.end - trail.start), reverse=True)
    path = np.concatenate([other.path[other.times < main.start], main.path, other.path[other.times > main.end]])
    if first.still and second.still:
        path = np.column_stack([[path[0, 0], path[-1, 0]], [main.best.box] * 2])
    shown = max(first, second, key=lambda trail: (bool(trail.votes), trail.best.worth))
    votes = {label: first.votes.get(label, 0) + second.votes.get(label, 0) for label in first.votes | second.votes}
    latest = max(second, first, key=lambda trail: trail.end)
    stays = latest.stays and bool(latest.votes or not votes)  # Motion where something stood may have been its going.
    return Trail(path, first.size, shown.best, shown.crop, votes, first.still and second.still, stays)


def shifted(trail: Trail, seconds: float) -> Trail:
    return replace(trail, path=trail.path + np.array([seconds, 0, 0, 0, 0]))


def travel(trail: Trail) -> float:
    """How far it got from end to end of its way, in its own lengths. Both edges must move, not one as a box grows."""
    boxes = trail.boxes
    if len(boxes) > 4:
        boxes = np.median([boxes[:-2], boxes[1:-1], boxes[2:]], axis=0)
    spread = np.ptp(boxes, axis=0)
    return float(np.hypot(*np.minimum(spread[:2], spread[2:]))) / trail.length


def doubt(first: Trail, second: Trail) -> float:
    """Under 1 if they are one thing, and the lower the surer."""
    if second.start < first.start:
        first, second = second, first
    gap = second.start - first.end
    if gap > LONGEST_HIDDEN and not (first.stays or first.label == MOTION):
        return math.inf
    second = second.fitted(first.size)
    if (gap > LONGEST_HIDDEN or first.still or second.still) and _far_apart(first, second):
        return math.inf
    if first.still or second.still:
        return _doubt_at_rest(first, second)
    if first.label == second.label == MOTION and gap <= LONGEST_PAUSE and _stir_in_one_place(first, second):
        return 0.9
    if gap <= 0:
        return overlap_doubt(first, second)
    vague = MOTION in (first.label, second.label)
    if not vague and first.is_person != second.is_person:
        return math.inf
    ends = np.stack([first.boxes_at([first.end - 0.3, first.end]).mean(0), second.boxes[:3].mean(0)])
    lengths = sides(ends).max(axis=1).clip(1)
    if lengths.max() > (3 if vague else 1.8) * lengths.min():
        return math.inf
    leap, length = (centres(second.boxes[:1]) - centres(first.boxes[-1:]))[0], float(lengths.mean())
    last_speed = _velocity(first, first.end - 1)
    stopped = gap <= LONGEST_HIDDEN and last_speed is not None and np.hypot(*last_speed) < 0.1 * length
    if (stopped or (first.stays and gap <= _patience(first))) and np.hypot(*leap) < 0.7 * length:
        return 0.5 + float(np.hypot(*leap)) / length / 2
    if gap > (1.5 if at_edge(first) else LONGEST_HIDDEN):
        return math.inf
    speeds = [speed for speed in (last_speed, _velocity(second, second.start)) if speed is not None]
    expected = np.mean(speeds, axis=0) * gap if speeds else np.zeros(2)
    allowed = length * (0.6 + (0.25 if speeds else 2) * min(gap, 4)) + 0.3 * np.hypot(*expected)
    return float(np.hypot(*(leap - expected)) / allowed) + gap / 30


def overlap_doubt(first: Trail, second: Trail) -> float:
    """For trails that share some time: under 1 if they keep to the same box throughout it."""
    start, end = max(first.start, second.start), min(first.end, second.end)
    if start > end:
        return math.inf
    times = np.linspace(start, end, 9)
    one, other = first.boxes_at(times), second.boxes_at(times)
    if MOTION in (first.label, second.label):
        offsets = (centres(one) - centres(other)) / max(first.length, second.length)
        # Of something plain, only the front and the back are seen to move. They keep their distance.
        in_step = first.label == second.label and offsets.std(axis=0).max() < 0.5
        apart = 0.8 if not in_step else 4 if end - start > 0.5 else 2.5  # A moment in step proves less.
        return float(np.hypot(*offsets.T).mean()) / apart
    # Two trails that went side by side for long are two people; a seam, or a second box on one thing, is brief.
    brief = first.label == second.label and end - start < 1.5
    by_overlap = (1 - float(paired_iou(one, other).mean())) / (0.65 if brief else 0.45)
    part_of_it = np.median(paired_intersections(one, other) / np.minimum(areas(one), areas(other)).clip(1)) > 0.7
    return min(by_overlap, 0.95) if part_of_it and (brief or not (first.is_person or second.is_person)) else by_overlap


def _doubt_at_rest(first: Trail, second: Trail) -> float:
    one, other = first.boxes[-1:], second.boxes[:1]
    shares = sorted(float(share_inside(*pair)[0, 0]) for pair in ((one, other), (other, one)))
    same = shares[0] > 0.55 or (shares[1] > 0.75 and first.label == second.label)
    waits = first.is_person and second.is_person and first.stays and second.start - first.end <= LONGEST_WAIT
    if first.still:
        return 1 - shares[1] if same and second.still else math.inf
    return 0.5 if same and waits else math.inf


def _far_apart(first: Trail, second: Trail) -> bool:
    """A quick test that spares most pairs the others."""
    return math.dist(first.path[-1, 1:3], second.path[0, 1:3]) > 6 * max(first.length, second.length)


def _patience(trail: Trail) -> float:
    return LONGEST_WAIT if trail.is_person else LONGEST_PAUSE


def _stir_in_one_place(first: Trail, second: Trail) -> bool:
    near = intersections(grown(first.reach, max(first.length, second.length)), second.reach)[0, 0] > 0
    return bool(near) and _dawdles(first) and _dawdles(second)


def _dawdles(trail: Trail) -> bool:
    return travel(trail) < max(1.0, min(4.0, (trail.end - trail.start) / 10))


def at_edge(trail: Trail) -> bool:
    x1, y1, x2, y2 = trail.path[-1, 1:]
    return bool(min(x1, y1, trail.size[0] - x2, trail.size[1] - y2) < 3)


def _velocity(trail: Trail, since: float) -> Floats | None:
    """Over a second from then, if it was seen for long enough to tell."""
    start, end = max(since, trail.start), min(since + 1, trail.end)
    if end - start < 0.25:
        return None
    before, after = centres(trail.boxes_at([start, end]))
    return np.asarray((after - before) / (end - start), np.float32)
