"""IDF1 and MOTA on PETS: Farwatch's tracker beside supervision's ByteTrack, fed the same detections.

python -m benchmarks.tracking
"""

import json
import subprocess

from app.library import resolve_model
from benchmarks.reference import PETS, peer, pets_people
from core.detections import NO_TRACK, Detections
from footage.video import Video
from inference.model import Model
from inference.settings import Settings
from inference.stills import detect_still
from inference.tracking import Tracker


def record(found: Detections) -> dict[str, list[float]]:
    return {"boxes": found.boxes.tolist(), "scores": found.scores.tolist(), "ids": found.tracks.tolist()}


def main() -> None:
    model = Model(resolve_model())
    tracker, detections, tracked = Tracker(model.card.confidence, wary=True), [], []
    with Video(PETS) as video:
        for frame in video.frames():
            found = detect_still(model, frame, Settings())
            detections.append(found[found.classes == model.classes.index("person")])
            ours = tracker.step(detections[-1], frame.time).above(model.card.confidence)
            tracked.append(ours[ours.tracks != NO_TRACK])
    given = {"truth": pets_people(), "detections": detections, "farwatch": tracked}
    parcel = {name: [record(frame) for frame in frames] for name, frames in given.items()}
    settings = {"fps": video.fps, "confidence": model.card.confidence}
    subprocess.run(peer("bytetrack.py"), input=json.dumps(parcel | settings), text=True, check=True)


if __name__ == "__main__":
    main()
