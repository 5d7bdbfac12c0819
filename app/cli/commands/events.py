import json
import math
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.console import say, warn
from app.cli.scans import ScanFolder, Since, Until, moment

if TYPE_CHECKING:
    from footage.events import Event
    from footage.store import Store


def command(
    folder: ScanFolder,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list.")] = False,
    label: Annotated[list[str] | None, typer.Option(help="Only this class, or `motion`. May be repeated.")] = None,
    since: Since = None,
    until: Until = None,
    zone: Annotated[str | None, typer.Option(help="Only those that entered this zone.")] = None,
    line: Annotated[str | None, typer.Option(help="Only those that crossed this line.")] = None,
    camera: Annotated[list[str] | None, typer.Option(help="Only this camera. May be repeated.")] = None,
    min_height: Annotated[float, typer.Option(help="In pixels.")] = 0,
    max_height: Annotated[float, typer.Option(show_default=False)] = math.inf,
    min_dwell: Annotated[float, typer.Option(help="In seconds.")] = 0,
    max_dwell: Annotated[float, typer.Option(show_default=False)] = math.inf,
    confirmed: Annotated[bool, typer.Option("--confirmed", help="Only confirmed events.")] = False,
    everything: Annotated[bool, typer.Option("--all", help="Also those dismissed, or hidden by a mask.")] = False,
    still: Annotated[bool, typer.Option("--still", help="List things that never moved, instead.")] = False,
) -> None:
    """List the visits that a scan found."""
    from footage.events import Verdict
    from footage.query import EventList, Filter
    from footage.store import Store

    verdicts = [Verdict.CONFIRMED] if confirmed else [] if everything else [Verdict.NEW, Verdict.CONFIRMED]
    limits = min_height, max_height, min_dwell, max_dwell
    wanted = Filter(
        label or (), camera or (), verdicts, moment(since), moment(until), *limits, zone, line, still, everything
    )
    with Store(folder) as store:
        events = EventList(store).events(wanted)
        if as_json:
            print("[" + ",\n ".join(json.dumps(event.summary()) for event in events) + "]")
        else:
            _print_table([_cells(event) for event in events])
        _warn_if_partial(store)


def _cells(event: "Event") -> list[str]:
    from footage.spans import offset_text

    recording = event.recording
    when = f"{recording.local(event.start):%Y-%m-%d %H:%M:%S}{' (guessed)' * recording.guessed}"
    where = f"{recording.name} at {offset_text(event.start)}"
    marks = f"{event.verdict} {' '.join(event.note.split())}"
    return [str(event.id), when, f"{event.dwell:.1f} s", event.label, recording.camera.name, where, marks]


def _print_table(rows: list[list[str]]) -> None:
    if not rows:
        say("No events. `farwatch export DIR --out FOLDER` writes a report of what was examined.")
        return
    rows = [["id", "time", "dwell", "class", "camera", "source", "review"], *rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def _warn_if_partial(store: "Store") -> None:
    unfinished = [each for each in store.recordings() if each.problem or each.scanned < each.duration]
    if unfinished:
        others = f" and {len(unfinished) - 1} more" if len(unfinished) > 1 else ""
        warn(f"not scanned to the end, so events may be missing: {unfinished[0].path}{others}")
