"""Every later release must open the samples in this folder. Never change one: a new version gets a new folder."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from app import catalogue, library
from app.evaluation import listing, tables
from app.evaluation.result import read_result
from app.label import places
from app.settings import Preferences
from app.train.course import Course
from app.train.jobs import Kind, State, stored_jobs
from converters.discover import read_dataset
from converters.split import split_dataset
from core.dataset import Annotation
from core.origin import read_origin
from footage.store import Store
from inference.card import Card
from inference.model import Model
from training.checkpoint import load_checkpoint
from training.learner import Learner
from training.model_file import network_of
from training.plan import Plan

MARKED = (
    Annotation("person", (4, 4, 12, 24), difficult=True),
    Annotation("car", (20, 10, 44, 22), model="improved"),
    Annotation("ignore", (40, 30, 60, 44), ignore=True),
)


@pytest.fixture
def stored(home):
    """A copy, since opening some formats writes beside them. Its `data` is the data folder in use."""
    return Path(shutil.copytree(Path(__file__).with_name("1"), home, dirs_exist_ok=True))


@pytest.mark.parametrize("name", ["labels", "split"])
def test_marks_on_labels(stored, name):
    dataset = read_dataset(stored / name)
    (sample,) = [sample for sample in dataset.samples if sample.image.name == "a.png"]
    assert (sample.annotations, sample.verified, dataset.problems) == (MARKED, True, ())


def test_split_record(stored):
    split = split_dataset(read_dataset(stored / "labels"), (1, 1, 1), seed=5, previous=stored / "split")
    assert ([sample.split for sample in split.dataset.samples], split.kept) == (["train", "test", "val"], 3)


def test_frame_origin(stored):
    origin = read_origin(stored / "frame.jpg")
    assert (origin.source, origin.frame, origin.time) == ("gate_20240601_220000.mp4", 10, 1)


def test_scan_with_its_camera(stored, farwatch):
    (event,) = json.loads(farwatch("events", stored / "scan", "--json", "--zone", "gate", "--line", "fence").out)
    assert (event["label"], event["start"], event["end"], event["box"]) == ("person", 0.3, 1.8, [15, 34, 25, 60])
    assert (event["verdict"], event["note"]) == ("confirmed", "at the gate")
    assert event["wall_start"] == "2024-06-01T23:00:00+01:00"
    with Store(stored / "scan") as store:
        camera = store.cameras()["gate"]
        assert (camera.masks[0].name, camera.spots[0].label) == ("tree", "car")
        assert store.crop(event["id"]).startswith(b"\xff\xd8")


def test_evidence_bundle(stored, farwatch):
    assert "All 7 files are as they were exported" in farwatch("verify", stored / "bundle").out


def test_settings(stored):
    preferences = Preferences()
    assert (preferences.get("window.theme", ""), preferences.get("label.confidence", 0)) == ("dark", 45)
    place = places.recall(preferences, places.last_folder(preferences))
    assert (place.image.name, place.save_dir.name) == ("b.png", "labels")


def test_library_and_model(stored):
    entry = catalogue.entry(library.default_model())
    assert (entry.name, entry.origin, entry.scores[0]["map50"]) == ("tiny", "imported", 50)
    assert (entry.card.classes, entry.card.anchors, entry.card.confidence) == (("person", "car"), ((6, 14),), 0.25)
    assert "tiny" in tables.plain_text(listing.library_table([entry]))
    assert Model(entry.file).run(np.zeros((32, 32, 3), np.uint8))[:5, 0].tolist() == pytest.approx([8, 14, 8, 20, 0.9])


def test_job_and_its_events(stored):
    folder = shutil.copytree(stored / "run", stored / "data" / "runs" / "yard-1")
    (job,) = stored_jobs()
    assert (job.kind, job.state, job.options, job.before) == (Kind.TRAIN, State.INTERRUPTED, ["--minutes", "5"], "tiny")
    course = Course(folder / "events.jsonl")
    course.catch_up()
    assert course.finished and course.validations == {1: (0, 0)}


def test_evaluation_result(stored):
    result = read_result(stored / "run" / "result.json")
    assert (result["images"], result["models"][0]["map50"]) == (3, 50)
    assert "100.0" in "".join(map(tables.plain_text, tables.tables(result)))


def test_plan_and_checkpoint(stored):
    """The checkpoint has every name and shape of a real one, but its tensors all share a single zero."""
    plan, path = Plan.load(stored / "run"), stored / "run" / "checkpoint.pt"
    assert plan.dataset.samples[0].annotations == MARKED and plan.recipe == replace(plan.recipe, steps=1, crop=64)
    state = load_checkpoint(path)
    network = network_of(Card.from_metadata(state["card"], path))
    learner = Learner(network, plan.recipe.optimiser, len(plan.dataset.classes))
    learner.restore(state)
    assert (learner.steps, state["progress"]) == (1, 1) and not any(each.any() for each in network.parameters())
    assert all(optimiser.state for optimiser in learner.optimisers)
