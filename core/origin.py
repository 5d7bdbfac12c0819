"""Where a frame came from. It is kept in the JPEG's comment, so it follows the file and is not taken for a label."""

import json
import math
from dataclasses import asdict, dataclass
from pathlib import Path

from PIL import Image

FORMAT_KEY, FORMAT_VERSION = "farwatch_frame", 1


@dataclass(frozen=True, slots=True)
class Origin:
    source: str  # the video's file name
    clip: str  # a fingerprint of the video, which tells two of one name apart and survives renaming
    frame: int
    time: float  # seconds into the video

    def as_comment(self) -> bytes:
        return json.dumps({FORMAT_KEY: FORMAT_VERSION, **asdict(self)}).encode()


def read_origin(image: Path) -> Origin | None:
    """None for any file that is not a frame taken by Farwatch."""
    try:
        with Image.open(image, formats=["JPEG"]) as opened:
            fields = json.loads(opened.info.get("comment", b"{}"))
        origin = Origin(str(fields["source"]), str(fields["clip"]), int(fields["frame"]), float(fields["time"]))
    except (OSError, ValueError, LookupError, TypeError, OverflowError, RecursionError, Image.DecompressionBombError):
        return None
    return origin if FORMAT_KEY in fields and math.isfinite(origin.time) else None
