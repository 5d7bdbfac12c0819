"""A video that the player's threads share, with its latest frames kept so that a step back costs nothing."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from footage.video import Frame, Video

Check = Callable[[], None]  # raises if the work is no longer wanted
MEMORY = 250e6
BYTES_PER_PIXEL = 4.5  # as decoded, and as RGB
QUICK_SECONDS = 0.06


@contextmanager
def holding(lock: threading.Lock, check: Check) -> Iterator[None]:
    """Wait for a lock, but give up as soon as the work is cancelled."""
    check()
    while not lock.acquire(timeout=0.02):
        check()
    try:
        yield
    finally:
        lock.release()


class Reel:
    def __init__(self, video: Video) -> None:
        self.video = video  # Its times and key frames may be read from any thread; its pictures only through here.
        self.times = np.array([video.time_of(index) for index in range(video.frame_count)])
        self.capacity = int(min(max(MEMORY / (video.size[0] * video.size[1] * BYTES_PER_PIXEL), 8), 120))
        self.frame_cost = video.size[0] * video.size[1] * 1.5e-9  # seconds to decode one; measured as it goes
        self._kept: OrderedDict[int, Frame] = OrderedDict()
        self._reached = -1
        self._lock = threading.Lock()

    def is_quick(self, index: int) -> bool:
        return index in self._kept or (index - self._start_for(index)) * self.frame_cost < QUICK_SECONDS

    def frame(self, index: int, check: Check) -> Frame:
        with holding(self._lock, check):
            if index not in self._kept:
                for number in range(self._start_for(index), index + 1):
                    check()
                    self._decode(number)
            self._kept.move_to_end(index)
            return self._kept[index]

    def keep(self, frame: Frame, check: Check) -> None:
        """Take back a frame that playback has decoded far past."""
        with holding(self._lock, check):
            self._kept[frame.index] = frame
            self._trim()

    def preview(self, index: int, check: Check) -> Frame:
        with holding(self._lock, check):
            self._reached = -1
            return self.video.preview(index)

    def close(self) -> None:
        with self._lock:
            self._kept.clear()
            self.video.close()

    def _start_for(self, index: int) -> int:
        key = self.video.key_before(index)
        return self._reached + 1 if key <= self._reached < index else key

    def _decode(self, index: int) -> None:
        began = time.perf_counter()
        self._kept[index] = self.video.frame(index)
        self._kept.move_to_end(index)
        if index == self._reached + 1:
            self.frame_cost += 0.02 * (time.perf_counter() - began - self.frame_cost)
        self._reached = index
        self._trim()

    def _trim(self) -> None:
        if len(self._kept) > self.capacity:
            self._kept.popitem(last=False)
