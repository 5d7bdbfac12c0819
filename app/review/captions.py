"""Review's words: which model and mode a pane shows, when a frame was filmed, and how long a thing lasts."""

from collections.abc import Sequence
from pathlib import Path

from app.review.analysis import Analysis, Overlays
from app.review.archive import Archive
from app.review.shots import Shot
from footage.recordings import Recording
from footage.spans import offset_text
from inference.settings import Mode
from widgets.review.scene import Caption

MODES = {
    Mode.AUTO: ("Auto", "chooses for this video"),
    Mode.MOTION: ("Motion", "a close look at whatever moves"),
    Mode.TILED: ("Tiled", "a close look everywhere, slowly"),
    Mode.WHOLE: ("Whole frame", "quick, but misses small things"),
}


def model_title(name: str) -> str:
    path = Path(name)
    if path.suffix.lower() != ".onnx":
        return name
    return path.parent.name if path.stem == "model" and path.parent.name else path.stem


def captions_of(sources: Sequence[Overlays]) -> list[Caption]:
    scan = Caption("Scan results", "", "Not scanned yet")
    return [_caption(source) if isinstance(source, Analysis) else scan for source in sources]


def _caption(analysis: Analysis) -> Caption:
    chosen, used = analysis.choice.mode, analysis.mode
    mode = MODES[chosen][0] + (f": {used}" if used is not chosen else "")
    return Caption(model_title(analysis.choice.model), mode, "No model" if analysis.failure else "Analysing…")


def details(archive: Archive, recording: Recording, shot: Shot) -> list[str]:
    """What goes beside the clock."""
    place = [f"frame {shot.frame.index}", *["damaged"] * shot.frame.damaged]
    if archive.timeless:
        return [f"of {offset_text(recording.duration)[:-2]}", *place]
    day = f"{recording.local(shot.frame.time):%a %d %b %Y}"
    return [*["time guessed"] * recording.guessed, day, *place, recording.path.name]


def ruler_text(archive: Archive, recording: Recording, moment: float, tenths: bool) -> str:
    """Midnight is labelled with the day that it begins."""
    text = archive.time_text(recording, moment, tenths)
    return f"{recording.camera.local(moment + 1):%a %d %b}" if text == "00:00:00" else text


def length_text(seconds: float) -> str:
    if seconds < 90:
        return f"{max(round(seconds), 1)} s"
    minutes = round(seconds / 60)
    return f"{minutes} min" if minutes < 90 else f"{minutes // 60} h {minutes % 60:02} min"
