import json
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.options import FpsOption, PixelAspectOption
from app.cli.scans import ScanFolder, moment
from core.errors import UserError

if TYPE_CHECKING:
    from core.boxes import Size
    from footage.cameras import Camera, Shape
    from footage.recordings import Recording
    from footage.store import Store

SHAPE = "NAME=X,Y,X,Y..."
Texts = list[str] | None


def command(
    folder: ScanFolder,
    camera: Annotated[str | None, typer.Option(help="The camera to change, if the scan has several.")] = None,
    zone: Annotated[Texts, typer.Option(metavar=SHAPE, help="A polygon in pixels, or two corners of a box.")] = None,
    mask: Annotated[Texts, typer.Option(metavar=SHAPE, help="Ignore what keeps within this.")] = None,
    line: Annotated[Texts, typer.Option(metavar=SHAPE, help="A line for `events --line`.")] = None,
    remove: Annotated[Texts, typer.Option(metavar="NAME", help="Remove a zone, mask or line.")] = None,
    clock_offset: Annotated[float | None, typer.Option(help="Seconds to add to the recorder's clock.")] = None,
    time_zone: Annotated[str | None, typer.Option(help="Where the camera is, as Europe/London.")] = None,
    start: Annotated[Texts, typer.Option(metavar="FILE=TIME", help="When one file really starts.")] = None,
    pixel_aspect: PixelAspectOption = None,
    fps: FpsOption = None,
    restore_repeats: Annotated[bool, typer.Option("--restore-repeats", help="Undo --dismiss-repeats.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list.")] = False,
) -> None:
    """Show each camera's timeline, or set its clock, zones, masks and lines."""
    from footage.store import Store

    plain = {"clock_offset": clock_offset, "time_zone": time_zone, "pixel_aspect": pixel_aspect, "fps": fps}
    changes = {name: value for name, value in plain.items() if value is not None}
    with Store(folder) as store:
        if changes or zone or mask or line or remove or start or restore_repeats:
            recordings = _recordings_of(store, camera)
            edited = replace(recordings[0].camera, **changes)  # type: ignore[arg-type]
            size = next((each.size for each in recordings if each.scanned), recordings[0].size)
            edited = _without(edited, remove or [])
            store.save_camera(
                replace(
                    edited,
                    zones=_with(edited.zones, zone, size, closed=True),
                    masks=_with(edited.masks, mask, size, closed=True),
                    lines=_with(edited.lines, line, size, closed=False),
                    starts=edited.starts | dict(_start(text, recordings, edited) for text in start or []),
                    spots=() if restore_repeats else edited.spots,
                )
            )
        _show(store, as_json)


def _recordings_of(store: "Store", name: str | None) -> list["Recording"]:
    names = list(store.cameras())
    if name not in names and (name or len(names) != 1):
        raise UserError(f"{store.folder}: choose a --camera among: {', '.join(names)}")
    return [each for each in store.recordings() if each.camera.name == (name or names[0])]


def _without(camera: "Camera", names: list[str]) -> "Camera":
    kinds = camera.zones, camera.masks, camera.lines
    if unknown := set(names) - {shape.name for shapes in kinds for shape in shapes}:
        raise UserError(f'{camera.name} has no zone, mask or line "{min(unknown)}"')
    zones, masks, lines = (tuple(shape for shape in shapes if shape.name not in names) for shapes in kinds)
    return replace(camera, zones=zones, masks=masks, lines=lines)


def _with(shapes: tuple["Shape", ...], texts: Texts, size: "Size", closed: bool) -> tuple["Shape", ...]:
    from footage.cameras import Shape

    named = {}
    for text in texts or []:
        name, _, numbers = text.rpartition("=")
        try:
            values = [float(number) for number in numbers.replace(",", " ").split()]
            points = list(zip(values[::2], values[1::2], strict=True))
        except ValueError:
            points = []
        if not name or not points:
            raise typer.BadParameter(f'"{text}" should read {SHAPE}')
        if closed and len(points) == 2:
            (x1, y1), (x2, y2) = points
            points = [(x1, y1), (x2, y1), (x2, y2), (x1, y2)]
        named[name] = Shape(name, tuple(points), size)
    return (*(shape for shape in shapes if shape.name not in named), *named.values())


def _start(text: str, recordings: list["Recording"], camera: "Camera") -> tuple[str, float]:
    name, _, written = text.rpartition("=")
    when, found = moment(written), [each for each in recordings if name in (each.path.name, str(each.path))]
    if not isinstance(when, datetime):
        raise typer.BadParameter(f'"{text}" should read FILE=2024-06-01T22:00:00')
    if len(found) != 1:
        raise UserError(f'{camera.name} has {len(found)} files called "{name}"')
    return str(found[0].path), camera.posix(when)


def _show(store: "Store", as_json: bool) -> None:
    from footage.coverage import coverage, faults
    from footage.spans import offset_text

    if as_json:
        print(json.dumps([each.summary() for each in coverage(store)], indent=1))
        return
    for each in coverage(store):
        camera = each.camera
        print(f"{camera.name}: {each.share:.1%} examined, clock {camera.clock_offset:+g} s")
        for kind, shapes in (("zone", camera.zones), ("mask", camera.masks), ("line", camera.lines)):
            for shape in shapes:
                print(f"  {kind} {shape.name}={' '.join(f'{x:g},{y:g}' for x, y in shape.points)}")
        rows = [(start, end - start, kind) for (start, end), kind in each.holes]
        for file in each.recordings:
            about = "; ".join(["time guessed" if file.guessed else f"time from {file.clock}", *faults(store, file)])
            rows.append((file.start, file.duration, f"{file.name} ({about})"))
        for start, length, text in sorted(rows):
            print(f"  {camera.local(start):%Y-%m-%d %H:%M:%S %z}  {offset_text(length)}  {text}")
