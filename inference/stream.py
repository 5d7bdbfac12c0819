"""Detection and tracking through a video, a frame at a time."""

from core.boxes import as_boxes
from core.detections import Detections
from core.picture import Picture
from inference.following import Follower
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
        self._tracker = Tracker(model.card.confidence, wary=True)
        self._follower: Follower | None = None

    def step(self, picture: Picture, time: float) -> Detections:
        motion = self._finder.step(picture, time)
        self.moving = motion.boxes
        if self.settings.mode in (Mode.WHOLE, Mode.TILED):
            return self._tracker.step(detect_still(self.model, picture, self.settings), time)
        if self._follower is None or self._follower.watcher.planner.size != picture.size:
            planner = Planner(self.model.card, self.settings, picture.size)
            self._follower = Follower(Watcher(self.model, planner), self._tracker)
        found = self._follower.step(picture, time, motion)
        if self.settings.mode is Mode.AUTO:
            # One full look is routine. A run of them means that the camera moves, or the scene is crowded.
            self.mode = Mode.TILED if self._follower.full_looks > 3 else Mode.MOTION
        return found
