import sys
from collections import Counter
from importlib import import_module

import numpy as np
import pytest

from app import help
from app.actions import WINDOW_ACTIONS
from app.faults import FaultHandler
from app.routing import workspace_for
from app.settings import Preferences
from app.workspace import WORKSPACES
from core.errors import FileError
from core.images import save_image
from widgets.style import colour


@pytest.mark.parametrize(
    ("names", "workspace"),
    [
        (["a.JPG", "a.xml"], "label"),
        (["day/ch01.dav"], "review"),
        (["ch01.mp4", "ch01.jpg", "ch01.xml"], "review"),
        (["source.mp4", *(f"frames/{number}.png" for number in range(9))], "label"),
    ],
)
def test_a_folder_goes_where_most_of_it_belongs(tmp_path, names, workspace):
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert workspace_for(tmp_path) == workspace


@pytest.mark.parametrize("name", ["a.onnx", "a.PT", "a.pth", "a.weights"])
def test_a_model_file_goes_to_train(tmp_path, name):
    (tmp_path / name).touch()
    assert workspace_for(tmp_path / name) == "train"


def test_a_file_of_unknown_kind_is_tried_as_video(tmp_path):
    (tmp_path / "export.bin").touch()
    assert workspace_for(tmp_path / "export.bin") == "review"
    with pytest.raises(FileError):
        workspace_for(tmp_path / "absent")


@pytest.mark.parametrize("name", WORKSPACES)
def test_no_key_has_two_meanings_in_a_workspace(name):
    table = (*import_module(f"app.{name}.actions").ACTIONS, *WINDOW_ACTIONS)
    assert [key for key, uses in Counter(key for row in table for key in row.shortcuts).items() if uses > 1] == []


def test_keys_work_only_in_the_visible_workspace(window, press):
    review, heard = window.visit("review"), []
    review.commands["brighten"].setEnabled(True)
    review.commands["brighten"].toggled.connect(heard.append)
    press("B", "Ctrl+3", "B")
    assert heard == [True] and window.current is window.workspaces["dataset"]
    press("Ctrl+1", "B")
    assert heard == [True, False]


def test_the_welcome_page_reopens_recent_items(qtbot, window, tmp_path):
    save_image(tmp_path / "a.png", np.zeros((8, 8, 3), np.uint8))
    window.open_path(tmp_path)
    qtbot.waitUntil(lambda: window.recent() == [("label", tmp_path)], timeout=20_000)
    page = help.show_welcome(window)
    assert window.current is None and not any(window.commands[name].isChecked() for name in WORKSPACES)
    page.recent.setCurrentRow(0)
    page.recent.itemActivated.emit(page.recent.item(0))
    assert window.current is window.workspaces["label"]


def test_the_shortcut_list_is_searched_by_words(qtbot, window):
    dialog = help.show_shortcuts(window)
    qtbot.keyClicks(dialog.search, "NIGHT review")
    assert dialog.listed() == [("Brighten night footage", "B")]


def test_the_theme_switches_and_is_remembered(window):
    before = colour("window").lightness()
    window.commands["switch_theme"].trigger()
    window.save_work()
    assert abs(colour("window").lightness() - before) > 150
    assert Preferences().get("window.theme", "") in ("light", "dark")
    window.commands["system_theme"].trigger()


@pytest.mark.parametrize("saving_fails", [False, True])
def test_an_unexpected_error_saves_work_and_leaves_a_log(qtbot, window, home, monkeypatch, saving_fails):
    saved = []
    monkeypatch.setattr(window.visit("review"), "save_work", lambda: saved.append(1 / (not saving_fails)))
    try:
        raise KeyError("unforeseen")
    except KeyError:
        FaultHandler(window).handle(*sys.exc_info())
    qtbot.waitUntil(lambda: "errors.log" in window.messages.text)
    assert ("Your work was saved" in window.messages.text) == bool(saved) != saving_fails
    assert "KeyError: 'unforeseen'" in (home / "data" / "errors.log").read_text()


def test_two_windows_keep_each_others_preferences(tmp_path):
    path = tmp_path / "settings.json"
    first, second = Preferences(path), Preferences(path)
    first.set("a", 1)
    second.set("b", "two")
    first.save()
    second.save()
    assert (Preferences(path).get("a", 0), Preferences(path).get("b", "")) == (1, "two")


@pytest.mark.parametrize(
    "content", ["", "[1]", '{"values": 3}', '{"values": {"a": "text"}}', pytest.param("[" * 100_000, id="deep")]
)
def test_damaged_preferences_give_the_defaults(tmp_path, content):
    (tmp_path / "settings.json").write_text(content)
    assert Preferences(tmp_path / "settings.json").get("a", 7) == 7


def test_the_title_shows_a_name_as_it_stands(window, tmp_path):
    window.visit("dataset")
    window.opened("dataset", tmp_path / "gate [*] 2")
    assert window.windowHandle().title() == "gate [*] 2 – Farwatch"
