import json
import shutil

import psutil
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from app import catalogue, library
from app.train.jobs import State
from app.window import MainWindow
from app.workspace import Request
from resources import DEMO_CLIP
from tests.support.guessing import A, B, C, guesser, labelled
from widgets.train.forms import AdvancedDialog, EvaluateDialog, TeachDialog

SLOW = 180_000  # Milliseconds. A child runs at low priority, so a busy machine starves it.
LEFT = Qt.MouseButton.LeftButton
TINY = {"batch": "2", "crop": "64", "optimiser": "adamw", "from": "none", "arch": "v4-tiny"}


@pytest.fixture
def data(tmp_path):
    return labelled(tmp_path / "yard", [("person", A), ("person", B)], 10)


@pytest.fixture
def train(window, data, qtbot):
    window.open_in("train", Request(data))
    workspace = window.workspace("train")
    qtbot.waitUntil(lambda: "10 labelled images" in workspace.panel.summary.text(), timeout=SLOW)
    return workspace


@pytest.fixture
def guess(tmp_path):
    file = guesser(tmp_path / "guess.onnx", [("person", A, 0.9), ("person", C, 0.8)])
    return catalogue.add_import(file, "guess", file)


@pytest.fixture
def held(train, monkeypatch):
    """Jobs are queued, but never started."""
    monkeypatch.setattr(train.queue, "_poll", lambda: None)
    monkeypatch.setattr(train.queue._timer, "start", lambda: None)


def dialog(kind):
    return next(widget for widget in QApplication.topLevelWidgets() if isinstance(widget, kind) and widget.isVisible())


def settled(qtbot, workspace, state):
    job = workspace.runs.job
    qtbot.waitUntil(lambda: not job.state.live, timeout=SLOW)
    assert job.state is state, job.fault
    if state is not State.FAILED:
        qtbot.waitUntil(lambda: workspace.runs.results.result is not None, timeout=SLOW)
    return job


def steps(job):
    lines = (job.folder / "events.jsonl").read_text().splitlines()
    return [event["step"] for event in map(json.loads, lines) if event["event"] == "step"]


def test_a_run_is_stopped_closed_resumed_compared_and_adopted(qtbot, window, train, guess, monkeypatch):
    library.set_default(guess)
    train.starting.set_values(TINY)
    qtbot.mouseClick(train.panel.train, LEFT)
    job, page = train.runs.job, train.page
    qtbot.waitUntil(lambda: "minutes left" in page.status.text(), timeout=SLOW)
    assert all(len(ys) for _, _, ys in page.loss.lines)
    assert psutil.Process(job.pid).nice() != psutil.Process().nice() or psutil.Process().nice() >= 10

    window.shut_down()
    assert not psutil.pid_exists(job.pid)
    before_closing = steps(job)
    later = MainWindow()
    qtbot.addWidget(later, before_close_func=MainWindow.shut_down)
    later.show()
    train = later.visit("train")
    job, page = train.runs.job, train.page
    assert job.state is State.INTERRUPTED
    qtbot.mouseClick(page.resume, LEFT)
    qtbot.waitUntil(lambda: "minutes left" in page.status.text(), timeout=SLOW)
    qtbot.mouseClick(page.stop, LEFT)
    settled(qtbot, train, State.STOPPED)
    assert steps(job) == sorted(set(steps(job))) and steps(job)[-1] > before_closing[-1]

    assert train.runs.results.names == ["guess", "yard-1"]
    assert page.verdict.isVisible() and page.resume.isVisible()
    assert page.verdict.tiles[0].figures.text().startswith("1 → ")
    assert catalogue.entry("yard-1").scores[0]["trained_on"] == 0
    qtbot.waitUntil(lambda: page.samples.view.picture is not None)

    requests = []
    later.opened("review", DEMO_CLIP)
    monkeypatch.setattr(later, "open_in", lambda *request: requests.append(request))
    qtbot.mouseClick(page.verdict.compare, LEFT)
    qtbot.waitUntil(lambda: requests == [("review", Request(DEMO_CLIP, models=("guess", "yard-1")))])
    assert library.default_model() == "guess"
    qtbot.mouseClick(page.verdict.adopt, LEFT)
    qtbot.waitUntil(lambda: library.default_model() == "yard-1")
    qtbot.mouseClick(later.messages.offer_button, LEFT)
    assert library.default_model() == "guess"


