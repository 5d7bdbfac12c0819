"""The list of jobs and the page of the chosen one: following it live, and acting on the model that it made."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer

from app import library
from app.catalogue import add_run
from app.planning import FRAMES_NAME
from app.train import wording
from app.train.course import POINTS, Course
from app.train.jobs import Job, Kind, State, new_job
from app.train.results import Results
from app.workspace import Request
from core.errors import FileError
from core.images import load_image
from core.picture import Pixels
from training.plan import PREVIEW_NAME
from widgets.style import plain_tip

if TYPE_CHECKING:
    from app.train.workspace import TrainWorkspace

LOSSES = ("placing boxes", "noticing objects", "naming classes")
RESUMABLE = (State.STOPPED, State.INTERRUPTED, State.FAILED)


class Runs:
    def __init__(self, workspace: "TrainWorkspace") -> None:
        self._workspace, self._queue, self._page = workspace, workspace.queue, workspace.page
        self.job: Job | None = self._queue.jobs[-1] if self._queue.jobs else None
        self.results = Results(workspace, self.refresh)
        self._pictures, self._librarian = workspace.worker(), workspace.worker()
        self._pictured: object = None
        self._task = workspace.shell.messages.add_task("Train")
        self._task.cancel_button.setText("Show")
        self._task.cancelled.connect(lambda: self._bring_up(self._queue.current))
        self._queue.changed.connect(self.refresh)
        self._queue.changed.connect(self.show_task)
        self._queue.progressed.connect(self._progressed)
        self._queue.ended.connect(self._announce)
        self._queue.model_added.connect(workspace.shell.models_changed)
        workspace.shell.models_changed.connect(self.refresh)
        workspace.commands["train"].enabledChanged.connect(self.refresh)
        workspace.panel.jobs.currentRowChanged.connect(self._select_row)
        acts = {"stop": self._queue.stop, "resume": self._resume, "remove_job": self._remove}
        acts |= {"compare": self._compare, "adopt": self._adopt, "correct": self._correct}
        workspace.bind(**{name: self._on_job(act) for name, act in acts.items()})

    def start(self, kind: Kind, source: Path, options: list[str], scoring: list[str]) -> None:
        """A second click on the button shows the job of the first, instead of queueing its twin."""
        wish = (kind, str(source.absolute()), options, scoring)
        live = (job for job in self._queue.jobs if job.state.live)
        job = next((job for job in live if (job.kind, job.source, job.options, job.scoring) == wish), None)
        if job:
            self._workspace.shell.messages.say(f"That is already under way, as {job.name}.")
        else:
            self._queue.submit(job := new_job(kind, source, options, scoring))
        self.select(job)

    def select(self, job: Job | None) -> None:
        self.job = job
        self._workspace.commands["library"].setChecked(False)
        self.refresh()
        if job and job.trains:
            self._page.show_tab("Progress")

    def refresh(self) -> None:
        workspace, jobs = self._workspace, self._queue.jobs[::-1]
        browsing = workspace.commands["library"].isChecked()
        job = None if browsing else self.job
        rows = [(each.name, wording.brief(each, self._queue.course(each)), wording.ICONS[each.state]) for each in jobs]
        workspace.panel.show_jobs(rows, jobs.index(job) if job else -1)
        idle = workspace.ready if workspace.commands["train"].isEnabled() else workspace.welcome
        workspace.pages.setCurrentWidget(workspace.shelf if browsing else self._page if job else idle)
        workspace.models.update_commands()
        self.results.show(job if job and not job.state.live else None)
        self._update_commands(job)
        if job:
            self._show(job, self._queue.course(job))

    def show_task(self) -> None:
        """In the other workspaces, the message bar shows how the running job is getting on."""
        job = self._queue.current
        wanted = job is not None and not self._workspace.isVisible()
        self._task.setVisible(wanted)
        if job and wanted:
            course = self._queue.course(job)
            self._task.set_progress(course.progress, 1)
            self._task.setToolTip(plain_tip(f"{job.name}: {wording.status(job, course)}"))

    def _progressed(self) -> None:
        if self._workspace.isVisible():
            self.refresh()
        self.show_task()

    def _select_row(self, row: int) -> None:
        if row >= 0:
            self.select(self._queue.jobs[-1 - row])

    def _update_commands(self, job: Job | None) -> None:
        enable, state = self._workspace.enable, job and job.state
        has_model = bool(job and job.trains and self.results.result)
        is_default = has_model and self.results.names[-1] == library.default_model()
        enable(state in (State.WAITING, State.RUNNING), "stop")
        enable(state in RESUMABLE, "resume")
        enable(bool(state and not state.live), "remove_job")
        enable(has_model, "compare")
        enable(has_model and not is_default, "adopt")
        enable(bool(job and job.kind is Kind.TEACH and (job.folder / FRAMES_NAME).is_dir()), "correct")
        page = self._page
        page.verdict.adopt.setText("It is the default" if is_default else self._workspace.commands["adopt"].text())
        for button in (page.stop, page.resume, page.report, page.verdict.correct):
            button.setVisible(button.isEnabled())

    def _show(self, job: Job, course: Course) -> None:
        page = self._page
        if job is not self._queue.current and course.read():
            QTimer.singleShot(0, page, self.refresh)  # There may be more.
        page.title.setText(job.name)
        page.subject.setText(wording.subject(job))
        working = job.state in (State.RUNNING, State.STOPPING)
        more = f" (and {len(course.warnings) - 1} more in the log)" if len(course.warnings) > 1 else ""
        page.show_status(
            " ".join([wording.status(job, course), course.plan if job.state is State.RUNNING else ""]).strip(),
            "danger" if job.state is State.FAILED else "",
            course.progress if working else None,
            course.warnings[0] + more if course.warnings else "",
        )
        page.offer_tabs(
            [*["Progress"] * job.trains, *["Scores", "Curves", "Mistakes"] * bool(self.results.result), "Log"]
        )
        page.show_log(course.log)
        self._show_progress(job, course)

    def _show_progress(self, job: Job, course: Course) -> None:
        page = self._page
        checks = sorted(course.validations.items())
        percents = [100 * progress for progress, _ in checks]
        names = ("finding objects (mAP50)", "with tight boxes (mAP50-95)")
        page.quality.set_lines(
            [(name, percents, [scores[at] for _, scores in checks]) for at, name in enumerate(names)]
        )
        percents, means = [100 * point / POINTS for point in course.losses], course.losses.values()
        page.loss.set_lines([(name, percents, [mean[at] for mean in means]) for at, name in enumerate(LOSSES)])
        if self._pictured != (job, checks):
            self._pictured = job, checks
            self._pictures.run(lambda _: _picture(job.folder / PREVIEW_NAME), page.samples.show_picture)

    def _on_job(self, act: Callable[[Job], object]) -> Callable[[], object]:
        return lambda: self.job and act(self.job)

    def _resume(self, job: Job) -> None:
        self._queue.submit(job)
        self.select(job)

    def _bring_up(self, job: Job | None) -> None:
        self._workspace.shell.visit("train")
        if job in self._queue.jobs:
            self.select(job)

    def _announce(self, job: Job) -> None:
        """The user is probably at work elsewhere."""
        shell, look = self._workspace.shell, partial(self._bring_up, job)
        self._workspace.models.refresh()
        if job is self.job and shell.current is self._workspace and self._page.isVisible():
            return
        if job.state is State.FAILED:
            shell.messages.fail(f"{job.name} could not go on: {job.fault}", ("Show", look))
        elif job.state is State.FINISHED:
            news = f"The new model, {job.name}, is ready." if job.trains else "The evaluation is ready."
            shell.messages.say(news, ("See the result", look))

    def _compare(self, job: Job) -> None:
        video = Path(job.source) if job.kind is Kind.TEACH else None
        self._with_name(job, lambda name: self._workspace.compare((job.earlier_model, name), video))

    def _adopt(self, job: Job) -> None:
        self._with_name(job, self._workspace.models.make_default)

    def _with_name(self, job: Job, use: Callable[[str], object]) -> None:
        """The model may have been renamed in the library since, or deleted from it."""

        def entered(name: str) -> None:
            self._workspace.shell.models_changed.emit()
            self._workspace.attempt(use, name)

        self._librarian.run(lambda _: add_run(job.folder), entered)

    def _correct(self, job: Job) -> None:
        self._workspace.shell.open_in("label", Request(job.folder / FRAMES_NAME))

    def _remove(self, job: Job) -> None:
        frames = ", with the teacher's frames and any corrections made to them" if job.kind is Kind.TEACH else ""
        kept = " Its model stays in the library." if job.name in library.model_names() else ""
        if self._workspace.confirm(f"Delete the run {job.name}{frames}?{kept}"):
            self._queue.remove(job)
            self.select(self._queue.jobs[-1] if self._queue.jobs else None)


def _picture(path: Path) -> Pixels | None:
    with suppress(FileError):
        return load_image(path)
    return None
