import time

import cv2
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from converters.discover import read_dataset
from core.boxes import as_boxes, iou, share_inside
from core.dataset import Annotation, Dataset, Sample
from core.errors import UserError
from core.origin import read_origin
from footage.encode import write_video
from footage.video import Video
from inference.model import Model
from resources import STARTER_MODELS
from training.coco_classes import COCO_CLASSES
from training.teaching.cleaning import Look, clean
from training.teaching.labelling import Labelling
from training.teaching.moments import choose_moments
from training.teaching.syllabus import syllabus, worth_training
from training.teaching.teacher import Teacher

SIZE = (640, 240)
STANDING = (600, 200, 610, 220)


def walker(index):
    return 20 + 3 * index, 60 + index // 2, 30 + 3 * index, 80 + index // 2


def scene(*boxes):
    texture = np.random.default_rng(0).integers(90, 150, (24, 64, 1), np.uint8).repeat(3, 2)
    picture = cv2.resize(texture, SIZE)
    for x1, y1, x2, y2 in boxes:
        picture[y1:y2, x1:x2] = (200, 0, 0)
    return picture


@pytest.fixture
def video(tmp_path):
    write_video(tmp_path / "yard.mp4", (scene(walker(index), STANDING) for index in range(120)), 10, key_interval=6)
    with Video(tmp_path / "yard.mp4") as opened:
        yield opened


def test_objects_too_small_for_the_teacher_are_enlarged_and_labelled(spotter, video, tmp_path):
    assert not len(spotter.look(scene(STANDING), spotter.regions(SIZE, spotter.fitting_zoom(SIZE))))

    Labelling(spotter, video, tmp_path / "frames", time.monotonic() + 600, print).run(6)

    dataset = read_dataset(tmp_path / "frames")
    assert len(dataset.samples) >= 12 and not dataset.problems and not dataset.unlabelled
    for sample in dataset.samples:
        assert [(each.label, each.model) for each in sample.annotations] == [("person", "spotter")] * 2
        true = as_boxes([walker(read_origin(sample.image).frame), STANDING])
        assert iou(true, as_boxes([each.box for each in sample.annotations])).max(axis=1).min() > 0.7


def test_with_no_time_it_labels_one_burst_and_says_so(spotter, video, tmp_path):
    events = []
    Labelling(spotter, video, tmp_path / "frames", 0, events.append).run(6)
    assert len(read_dataset(tmp_path / "frames").samples) == 3
    assert any("too little time" in event.get("message", "") for event in events)


def test_corrected_labels_are_never_replaced(spotter, video, tmp_path):
    labelling = Labelling(spotter, video, tmp_path / "frames", 0, print)
    labelling.run(40)
    corrected = next((tmp_path / "frames").glob("*.xml"))
    corrected.write_text("<annotation/>")
    labelling.run(40)
    assert corrected.read_text() == "<annotation/>"


@pytest.mark.parametrize("seconds", [0, 0.3, 600])
def test_moments_are_spread_and_share_no_frame(video, seconds):
    frames = [index for moment in choose_moments(video, 5, seconds, print) for index in moment]
    assert 9 <= len(frames) == len(set(frames)) <= 15 and np.ptp(frames) > 60


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 600), st.integers(0, 190), st.floats(2.2, 4), st.booleans())
def test_an_object_is_found_once_wherever_the_tiles_fall(spotter, x, y, zoom, mirrored):
    box = (x, y, x + 40, y + 50)
    regions = spotter.regions(SIZE, zoom, as_boxes(box))
    assert len(regions) < len(spotter.regions(SIZE, zoom))
    assert share_inside(as_boxes(box), as_boxes([region.box for region in regions])).sum() > 0.99
    [found] = spotter.look(scene(box), regions, mirrored).above(0.5).boxes
    assert found == pytest.approx(box, abs=1)


def test_a_general_teacher_teaches_people_and_vehicles_in_the_student_s_words():
    lessons = syllabus(COCO_CLASSES, ["Person", "motorbike", "car"])
    assert list(lessons) == ["Person", "bicycle", "motorbike", "car", "bus"]
    assert (lessons["motorbike"], lessons["car"]) == (["motorcycle"], ["car", "truck"])
    assert syllabus(COCO_CLASSES, [], ["Dog", "truck", "car"]) == {"Dog": ["dog"], "truck": ["truck"], "car": ["car"]}
    assert syllabus(["forklift", "truck"], ["person"]) == {"forklift": ["forklift"], "truck": ["truck"]}
    with pytest.raises(UserError, match="does not know “unicorn”"):
        syllabus(COCO_CLASSES, [], ["unicorn"])


def test_a_class_seen_only_as_one_parked_car_is_left_as_the_student_knows_it(tmp_path):
    objects = [(Annotation("person", walker(index)), Annotation("car", STANDING)) for index in range(30)]
    dataset = Dataset(tmp_path, ("person", "car"), tuple(Sample(tmp_path, SIZE, each) for each in objects))
    assert worth_training(dataset, ["person", "car"]) == ("person",)
    assert worth_training(dataset, ["person"]) == ("person", "car")


def test_a_library_model_that_wavers_between_two_classes_teaches_one_label(monkeypatch):
    model, looks = Model(STARTER_MODELS["improved"]), []
    teacher = Teacher(model, "improved", {"car": ["car"], "bus": ["bus"]})
    for step, (car, bus) in enumerate([(0.9, 0.8), (0.8, 0.9), (0.9, 0.8), (0.8, 0.9)]):
        output = np.array([[50 + step, 50, 40, 20, 0, 0, 0, car, bus]], np.float32).T
        monkeypatch.setattr(model, "run", lambda _, output=output: output)
        found = teacher.look(np.zeros((96, 128, 3), np.uint8), teacher.regions((128, 96), 1))
        looks.append(Look(step / 5, found, np.zeros(len(found), bool), as_boxes([0, 0, 128, 96]), found.boxes))
    assert [len(labels.objects) for labels in clean([looks], [])] == [1] * 4