def test_jobs_wait_their_turn_and_a_failure_is_put_in_words(qtbot, window, train, guess, data, press, tmp_path):
    broken = catalogue.add_import(data / "0-0.xml", "broken", data)
    for model in (broken, guess):
        press("Ctrl+E")
        asking = dialog(EvaluateDialog)
        for item in map(asking.models.item, range(asking.models.count())):
            item.setCheckState(Qt.CheckState.Checked if item.text() == model else Qt.CheckState.Unchecked)
        qtbot.mouseClick(asking.confirm, LEFT)
        with qtbot.waitActive(window):
            window.activateWindow()
    first, second = train.queue.jobs
    assert (first.state, second.state) == (State.RUNNING, State.WAITING)
    settled(qtbot, train, State.FINISHED)
    assert first.state is State.FAILED
    assert "this is not an ONNX model" in window.messages.text

    train.ask_save = lambda *_: tmp_path / "report.html"
    press("Ctrl+S")
    qtbot.waitUntil((tmp_path / "report.html").exists)

    mistakes = train.page.mistakes
    train.page.show_tab("Mistakes")
    assert [mistakes.kind.itemText(at) for at in (0, 1)] == ["Misses: 10", "False alarms: 10"]
    qtbot.waitUntil(lambda: len(mistakes.wall.pictures) > 0)
    qtbot.keyClick(mistakes.kind, Qt.Key.Key_Down)
    place = mistakes.wall.visualRect(mistakes.wall.model().index(3)).center()
    qtbot.mouseClick(mistakes.wall.viewport(), LEFT, pos=place)
    qtbot.mouseClick(mistakes.open, LEFT)
    label = window.workspace("label")
    assert window.current is label
    qtbot.waitUntil(lambda: label.desk.is_open and label.desk.image == data / "0-3.png", timeout=SLOW)
    assert label.proposing.proposals.sent[data / "0-3.png"][0].annotation.box == C


def test_advanced_settings_reach_the_trainer(qtbot, train, held):
    train.commands["advanced"].trigger()
    asking = dialog(AdvancedDialog)
    editors = {key: editor for form in asking.forms.values() for key, editor in form.editors.items()}
    for key, typed in {
        "arch": "p2",
        "preset": "Paper",
        "suppression": "D",
        "crop": "250",
        "scale": "1",
        "drop-block": "0,1",
        "batch": "1",
    }.items():
        qtbot.keyClicks(editors[key], typed)
    qtbot.mouseClick(asking.confirm, LEFT)
    assert train.panel.fixed_length.text() == "300 epochs" and not train.panel.length.isVisible()
    for _ in range(2):
        qtbot.mouseClick(train.panel.train, LEFT)
    (job,) = train.queue.jobs
    assert job.options == ["--arch=p2", "--drop-block=0.1", "--preset=paper", "--batch=2", "--crop=256", "--scale=1"]
    assert job.scoring == ["--suppression=diou"]


def test_labels_kept_apart_are_the_ones_trained_on(qtbot, window, train, held, data, tmp_path):
    (tmp_path / "apart").mkdir()
    for path in sorted(data.glob("*.xml"))[:3]:
        shutil.move(path, tmp_path / "apart")
    window.open_in("train", Request(data, save_dir=tmp_path / "apart"))
    qtbot.mouseClick(train.panel.train, LEFT)
    assert train.runs.job.options == ["--minutes=5", f"--labels={tmp_path / 'apart'}"]
    qtbot.mouseClick(train.page.stop, LEFT)
    train.confirm = lambda question: True
    train.commands["remove_job"].trigger()
    assert not train.queue.jobs and not list((library.library_folder().parent / "runs").iterdir())


def test_teaching_asks_before_the_teacher_is_downloaded(qtbot, window, train, held, monkeypatch):
    monkeypatch.setattr("training.teaching.hub.is_downloaded", lambda: False)
    window.open_in("train", Request(DEMO_CLIP, pixel_aspect=2.0))
    asking = dialog(TeachDialog)
    assert (asking.confirm.text(), "MB" in asking.notice.text()) == ("Download and teach", True)
    asking.reject()
    assert not train.queue.jobs

    window.open_in("train", Request(DEMO_CLIP, pixel_aspect=2.0))
    asking = dialog(TeachDialog)
    qtbot.keyClicks(asking.teacher, "baseline")
    assert asking.confirm.text() == "Teach"
    qtbot.mouseClick(asking.confirm, LEFT)
    command = train.runs.job.training_command()
    assert command[:2] + command[-3:] == [
        "teach",
        str(DEMO_CLIP),
        "--teacher=baseline",
        "--minutes=5",
        "--pixel-aspect=2.0",
    ]


def test_a_dropped_model_is_imported_and_becomes_the_default_only_when_asked(qtbot, window, train, tmp_path):
    window.open_path(guesser(tmp_path / "theirs.onnx", []))
    qtbot.waitUntil(lambda: train.shelf.name.text() == "theirs", timeout=SLOW)
    assert library.default_model() == "improved"
    qtbot.mouseClick(train.shelf.buttons["make_default"], LEFT)
    qtbot.waitUntil(lambda: train.shelf.grid.item(2, 0).text() == "theirs (default)", timeout=SLOW)
    assert not train.shelf.buttons["remove_model"].isEnabled()
    qtbot.mouseClick(train.shelf.restore, LEFT)
    assert library.default_model() == "improved"


def test_without_labels_there_is_nothing_to_train_on(qtbot, window, train, data):
    for path in data.glob("*.xml"):
        path.unlink()
    window.open_in("train", Request(data))
    qtbot.waitUntil(lambda: "Nothing is labelled" in train.panel.summary.text())
    assert not train.panel.train.isEnabled()


def test_without_torch_it_says_how_to_get_it_and_still_evaluates(qtbot, window, data, monkeypatch):
    monkeypatch.setattr("app.planning.find_spec", lambda name: None)
    window.open_in("train", Request(data))
    train = window.workspace("train")
    assert "pip install" in train.panel.obstacle.text()
    assert not train.panel.train.isEnabled() and train.commands["evaluate"].isEnabled()
    window.open_in("train", Request(DEMO_CLIP))
    assert "pip install" in window.messages.text
