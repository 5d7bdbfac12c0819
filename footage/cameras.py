"""What the user has set for one camera."""

import json
import math
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np

from core.boxes import Box, Floats, Size
from core.errors import UserError
from footage.index import ReportShare
from footage.video import Video, check_overrides

Point = tuple[float, float]
LARGEST_CORRECTION = 100 * 365 * 86400


@dataclass(frozen=True)
class Shape:
    """A polygon, or a line, in pixels of a picture of `size`. It keeps its place in pictures of any other size."""

    name: str
    points: tuple[Point, ...]
    size: Size

    def scaled(self, size: tuple[float, float] = (1, 1)) -> Floats:
        return np.asarray(np.array(self.points) * size / self.size, np.float32)


@dataclass(frozen=True)
class Spot:
    """Where a false alarm repeats. `reach` and `height` are shares of the picture."""

    label: str
    reach: Box
    height: float


@dataclass(frozen=True)
class Camera:
    name: str
    clock_offset: float = 0.0  # seconds added to the recorder's clock
    time_zone: str | None = None  # as Europe/London; None is this computer's
    starts: dict[str, float] = field(default_factory=dict)  # file's path -> start given by the user, POSIX seconds
    pixel_aspect: float | None = None
    fps: float | None = None
    masks: tuple[Shape, ...] = ()
    zones: tuple[Shape, ...] = ()
    lines: tuple[Shape, ...] = ()
    spots: tuple[Spot, ...] = ()

    def __post_init__(self) -> None:
        check_overrides(self.pixel_aspect, self.fps)
        if not abs(self.clock_offset) <= LARGEST_CORRECTION:
            raise UserError("a clock cannot be corrected by more than 100 years")
        for shapes, least in ((self.masks, 3), (self.zones, 3), (self.lines, 2)):
            for shape in shapes:
                if len(shape.points) < least or not all(map(math.isfinite, np.ravel(shape.points))):
                    raise UserError(f'"{shape.name}" needs at least {least} points')
                if min(shape.size) <= 0:
                    raise UserError(f'"{shape.name}" cannot be placed: no picture of this camera has been read')
        try:
            _ = self.zone_info
        except (ZoneInfoNotFoundError, ValueError, OSError) as error:
            raise UserError(f'"{self.time_zone}" is not a time zone; use a name such as Europe/London') from error

    @property
    def zone_info(self) -> tzinfo | None:
        return ZoneInfo(self.time_zone) if self.time_zone else None

    def local(self, moment: float) -> datetime:
        """POSIX seconds as the time at the camera."""
        return datetime.fromtimestamp(moment, UTC).astimezone(self.zone_info)

    def posix(self, moment: datetime) -> float:
        """A time without a zone is the time at the camera."""
        return (moment if moment.tzinfo else moment.replace(tzinfo=self.zone_info)).timestamp()

    def open(self, path: Path, threads: int = 0, progress: ReportShare | None = None) -> Video:
        return Video(path, pixel_aspect=self.pixel_aspect, fps=self.fps, threads=threads, progress=progress)

    def to_json(self) -> str:
        return json.dumps(asdict(self), default=float)

    @staticmethod
    def from_json(text: str) -> "Camera":
        values = json.loads(text)
        for kind in ("masks", "zones", "lines"):
            values[kind] = tuple(
                Shape(each["name"], tuple(map(tuple, each["points"])), tuple(each["size"])) for each in values[kind]
            )
        values["spots"] = tuple(Spot(each["label"], tuple(each["reach"]), each["height"]) for each in values["spots"])
        return Camera(**values)
