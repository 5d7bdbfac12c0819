"""Finding out what a path holds, and opening the scan that goes with it. This runs off the GUI thread."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from app.workers import Job
from core.errors import FileError, require_file
from core.progress import counted
from footage.database import FILE_NAME
from footage.recordings import Recording, default_scan_folder, find_footage, probe
from footage.scan.writer import Writer
from footage.store import Store


@dataclass(frozen=True)
class Opened:
    footage: list[Path]  # none for the folder of a scan that was made on the command line
    store: Store
    recordings: list[Recording]
    first: Recording


def open_footage(paths: list[Path], job: Job) -> Opened:
    path = paths[0]
    if (path / FILE_NAME).is_file():
        return _listed(path, [], Store(path), {}, job)
    if len(paths) == 1 and not path.is_dir():
        require_file(path)
        if problem := probe(path).problem:  # before a scan folder is made for it
            raise FileError(path, problem)
    files = find_footage(paths)
    return _listed(
        path, [each.absolute() for each in paths], Store(default_scan_folder(paths), create=True), files, job
    )


def _listed(path: Path, footage: list[Path], store: Store, files: dict[Path, str], job: Job) -> Opened:
    with ExitStack() as on_failure:
        on_failure.callback(store.close)
        writer = Writer(store)
        for file, camera in counted(files.items(), len(files), job.report):
            writer.register(file, camera)
        recordings = store.recordings()
        playable = [each for each in recordings if each.duration]
        if not playable:
            faults = (FileError(each.path, each.problem) for each in recordings if each.problem)
            raise next(faults, FileError(path, "there is no video here"))
        on_failure.pop_all()
    return Opened(footage, store, recordings, next((each for each in playable if each.path.exists()), playable[0]))
