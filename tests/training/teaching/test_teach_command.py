import json
import signal

import numpy as np
import pytest

from app.label import proposers
from app.library import model_names
from converters.discover import read_dataset
from core.errors import UserError
from core.images import load_image, save_image
from footage.encode import write_video
from inference.model import Model
from resources import DEMO_CLIP
from training.teaching import labelling


@pytest.fixture
def unhurried(monkeypatch):
    """Labels four moments however busy the machine is, which leaves time for one step of training."""
    monkeypatch.setattr("app.cli.lesson.LABELLING_SHARE", 0)
    monkeypatch.setattr("app.cli.lesson.MOST_MOMENTS", 4)
    monkeypatch.setattr(labelling.Labelling, "_seconds_left", 600.0)


@pytest.fixture
def blank(tmp_path):
    write_video(tmp_path / "blank.mp4", [np.full((48, 64, 3), 128, np.uint8)] * 4, 10)
    return tmp_path / "blank.mp4"


def test_a_library_model_teaches_with_no_network(farwatch, hub, unhurried, tmp_path):
    run = tmp_path / "campus"
    outcome = farwatch("teach", DEMO_CLIP, "--out", run, "--minutes", 0.01, "--teacher", "baseline", "--json")

    assert outcome.status == 0, outcome.err
    events = {event["event"]: event for event in map(json.loads, outcome.out.splitlines())}
    assert list(events)[:2] == ["stage", "labelled"] and list(events)[-2:] == ["comparison", "finished"]
    labels = [each for sample in read_dataset(run / "frames").samples for each in sample.annotations]
    assert {each.model for each in labels} == {"baseline"}
    assert sum(each.label == "person" for each in labels) == events["labelled"]["objects"]["person"] > 0
    assert events["comparison"]["after"]["map50"] > 0 and load_image(run / "before-after.jpg").size
    assert Model(run / "model.onnx").card.provenance["data"] == "campus.mp4, model-labelled by baseline"
    assert "campus" in model_names()

    again = farwatch("teach", DEMO_CLIP, "--out", run, "--teacher", "baseline")
    assert again.status == 1 and "already holds a run" in again.err


def test_a_stop_while_labelling_ends_it_cleanly(farwatch, detr, blank, tmp_path, monkeypatch):
    def interrupted(*arguments):
        signal.raise_signal(signal.SIGINT)
        return [range(3)]

    monkeypatch.setattr(labelling, "choose_moments", interrupted)
    outcome = farwatch("teach", blank, "--out", tmp_path / "run")
    assert (outcome.status, outcome.err) == (0, "Stopped before training began\n")
    assert [path.name for path in (tmp_path / "run").rglob("*")] == ["frames"]


def test_a_teacher_that_finds_nothing_says_so(farwatch, detr, blank, tmp_path):
    outcome = farwatch("teach", blank, "--out", tmp_path / "run", "--classes", "cat, Horse")
    assert outcome.status == 1 and "blank.mp4: the teacher found nothing to learn from (cat, Horse)" in outcome.err


@pytest.mark.parametrize(
    ("options", "cause"),
    [([], "could not be downloaded"), (["--classes", "unicorn"], "does not know"), (["--teacher", "x"], "no model")],
)
def test_a_missing_teacher_is_one_line(farwatch, hub, blank, tmp_path, options, cause):
    outcome = farwatch("teach", blank, "--out", tmp_path / "run", *options)
    assert outcome.status == 1 and cause in outcome.err and outcome.err.count("\n") == 1


def test_label_gets_proposals_from_a_child_process(detr, tmp_path):
    image = tmp_path / "院子 1.png"
    save_image(image, np.zeros((300, 900, 3), np.uint8))
    teacher = proposers.sources()[-1].start()
    try:
        proposals = teacher.propose(image, None)
        assert {(each.annotation.label, each.annotation.model) for each in proposals} == {
            ("dog", "facebook/detr-resnet-50")
        }
        with pytest.raises(UserError, match=r"The teacher stopped: .*gone\.png"):
            teacher.propose(tmp_path / "gone.png", None)
    finally:
        teacher.close()
    assert teacher.propose(image, None) == []
