"""Detection and tracking through a video, a frame at a time."""

from core.boxes import as_boxes
from core.detections import Detections
from core.picture import Picture
from inference.model import Model
from inference.motion import MotionFinder
from inference.regions import Planner
from inference.settings import Mode, Settings
from inference.stills import detect_still
from inference.tracking import Tracker
from inference.watcher import Watcher


class StreamDetector:
    """Frames must come in order, but any may be left out."""

    def __init__(self, model: Model, settings: Settings) -> None:
        self.model, self.settings = model, settings
        self.mode = Mode.MOTION if settings.mode is Mode.AUTO else settings.mode
        self.moving = as_boxes([])  # What changed in the last frame.
        self._finder = MotionFinder(settings)
        self._tracker = Tracker(model.card.confidence)
        self._watcher: Watcher | None = None
        self._full_looks = 0

    def step(self, picture: Picture, time: float) -> Detections:
        motion = self._finder.step(picture, time)
        self.moving = motion.boxes
        if self.settings.mode in (Mode.WHOLE, Mode.TILED):
            return self._tracker.step(detect_still(self.model, picture, self.settings), time)
        if self._watcher is None or self._watcher.planner.size != picture.size:
            self._watcher = Watcher(self.model, Planner(self.model.card, self.settings, picture.size))
        found = self._watcher.step(picture, time, motion)
        # One full look is routine. A run of them means that the camera moves, or the scene is crowded.
        self._full_looks = self._full_looks + 1 if self._watcher.looked_everywhere else 0
        if self.settings.mode is Mode.AUTO:
            self.mode = Mode.TILED if self._full_looks > 3 else Mode.MOTION
        return self._tracker.step(found, time)
