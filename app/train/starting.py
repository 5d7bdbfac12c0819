"""Follows the open dataset, and starts jobs: training on it, scoring on it, or teaching from a video."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from app import library
from app.dataset.contents import Source
from app.label.places import last_folder
from app.planning import require_training
from app.train import advanced
from app.train.jobs import Kind
from app.workers import Job
from app.workspace import Request
from converters.reports import count_of
from core.dataset import Dataset
from core.errors import UserError
from training.teaching import hub
from widgets.train.forms import USUAL_MINUTES, AdvancedDialog, EvaluateDialog, TeachDialog

if TYPE_CHECKING:
    from app.train.workspace import TrainWorkspace

MINUTES_KEY = "train.minutes"
CLASSES_SHOWN = 6
DOWNLOAD = (
    f"The teacher is not on this computer yet. It will be downloaded once, {hub.DOWNLOAD_MEGABYTES} MB from "
    "huggingface.co, and nothing of yours is sent. With no network, choose one of your models instead."
)


class Starting:
    def __init__(self, workspace: "TrainWorkspace") -> None:
        self.source: Source | None = None
        self.values: advanced.Values = {}
        self._workspace, self._shell, self._panel = workspace, workspace.shell, workspace.panel
        self._followed: Path | None = None
        self._reader = workspace.worker()
        self._panel.length.set_minutes(workspace.preferences.get(MINUTES_KEY, float(USUAL_MINUTES)))
        self._panel.show_dataset("None is open", "Open a folder of labelled images, or label some first.")
        self._obstacle = _missing_trainer()
        self._panel.show_obstacle(self._obstacle)
        workspace.bind(
            open_dataset=self._choose_dataset,
            train=self.train,
            advanced=self._ask_advanced,
            evaluate=self._ask_to_evaluate,
            teach=self._choose_video,
        )
        self._set_usable(False)

    def follow(self) -> None:
        """Take up the dataset of the other workspaces, and count its labels again."""
        folder = self._shell.dataset or last_folder(self._workspace.preferences)
        if self.source and folder == self._followed:
            self._read(self.source)
        elif folder and folder.is_dir():
            self._open(Request(folder))

    def open_dataset(self, request: Request) -> None:
        self._open(request)
        self._shell.set_dataset(self._followed or request.path)
        self._shell.opened("train", request.path)

    def train(self) -> None:
        require_training()
        options = advanced.as_options(self.values, [key for key in self.values if key not in advanced.SCORING])
        if not advanced.fixed_length(self.values):
            options.append(f"--minutes={self._panel.length.minutes:g}")
            self._workspace.preferences.set(MINUTES_KEY, self._panel.length.minutes)
        self._start_on_dataset(Kind.TRAIN, options, advanced.as_options(self.values, advanced.SCORING))

    def ask_to_teach(self, request: Request) -> None:
        require_training()
        video = request.path

        def teach(teacher: str, minutes: float) -> None:
            options = [f"--teacher={teacher}", f"--minutes={minutes:g}"]
            options += [f"--pixel-aspect={request.pixel_aspect}"] if request.pixel_aspect else []
            self._workspace.runs.start(Kind.TEACH, video, options, [])

        teachers = {hub.TEACHER_ALIAS: f"{hub.TEACHER_NAME} (best)"} | {name: name for name in library.model_names()}
        dialog = TeachDialog(self._workspace, video.name, teachers, "" if hub.is_downloaded() else DOWNLOAD)
        dialog.answered.connect(lambda *answer: self._workspace.attempt(teach, *answer))
        dialog.open()

    def set_values(self, values: advanced.Values) -> None:
        self.values = values
        changes = ", ".join(f"{key.replace('-', ' ')} {value}" for key, value in values.items())
        self._panel.show_changes(changes and f"Changed: {changes}", advanced.fixed_length(values))

    def _open(self, request: Request) -> None:
        self.source = Source.of(request, self._workspace.preferences)
        path = self.source.path
        self._followed = path if path.is_dir() else path.parent
        self._panel.show_dataset(path.name, "Counting its labels…")
        self._set_usable(True)  # The job checks the dataset itself, so there is no need to wait for the count.
        self._read(self.source)

    def _read(self, source: Source) -> None:
        def show(summary: str, usable: bool = False) -> None:
            self._panel.show_dataset(source.path.name, summary)
            self._set_usable(usable)

        def count(job: Job) -> tuple[str, bool]:
            self._shell.wait_for_labels()
            return _summary(source.read(job.report))

        self._reader.run(count, lambda found: show(*found), show)

    def _set_usable(self, usable: bool) -> None:
        self._workspace.enable(usable, "evaluate")
        self._workspace.enable(usable and not self._obstacle, "train")

    def _start_on_dataset(self, kind: Kind, options: list[str], scoring: list[str] | None = None) -> None:
        if not self.source:
            raise UserError("Open a dataset first.")
        places = {"labels": self.source.save_folder, "classes": self.source.class_file}
        options = options + [f"--{name}={path.absolute()}" for name, path in places.items() if path]
        start = partial(self._workspace.runs.start, kind, self.source.path, options, scoring or [])
        if self._shell.has_unsaved_labels:
            waiter = self._workspace.worker("Saving the labels")  # Its own, so that a second job does not cancel it.
            waiter.run(lambda _: self._shell.wait_for_labels(), lambda _: self._workspace.attempt(start))
        else:
            start()

    def _choose_dataset(self) -> None:
        if folder := self._workspace.ask_folder("Open a dataset"):
            self.open_dataset(Request(folder))

    def _choose_video(self) -> None:
        require_training()
        if video := self._workspace.ask_file("Choose a video from the camera"):
            self.ask_to_teach(Request(video))

    def _ask_advanced(self) -> None:
        dialog = AdvancedDialog(self._workspace, advanced.training_fields(library.model_names()), self.values)
        dialog.answered.connect(self.set_values)
        dialog.open()

    def _ask_to_evaluate(self) -> None:
        def evaluate(models: list[str], values: advanced.Values) -> None:
            self._start_on_dataset(Kind.EVALUATE, [f"--model={name}" for name in models] + advanced.as_options(values))

        names = library.model_names()
        ticked = {name: name in (names[-1], library.rival_of(names[-1])) for name in names}
        subject = self.source.path.name if self.source else ""
        dialog = EvaluateDialog(self._workspace, subject, ticked, advanced.evaluation_fields())
        dialog.answered.connect(lambda *answer: self._workspace.attempt(evaluate, *answer))
        dialog.open()


def _missing_trainer() -> str:
    try:
        require_training()
    except UserError as error:
        return f"{str(error)[0].upper()}{str(error)[1:]}, then start Farwatch again."
    return ""


def _summary(dataset: Dataset) -> tuple[str, bool]:
    """What the dataset holds, and whether there is anything to learn from."""
    boxes = Counter(each.label for sample in dataset.samples for each in sample.annotations if not each.ignore)
    lines = ["Nothing is labelled yet. Draw some boxes in Label first."]
    if boxes:
        classes = [f"{name}\N{NO-BREAK SPACE}{number:,}" for name, number in boxes.most_common(CLASSES_SHOWN)]
        more = f" and {len(boxes) - CLASSES_SHOWN} more" if len(boxes) > CLASSES_SHOWN else ""
        lines = [f"{count_of(len(dataset.samples), 'labelled image')}: {', '.join(classes)}{more}."]
    if errors := sum(problem.error for problem in dataset.problems):
        lines.append(f"{count_of(errors, 'file')} cannot be used; Dataset says why.")
    return "\n".join(lines), bool(boxes)
