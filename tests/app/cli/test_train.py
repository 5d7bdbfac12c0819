import json
import os
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import pytest
import torch

from core.images import load_image, save_image
from inference.model import Model
from tests.support.stage import ground
from training.learner import Learner
from training.model_file import network_of

MAIN = Path(__file__).parents[3] / "main.py"
QUICK = ("--crop", 64, "--batch", 4, "--optimiser", "adamw", "--json")


@pytest.fixture(scope="module")
def cones(tmp_path_factory):
    """Ten images of something that no starter model knows."""
    folder, rng = tmp_path_factory.mktemp("cones"), np.random.default_rng(0)
    for number, name in enumerate("abcdefghij"):
        picture, objects = ground(128, 96, seed=number), ""
        for x in (12, 50, 90):
            y = int(rng.integers(5, 60))
            cv2.fillPoly(picture, [np.array([(x + 10, y), (x, y + 28), (x + 20, y + 28)])], (255, 90, 0))
            box = f"<xmin>{x}</xmin><ymin>{y}</ymin><xmax>{x + 20}</xmax><ymax>{y + 28}</ymax>"
            objects += f"<object><name>cone</name><bndbox>{box}</bndbox></object>"
        save_image(folder / f"{name}.png", picture)
        (folder / f"{name}.xml").write_text(f"<annotation>{objects}</annotation>")
    return folder


def events(text, kind):
    return [event for event in map(json.loads, text.splitlines()) if event["event"] == kind]


def weights(run):
    return torch.load(run / "checkpoint.pt", weights_only=True)["average"]


def test_ten_images_teach_a_new_class_and_the_old_ones_stay(farwatch, cones, tmp_path):
    outcome = farwatch("train", cones, "--out", tmp_path / "run", "--steps", 60, *QUICK)
    assert outcome.status == 0, outcome.err
    assert events(outcome.out, "validation")[-1]["map50"] > 60
    assert Model(tmp_path / "run" / "model.onnx").classes == ("cone", "person", "bicycle", "motorbike", "car", "bus")


def test_the_saved_model_matches_torch_within_fp16_rounding(farwatch, cones, tmp_path):
    farwatch("train", cones, "--out", tmp_path, "--steps", 3, *QUICK)
    model, picture = Model(tmp_path / "model.onnx"), load_image(cones / "a.png")
    network = network_of(model.card).eval().requires_grad_(False)
    network.load_state_dict(weights(tmp_path))
    saved, expected = model.run(picture), network.predict(torch.from_numpy(picture[None]))[0].numpy()
    np.testing.assert_allclose(saved[:4], expected[:4], rtol=0.01, atol=0.05)
    np.testing.assert_allclose(saved[4:], expected[4:], atol=0.005)


def test_a_stopped_run_resumes_to_the_same_weights_from_its_snapshot(farwatch, cones, tmp_path, monkeypatch):
    arguments = ("--steps", 4, "--from", "none", "--arch", "baseline", "--crop", 64, "--batch", 2, "--json")
    farwatch("train", cones, "--out", tmp_path / "whole", *arguments)
    learn = Learner.learn
    with monkeypatch.context() as patch:
        patch.setattr(Learner, "learn", lambda *given: (tmp_path / "halves" / "stop").touch() or learn(*given))
        assert events(farwatch("train", cones, "--out", tmp_path / "halves", *arguments).out, "stopped")
    assert Model(tmp_path / "halves" / "model.onnx").card.provenance["steps"] == 1
    assert "--resume" in farwatch("train", cones, "--out", tmp_path / "halves").err
    (tmp_path / "halves" / "stop").touch()
    os.utime(tmp_path / "halves" / "stop", (1, 1))  # As a killed run leaves it.
    assert farwatch("train", tmp_path / "moved away", "--out", tmp_path / "halves", "--resume").status == 0
    torch.testing.assert_close(weights(tmp_path / "halves"), weights(tmp_path / "whole"))


