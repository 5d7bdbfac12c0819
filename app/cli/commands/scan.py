import json
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.console import progress_bar, say, warn
from app.cli.options import FpsOption, ModelOption, PixelAspectOption
from core.errors import FileError

if TYPE_CHECKING:
    from footage.recordings import Recording
    from footage.store import Store


def command(
    footage: Annotated[list[Path], typer.Argument(help="Video files, or folders of them.")],
    out: Annotated[Path, typer.Option(help="The scan's folder. A scan that is there already is carried on.")],
    model: ModelOption = None,
    smallest: Annotated[int, typer.Option(min=3, max=500, help="Height in pixels of the least thing to notice.")] = 12,
    pixel_aspect: PixelAspectOption = None,
    fps: FpsOption = None,
    like: Annotated[Path | None, typer.Option(help="Take masks, zones and clocks from this earlier scan.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print progress as JSON lines.")] = False,
) -> None:
    """Find every visit in a recorder's export. Stop it at any time: it resumes."""
    import cv2

    from app.library import resolve_model
    from footage.recordings import find_footage
    from footage.scan.run import scan
    from footage.store import Store
    from footage.video import check_overrides
    from inference.settings import Settings

    cv2.setNumThreads(1)  # Each core has a stretch of its own.
    check_overrides(pixel_aspect, fps)
    files, model_path, earlier = find_footage(footage), resolve_model(model), {}
    if like:
        with Store(like) as other:
            earlier = other.cameras()

    def prepare(recordings: list["Recording"]) -> None:
        for name, camera in {recording.camera.name: recording.camera for recording in recordings}.items():
            base = earlier.get(name, camera)
            wanted = replace(base, pixel_aspect=pixel_aspect or base.pixel_aspect, fps=fps or base.fps)
            if wanted != camera:
                store.save_camera(wanted)

    with Store(out, create=True) as store:
        steps = scan(footage, store, model_path, Settings(smallest=smallest), prepare)
        with closing(steps), progress_bar("Scanning") as report:
            for step in steps:
                report(step.done, step.total)
                if as_json:
                    print(json.dumps(vars(step), default=str), flush=True)
        _report(store, [recording for recording in store.recordings() if recording.path in files])


def _report(store: "Store", recordings: list["Recording"]) -> None:
    from footage.coverage import faults
    from footage.query import EventList, Filter
    from footage.spans import offset_text

    examined = sum(recording.scanned for recording in recordings)
    for recording in recordings if examined else recordings[1:]:
        for fault in faults(store, recording):
            warn(f"{recording.path}: {fault}")
    if not examined:
        raise FileError(recordings[0].path, recordings[0].problem or "it could not be read")
    listing = EventList(store)
    events, still = len(listing.select()), len(listing.select(Filter(still=True)))
    say(f"Examined {offset_text(examined)} of footage. Events: {events}. Things that never moved: {still}.")
