"""Which frames the teacher is shown: short bursts, so that it can be checked against itself, at varied moments."""

import time

import numpy as np

from core.progress import Progress
from footage.sampling import most_different
from footage.video import Video

BURST = 3
GAP_SECONDS = 0.12
TIMED_FRAMES = 12
KEY_FRAME_COST = 8  # In frames decoded in a row.


def choose_moments(video: Video, count: int, seconds: float, progress: Progress) -> list[range]:
    """Up to `count` bursts, chosen in about `seconds`. Shuffled, so that the first few already span the video."""
    gap = int(np.clip(round(GAP_SECONDS * video.fps), 1, max(1, video.frame_count // (BURST * count))))
    length = BURST * gap
    starts = list(range(0, video.frame_count, length))
    if len(starts) > 2 * count:
        starts = sorted({index - index % length for index in _varied(video, count, seconds, progress)})
    order = np.random.default_rng(0).permutation(starts)[:count].tolist()
    return [range(start, min(start + length, video.frame_count), gap) for start in order]


def _varied(video: Video, count: int, seconds: float, progress: Progress) -> list[int]:
    video.frame(0)
    began = time.perf_counter()
    for index in range(1, TIMED_FRAMES + 1):
        video.frame(min(index, video.frame_count - 1))
    # Comparing a frame takes a few milliseconds, however quickly it decodes.
    pace = (time.perf_counter() - began) / TIMED_FRAMES + 0.002
    if video.frame_count * pace <= seconds:
        return most_different(video, count, progress)
    spread = np.linspace(0, video.frame_count - 1, max(count, int(seconds / pace / KEY_FRAME_COST))).astype(int)
    keys = sorted({video.key_before(index) for index in spread.tolist()})
    if len(keys) <= count:
        return np.linspace(0, video.frame_count - 1, count).astype(int).tolist()  # type: ignore[no-any-return]
    return most_different(video, count, progress, among=keys)
