"""Work that the window has been asked to do. Each job has a folder, and is taken up from there after a restart."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import datetime
from enum import StrEnum
from itertools import count
from pathlib import Path

from app import library
from app.children import is_running
from core.atomic import write_text
from core.folders import data_folder

FORMAT_VERSION = 1
JOB_NAME = "job.json"
OUTPUT_NAME = "output.log"
RESULT_NAME = "result.json"
MOST_COMPARED = 100  # Images. The verdict should come soon after the training ends.
LONGEST_STEM = 40


class Kind(StrEnum):
    TRAIN = "train"
    TEACH = "teach"
    EVALUATE = "evaluate"


class State(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    STOPPING = "stopping"
    STOPPED = "stopped"
    INTERRUPTED = "interrupted"
    FAILED = "failed"
    FINISHED = "finished"

    @property
    def live(self) -> bool:
        return self in (State.WAITING, State.RUNNING, State.STOPPING)


@dataclass(eq=False)
class Job:
    folder: Path
    kind: Kind
    source: str  # The dataset, or the video.
    options: list[str]  # For the command of its kind.
    scoring: list[str] = field(default_factory=list)  # For the comparison that follows training.
    before: str = ""  # The model that a new one is compared with.
    created: str = ""
    state: State = State.WAITING
    trained: bool = False  # The training ran to its end, so only the comparison can be left to do.
    fault: str = ""
    pid: int = 0

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def trains(self) -> bool:
        return self.kind is not Kind.EVALUATE

    @property
    def result_file(self) -> Path:
        return self.folder / RESULT_NAME

    @property
    def model_file(self) -> Path:
        return self.folder / library.MODEL_NAME

    @property
    def earlier_model(self) -> str:
        return self.before if self.before in library.model_names() else library.default_model()

    @property
    def has_process(self) -> bool:
        """Also true of a child of another window, and of one that is saving its work because its window died."""
        return bool(self.pid) and is_running(self.pid, str(self.folder))

    def training_command(self) -> list[object]:
        return [self.kind, self.source, "--out", self.folder, "--json", "--resume", *self.options]

    def scoring_command(self, model: str = "") -> list[object]:
        common: list[object] = ["--events", "--out", self.result_file]
        if not self.trains:
            return ["evaluate", self.source, *common, *self.options]
        # Each model is judged at its own confidence, because that is how the user will meet it.
        models = [f"--model={self.earlier_model}", f"--model={model}", "--own-conf"]
        return ["evaluate", self.folder, *common, *models, "--limit", MOST_COMPARED, *self.scoring]

    def save(self) -> None:
        stored = {key: value for key, value in asdict(self).items() if key != "folder"}
        write_text(self.folder / JOB_NAME, json.dumps({"format": FORMAT_VERSION, **stored}, indent=1))


def runs_folder() -> Path:
    return data_folder().absolute() / "runs"


def new_job(kind: Kind, source: Path, options: list[str], scoring: list[str]) -> Job:
    source = source.absolute()
    subject = _subject(kind, source)
    stem = library.safe_name(subject[:LONGEST_STEM]) + ("-scores" if kind is Kind.EVALUATE else "")
    folders = (runs_folder() / f"{stem}-{number}" for number in count(1))
    folder = next(each for each in folders if not each.exists() and library.free_name(each.name) == each.name)
    folder.mkdir(parents=True)
    created = datetime.now().astimezone().isoformat()
    job = Job(folder, kind, str(source), options, scoring, library.default_model(), created)
    job.save()
    return job


def _subject(kind: Kind, source: Path) -> str:
    """A data.yaml, or the frames within a run, is better known by its folder."""
    if kind is Kind.TEACH:
        return source.stem
    return source.name if source.is_dir() and not (source.parent / JOB_NAME).exists() else source.parent.name


def stored_jobs() -> list[Job]:
    """The oldest first. Whatever was under way when its window closed waits to be resumed."""
    jobs = []
    for path in runs_folder().glob(f"*/{JOB_NAME}"):
        stored = library.read_record(path)
        with suppress(LookupError, TypeError, ValueError):
            if stored.pop("format") <= FORMAT_VERSION:
                state = State(stored["state"])
                stored |= {"kind": Kind(stored["kind"]), "state": State.INTERRUPTED if state.live else state}
                jobs.append(Job(path.parent, **stored))
    return sorted(jobs, key=lambda job: str(job.created))
