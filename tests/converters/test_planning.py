"""Whatever the mix of clips, photographs and copies, a split keeps its promises."""

from pathlib import Path

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from converters.dealing import FREE, TRAIN
from converters.fingerprints import SIDE, Fingerprint
from converters.planning import Planner
from core.dataset import Annotation, Sample
from core.progress import unwatched

parts = st.lists(st.tuples(st.sampled_from(["clip", "photos", "copies"]), st.integers(1, 60)), min_size=1, max_size=8)
ratios = st.sampled_from([(8, 1, 1), (6, 2, 2), (9, 1, 0), (1, 0, 1)])


def made_of(parts):
    """Samples, their fingerprints, and each one's clip and frame if it has one."""
    samples, prints, moments = [], [], []
    for number, (kind, count) in enumerate(parts):
        for frame in range(count):
            seed = (number, frame) if kind == "photos" else (number, 0)
            thumbnail = np.random.default_rng(seed).integers(0, 256, SIDE * SIDE, np.uint8).tobytes()
            name = f"gate{number}_{frame}.jpg" if kind == "clip" else f"{kind} {number} {'x' * frame}.jpg"
            box = Annotation(f"class {number % 3}", (10 * frame, 0, 10 * frame + 8, 8))
            samples.append(Sample(Path(name), (640, 480), (box,)))
            prints.append(Fingerprint(str(number) if kind == "copies" else name, thumbnail, None))
            moments.append((number, frame) if kind == "clip" else None)
    return samples, prints, moments


def planned(parts, ratio, seed, earlier=()):
    samples, prints, moments = made_of(parts)
    pins = np.full(len(samples), FREE, np.int8)
    pins[: len(earlier)] = np.maximum(earlier, FREE)
    sides = Planner(samples, prints, pins, np.divide(ratio, sum(ratio)), seed, unwatched).plan().sides

    assert TRAIN in sides
    assert FREE not in sides
    assert all(ratio[side] for side in sides if side >= 0)
    assert (sides == pins)[pins >= 0].all()
    kept = [(item.checksum, side) for item, side in zip(prints, sides, strict=True) if side >= 0]
    assert len(set(kept)) == len(dict(kept))
    return sides, {moment: side for moment, side in zip(moments, sides, strict=True) if moment and side >= 0}


@example([("clip", 19), ("copies", 45)], [("clip", 12), ("photos", 33)], (1, 0, 1), 0)
@given(parts, parts, ratios, st.integers(0, 9))
def test_promises_hold_before_and_after_growth(first, more, ratio, seed):
    sides, frames = planned(first, ratio, seed)
    if len(sides) >= 10:
        assert all(frames.get((clip, frame + 1), side) == side for (clip, frame), side in frames.items())
    planned(first + more, ratio, seed, sides)


@given(st.lists(st.integers(20, 120), min_size=1, max_size=12).filter(lambda clips: sum(clips) >= 100), ratios)
def test_any_number_of_clips_comes_within_three_points(lengths, ratio):
    sides, _ = planned([("clip", length) for length in lengths], ratio, 0)
    counts = np.bincount(sides[sides >= 0], minlength=3)
    assert np.abs(counts / counts.sum() - np.divide(ratio, sum(ratio))).max() <= 0.03 + 1e-9
    assert counts.sum() >= 0.9 * len(sides)
