"""Proposals, tracking, interpolation and frames from video."""

import threading

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from app.label import proposers
from app.label.inbox import frame_folder, send_frame
from core.annotations import Proposal
from core.dataset import Annotation
from core.errors import UserError
from footage.encode import write_video
from footage.video import Video
from widgets.label.dialogs import FramesDialog

PROPOSED = [
    Proposal(Annotation("Person", (10.2, 10, 18, 29.6), model="m"), 0.9),
    Proposal(Annotation("person", (40, 10, 48, 30), model="m"), 0.8),
    Proposal(Annotation("bus", (80, 60, 140, 100), model="m"), 0.7),
    Proposal(Annotation("car", (0, 80, 20, 100), model="m"), 0.15),
]


class Scripted:
    def __init__(self):
        self.asked = []

    def propose(self, image, rgb):
        self.asked.append(image.stem)
        if image.stem == "poison":
            raise UserError("the teacher has stopped")
        return PROPOSED

    def close(self):
        pass


@pytest.fixture
def scripted(monkeypatch):
    proposer = Scripted()
    monkeypatch.setattr(proposers, "sources", lambda: [proposers.Source("scripted", lambda: proposer)])
    return proposer


@pytest.fixture
def video(tmp_path):
    write_video(tmp_path / "gate.mp4", (np.full((120, 160, 3), 8 * index, np.uint8) for index in range(25)), 10)
    return tmp_path / "gate.mp4"


def test_proposals_are_computed_ahead_and_stay_proposals_until_accepted(user, folder, scripted):
    for name in "abc":
        folder.image(name)
    before = folder.contents()
    user.open(folder.path)
    user.press("P")
    user.wait(lambda: len(user.space.proposing.proposals.found) == 3)
    user.press("D", "Ctrl+S", "A")
    assert len(user.shown) == 3 and folder.contents() == before and scripted.asked == ["a", "b", "c"]

    user.press("Return", "Del")
    assert folder.boxes("a") == [("person", 10, 10, 18, 30)] and len(user.shown) == 2
    user.press("Ctrl+Z", "Shift+Return")
    assert [box[0] for box in folder.boxes("a")] == ["person", "person", "bus"]
    assert folder.tree("a").findtext("object/model") == "m"


def test_adjusting_a_proposal_accepts_it_and_boxed_or_ignored_places_get_none(user, folder, scripted):
    folder.image("a", ("person", 11, 11, 18, 30), ("ignore", 70, 50, 160, 120))
    user.open(folder.path)
    user.press("P")
    user.wait(lambda: len(user.shown) == 3)
    user.drag(44, 20, 64, 20)
    assert folder.boxes("a")[2:] == user.shown[2:] == [("person", 60, 10, 68, 30)]


def test_a_failing_source_is_turned_off_with_its_reason(user, folder, scripted):
    folder.image("poison")
    user.open(folder.path)
    user.press("P")
    user.wait(lambda: "the teacher has stopped" in user.message)
    assert not user.space.commands["propose"].isChecked()


def test_a_library_model_proposes_people():
    from importlib.resources import files

    with Video(files("resources") / "demo" / "campus.mp4") as clip:
        found = proposers.sources()[0].start().propose(None, clip.frame(100).rgb)
    assert any(proposal.annotation.label == "person" for proposal in found)


def test_boxes_are_tracked_from_frame_to_frame(user, folder):
    for index in range(3):
        pixels = np.full((120, 160, 3), 150, np.uint8)
        pixels[41:55, 21 + 5 * index : 26 + 5 * index] = 20
        Image.fromarray(pixels).save(folder.path / f"f{index}.png")
    user.open(folder.path)
    user.draw(20, 40, 27, 56)
    user.press("T", "T")
    assert user.at == "f2" and folder.boxes("f2") == [("person", 30, 40, 37, 56)]


def test_interpolation_follows_frame_numbers_and_is_one_step(user, folder):
    folder.image("f10", ("car", 0, 0, 10, 10)), folder.image("f11"), folder.image("f15")
    folder.image("f20", ("car", 100, 50, 120, 60))
    user.open(folder.path)
    user.press("End", "I")
    user.wait(lambda: folder.boxes("f11") and folder.boxes("f15"))
    assert folder.boxes("f11") + folder.boxes("f15") == [("car", 10, 5, 21, 15), ("car", 50, 25, 65, 35)]
    user.press("Ctrl+Z")
    assert folder.boxes("f11") is folder.boxes("f15") is None


def test_frames_are_picked_by_hand_and_arrive_as_to_do(user, video):
    user.window.open_path(video)
    user.wait(lambda: user.space.findChild(FramesDialog))
    dialog = user.space.findChild(FramesDialog)
    user.wait(dialog.isActiveWindow)
    for index in (20, 4):
        dialog.position.setValue(index)
        QTest.keyClick(dialog.windowHandle(), Qt.Key.Key_Space)
    user.wait(lambda: dialog.place.text().startswith("frame 4 "))
    dialog.take.click()
    user.wait(lambda: user.desk.is_open)
    assert [image.name for image in user.desk.tally.images] == ["gate_000004.jpg", "gate_000020.jpg"]
    assert user.desk.tally.states == ["To do"] * 2 and "gate.mp4" in user.space.footer.about.text()


def test_closing_the_frames_dialog_does_not_wait_for_the_decoder(user, video, monkeypatch):
    def slow(opened, index):
        decoding.set()
        waits.append(dismissed.wait(15))
        return frame(opened, index)

    frame, waits, decoding, dismissed = Video.frame, [], threading.Event(), threading.Event()
    monkeypatch.setattr(Video, "frame", slow)
    user.window.open_path(video)
    user.wait(lambda: user.space.findChild(FramesDialog) and decoding.is_set())
    user.space.findChild(FramesDialog).reject()
    dismissed.set()
    user.wait(lambda: waits)
    assert waits == [True]


def test_a_frame_sent_from_review_waits_in_the_open_dataset(user, folder, video):
    folder.image("a")
    user.open(folder.path)
    send_frame(user.space, video, 7, PROPOSED[1:2])
    user.wait(lambda: "gate_000007.jpg" in user.message)
    user.window.messages.offer_button.click()
    user.wait(lambda: user.at == "gate_000007")
    assert user.shown == [("person", 40, 10, 48, 30)] and folder.boxes("gate_000007") is None


def test_new_frames_never_join_the_held_out_images(folder):
    folder.image("images/test/a"), folder.image("images/train/b")
    assert frame_folder(folder.path) == folder.path / "images/train"


def test_an_object_of_doubtful_class_is_proposed_once_and_a_rider_apart_from_the_bicycle(monkeypatch, tmp_path):
    candidates = [
        [30, 50, 20, 10, 0, 0, 0, 0.9, 0.8],
        [90, 40, 10, 30, 0.7, 0, 0, 0, 0],
        [90, 48, 14, 24, 0, 0.6, 0, 0, 0],
    ]
    monkeypatch.setattr("inference.model.Model.run", lambda *_: np.array(candidates, np.float32).T)
    found = proposers.ModelProposer("improved").propose(tmp_path / "a.png", np.zeros((96, 128, 3), np.uint8))
    assert [each.annotation.label for each in found] == ["car", "person", "bicycle"]