def test_a_budget_in_minutes_ends_the_run(farwatch, cones, tmp_path):
    began = time.monotonic()
    outcome = farwatch("train", cones, "--out", tmp_path, "--minutes", 0.02, "--arch", "v4-tiny", *QUICK)
    assert events(outcome.out, "finished") and time.monotonic() - began < 60
    assert Model(tmp_path / "model.onnx").card.network == "v4-tiny"


def test_the_paper_preset_trains_whole_images_by_epochs(farwatch, cones, tmp_path):
    farwatch("train", cones, "--out", tmp_path, "--preset", "paper", "--epochs", 2, "--crop", 64, "--batch", 4)
    provenance = Model(tmp_path / "model.onnx").card.provenance
    assert (provenance["steps"], provenance["recipe"]["optimiser"]) == (4, "sgd")


def test_two_processes_train_one_model_under_torchrun(cones, tmp_path):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1"]
    arguments = ["--nproc-per-node", 2, MAIN, "train", cones, "--out", tmp_path, "--epochs", 3, *QUICK]
    done = subprocess.run([*launcher, *map(str, arguments)], capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stderr
    assert len(events(done.stdout, "finished")) == 1
    assert events(done.stdout, "step")[-1]["step"] == 3  # Eight images, four to a process.


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (lambda *_: torch.full([3], torch.nan, requires_grad=True), "non-finite"),
        (lambda *_: torch.empty(2**58), "memory"),
    ],
)
def test_failures_are_explained_in_one_line(farwatch, cones, tmp_path, monkeypatch, fault, words):
    monkeypatch.setattr("training.learner.detection_loss", fault)
    outcome = farwatch("train", cones, "--out", tmp_path, "--steps", 2, *QUICK)
    assert (outcome.status, outcome.err.count("\n")) == (1, 1) and words in outcome.err


def test_a_dataset_without_objects_is_refused(farwatch, tmp_path):
    save_image(tmp_path / "a.png", ground(64, 64))
    (tmp_path / "a.xml").write_text("<annotation/>")
    outcome = farwatch("train", tmp_path, "--out", tmp_path / "run")
    assert outcome.status == 1 and "no labelled objects" in outcome.err


def test_a_models_scale_is_chosen_from_its_objects_and_kept_by_its_heirs(farwatch, cones, tmp_path, monkeypatch):
    monkeypatch.setattr("training.scaling.USUAL_LENGTH", 1)
    monkeypatch.setattr("training.scaling.LEAST_LENGTH", 1)
    monkeypatch.setattr("training.device.best_device", lambda: torch.device("cpu"))
    quick = ("--steps", 1, "--arch", "v4-tiny", "--crop", 64, "--batch", 2, "--optimiser", "sgd")
    runs = {"chosen": ("none",), "given": ("none", "--scale", 0.8), "heir": (tmp_path / "given" / "model.onnx",)}
    for name, start in runs.items():
        farwatch("train", cones, "--out", tmp_path / name, *quick, "--from", *start)
    assert [Model(tmp_path / name / "model.onnx").card.scale for name in runs] == [0.5, 0.8, 0.8]


def test_a_model_tuned_on_whole_images_does_not_keep_a_scale_that_they_were_not_given(farwatch, cones, tmp_path):
    quick = ("--steps", 1, "--arch", "v4-tiny", "--crop", 64, "--batch", 2, "--optimiser", "sgd")
    parent, heir = (tmp_path / name / "model.onnx" for name in ("parent", "heir"))
    farwatch("train", cones, "--out", parent.parent, *quick, "--scale", 0.5)
    farwatch("train", cones, "--out", heir.parent, *quick, "--preset", "paper", "--from", parent)
    assert [Model(path).card.scale for path in (parent, heir)] == [0.5, 1]
    refused = farwatch("train", cones, "--out", tmp_path / "both", *quick, "--preset", "paper", "--scale", 0.5)
    assert refused.status and "takes no scale" in refused.err
