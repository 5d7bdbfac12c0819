"""Writing an evidence bundle. It appears whole or not at all."""

import csv
import getpass
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2

from core.atomic import new_folder
from core.errors import FileError, UserError
from core.images import save_image
from core.picture import Pixels
from footage.coverage import coverage, faults
from footage.encode import writing_video
from footage.events import Event
from footage.evidence.manifest import file_sha256, write_manifest
from footage.evidence.original import copy_original
from footage.evidence.overlay import Overlay
from footage.evidence.privacy import Blurrer
from footage.periods import Moment
from footage.query import VERDICTS, EventList, Filter
from footage.recordings import Recording
from footage.spans import limited, offset_text, total
from footage.store import Store
from inference.model import Model

CSV_COLUMNS = "id camera label wall_start wall_end clock dwell source start end frame score box verdict note"
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@dataclass(frozen=True)
class Options:
    operator: str = ""  # the user's login name if left empty
    blur_with: Path | None = None  # the model that finds everyone else; None blurs nobody
    originals: bool = True
    roll: float = 3.0  # seconds before and after each event
    since: Moment | None = None  # the period that the coverage report is about
    until: Moment | None = None


@dataclass
class Exhibit:
    """The files of one part of an event, named from the bundle's root."""

    event: Event
    part: Event
    prefix: str
    original: str | None = None
    original_start: float | None = None


def export(store: Store, numbers: Sequence[int], folder: Path, options: Options) -> Generator[float, None, None]:
    """Yields the share done; close it to cancel. With no events it writes the coverage report alone."""
    if isinstance(options.since, int | float) or isinstance(options.until, int | float):
        raise UserError("a report's period is on the wall clock: give a time of day, or a date and time")
    events = list(store.events(dict.fromkeys(numbers)))
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise FileError(folder, "it exists already, and evidence is never overwritten")
    exhibits = [
        Exhibit(event, part, f"event-{event.id}/" + (f"part-{count}-" if event.rest else ""))
        for event in events
        for count, part in enumerate(event.parts, 1)
    ]
    for exhibit in exhibits:
        store.require_unchanged(exhibit.part.recording)
    model = Model(options.blur_with) if options.blur_with and events else None
    with new_folder(folder) as draft:
        for done, exhibit in enumerate(exhibits):
            for share in _write_exhibit(store, exhibit, exhibits, draft, options, model):
                yield 0.9 * (done + share) / len(exhibits)
        for share in _write_papers(store, events, exhibits, draft, options):
            yield 0.9 + share / 10 if exhibits else share


def _write_exhibit(
    store: Store, exhibit: Exhibit, exhibits: list[Exhibit], root: Path, options: Options, model: Model | None
) -> Iterator[float]:
    part, stem = exhibit.part, f"{root}/{exhibit.prefix}"
    Path(f"{stem}original").parent.mkdir(exist_ok=True)
    span = (part.start - options.roll, part.end + options.roll)
    blurrer = None
    if model:
        chosen = {each.part.id: each.part.trail for each in exhibits if each.part.recording.id == part.recording.id}
        others = [each.trail for each in store.events_during(part.recording, span) if each.id not in chosen]
        blurrer = Blurrer(model, list(chosen.values()), others)
    overlay = Overlay(part, exhibit.event.id)
    with part.recording.open() as video:
        if options.originals:
            path, exhibit.original_start = copy_original(video, span, Path(f"{stem}original"))
            exhibit.original = path.relative_to(root).as_posix()
        first, best, last = map(video.index_at, (span[0], part.trail.best.time, span[1]))
        with writing_video(Path(f"{stem}overlay.mp4"), video.fps) as clip:
            for frame in map(video.frame, range(first, last + 1)):
                rgb = blurrer.apply(frame) if blurrer else frame.rgb
                drawn = overlay.draw(rgb, frame.time)
                clip.write(drawn, frame.time - video.time_of(first))
                if frame.index == best:
                    _write_stills(stem, frame=rgb, marked=drawn, zoom=overlay.zoom(rgb, frame.time))
                yield (frame.index - first + 1) / (last - first + 1)


def _write_stills(stem: str, **stills: Pixels) -> None:
    for name, rgb in stills.items():
        save_image(Path(f"{stem}{name}.jpg"), rgb)


def _write_papers(
    store: Store, events: list[Event], exhibits: list[Exhibit], root: Path, options: Options
) -> Iterator[float]:
    covered = coverage(store, options.since, options.until)
    examined = [each for one in covered for each in one.recordings if limited(one.periods, (each.start, each.end))]
    used = {each.id: each for each in [exhibit.part.recording for exhibit in exhibits] or examined}
    sources = []
    for done, recording in enumerate(used.values(), 1):
        sources.append(_source(store, recording))
        yield done / len(used)
    models = {(each.model, each.model_sha256) for each in used.values() if each.model}
    facts = {
        "created": datetime.now().astimezone().isoformat(timespec="seconds"),
        "operator": options.operator or getpass.getuser(),
        "blurred": bool(options.blur_with),
        "models": [{"name": name, "sha256": digest} for name, digest in sorted(models)],
        "sources": [source for source in sources if source],
        "events": [event.summary() for event in events],
        "originals": [
            {"path": each.original, "source": str(each.part.recording.path), "start": each.original_start}
            for each in exhibits
            if each.original
        ],
        "coverage": [each.summary() for each in covered],
    }
    found = EventList(store).select(Filter(since=options.since, until=options.until))
    verdicts = Counter(VERDICTS[verdict].value for verdict in found.verdicts.tolist())
    flawed = [(each, text) for each in store.recordings() for text in faults(store, each)]
    _write_report(root, **facts, exhibits=exhibits, covered=covered, verdicts=verdicts, flawed=flawed)
    _write_csv(root / "events.csv", events)
    write_manifest(root, facts)


def _source(store: Store, recording: Recording) -> dict[str, Any] | None:
    """None for a file that is no longer the one that was scanned."""
    try:
        store.require_unchanged(recording)
    except FileError:
        return None
    return {"path": str(recording.path), "bytes": recording.path.stat().st_size, "sha256": file_sha256(recording.path)}


def _write_report(root: Path, **values: object) -> None:
    templates = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    templates.filters |= {"length_of": lambda spans: offset_text(total(spans)), "offset": offset_text}
    template = templates.from_string(files("footage.evidence").joinpath("report.html").read_text("utf-8"))
    (root / "report.html").write_text(template.render(values), "utf-8", errors="replace")


def _write_csv(path: Path, events: list[Event]) -> None:
    def cell(value: object) -> object:
        """A spreadsheet would run text that looks like a formula."""
        return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_STARTS) else value

    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        columns, writer = CSV_COLUMNS.split(), csv.writer(file)
        writer.writerow(columns)
        writer.writerows([cell(summary[name]) for name in columns] for summary in map(Event.summary, events))
