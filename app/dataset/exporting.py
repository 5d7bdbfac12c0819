"""Convert and Split from the window, through the same code as the commands."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from app.dataset.contents import Source
from app.naming import free_folder
from app.workers import Job
from app.workspace import Request
from converters.choices import Target
from converters.discover import FORMAT_NAMES, require_samples
from converters.export import Written, require_free, write_dataset
from converters.reports import change_lines, split_lines, written_text
from converters.split import split_dataset, write_split
from core.dataset import Dataset
from widgets.dataset.dialogs import ConvertDialog, Report, SplitDialog

if TYPE_CHECKING:
    from app.dataset.workspace import DatasetWorkspace

_MOST_LISTED = 200


@dataclass(frozen=True)
class _Outcome:
    dataset: Dataset
    written: Written
    target: Target
    lines: list[str]


class Exporting:
    def __init__(self, workspace: "DatasetWorkspace") -> None:
        self._workspace = workspace
        self.worker = workspace.worker("Writing the dataset")

    def ask_convert(self, source: Source, shown: Dataset) -> None:
        def start() -> None:
            target, out = Target(dialog.target.currentData()), dialog.out

            def convert(dataset: Dataset, job: Job) -> _Outcome:
                return _Outcome(dataset, write_dataset(dataset, out, target, progress=job.report), target, [])

            self._run(source, out, convert)

        likeliest_first = sorted(Target, key=lambda target: target == shown.format)
        outs = {target.value: _beside(shown, target.value) for target in likeliest_first}
        dialog = ConvertDialog(self._workspace, outs, FORMAT_NAMES, start)
        dialog.open()

    def ask_split(self, source: Source, shown: Dataset, has_split: bool) -> None:
        def start() -> None:
            ratio, seed, fresh, out = dialog.ratio, dialog.seed.value(), dialog.fresh.isChecked(), dialog.out

            def split(dataset: Dataset, job: Job) -> _Outcome:
                made = split_dataset(dataset, ratio, seed, fresh=fresh, progress=job.report)
                written = write_split(made, out, progress=job.report)
                return _Outcome(made.dataset, written, Target.YOLO, split_lines(made))

            self._run(source, out, split)

        dialog = SplitDialog(self._workspace, _beside(shown, "split"), has_split, start)
        dialog.open()

    def _run(self, source: Source, out: Path, write: Callable[[Dataset, Job], _Outcome]) -> None:
        def work(job: Job) -> _Outcome:
            dataset = self._workspace.read_afresh(source, job)  # As it is on disk now, not as it was shown.
            require_samples(dataset)
            return write(dataset, job)

        require_free(out)
        self.worker.run(work, lambda outcome: self._report(outcome, out))

    def _report(self, outcome: _Outcome, out: Path) -> None:
        problems = outcome.dataset.problems
        changes = change_lines(outcome.dataset, outcome.written) + [str(item) for item in problems[:_MOST_LISTED]]
        if len(problems) > _MOST_LISTED:
            changes.append(f"and {len(problems) - _MOST_LISTED:,} more, listed under Problems")
        title = written_text(outcome.written, outcome.target)
        report = Report(self._workspace.shell, title, [str(out), *outcome.lines], changes)
        report.followed.connect(lambda: self._workspace.shell.open_in("dataset", Request(out)))
        report.show()


def _beside(dataset: Dataset, ending: str) -> Path:
    return free_folder(dataset.root.parent / f"{dataset.root.name}-{ending}")
