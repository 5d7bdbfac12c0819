"""Finding out what a path holds, and opening the scan that goes with it. This runs off the GUI thread."""

from dataclasses import dataclass
from pathlib import Path

from app.workers import Job
from core.errors import FileError, require_file
from footage.database import FILE_NAME
from footage.recordings import Recording, default_scan_folder, find_footage, probe
from footage.scan.writer import Writer
from footage.store import Store


@dataclass(frozen=True)
class Opened:
    footage: Path | None  # None for the folder of a scan that was made on the command line
    store: Store
    recordings: list[Recording]


def open_footage(path: Path, job: Job) -> Opened:
    if (path / FILE_NAME).is_file():
        return _checked(path, None, Store(path))
    if not path.is_dir():
        require_file(path)
        if problem := probe(path).problem:  # before a scan folder is made for it
            raise FileError(path, problem)
    files = find_footage([path])
    store = Store(default_scan_folder([path]), create=True)
    try:
        writer = Writer(store)
        for done, (file, camera) in enumerate(files.items()):
            job.report(done, len(files))
            writer.register(file, camera)
    except BaseException:
        store.close()
        raise
    return _checked(path, path.absolute(), store)


def _checked(path: Path, footage: Path | None, store: Store) -> Opened:
    recordings = store.recordings()
    if not any(each.duration for each in recordings):
        store.close()
        raise FileError(*((recordings[0].path, recordings[0].problem or "") if recordings else (path, "it is empty")))
    return Opened(footage, store, recordings)
