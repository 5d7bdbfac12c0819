from dataclasses import replace

import numpy as np
import pytest

from core.boxes import as_boxes, share_inside
from core.picture import Still
from inference.regions import Planner
from inference.settings import Mode, Settings, Suppression
from inference.stills import detect_regions, detect_still
from tests.support.stage import ground, people_at, with_walker


def shown_on(found, model, box):
    shown = found.above(model.card.confidence)
    return shown[share_inside(shown.boxes, as_boxes(box))[:, 0] > 0.5]


@pytest.mark.parametrize("overlap", [0, 0.15])
@pytest.mark.parametrize("suppression", list(Suppression))
def test_someone_across_a_seam_is_one_whole_box(model, overlap, suppression):
    settings = Settings(Mode.TILED, tile=256, overlap=overlap, suppression=suppression)
    _, _, right, bottom = Planner(model.card, settings, (512, 512)).tiled()[0].box
    for x, y in [(right - 17, 60), (60, bottom - 35)]:
        picture, box = with_walker(ground(512, 512), x, y, height=70)
        found = detect_still(model, Still(picture), settings)
        assert len(people_at(found, model, box)) == len(shown_on(found, model, box)) == 1


@pytest.mark.parametrize("mode", [Mode.TILED, Mode.WHOLE])
@pytest.mark.parametrize("height", [100, 160, 260, 520])
def test_people_of_any_size_are_one_box(model, mode, height):
    picture, box = with_walker(ground(), 330, 10, height)
    found = detect_still(model, Still(picture), Settings(mode))
    assert len(people_at(found, model, box)) == len(shown_on(found, model, box)) == 1


def test_tiles_find_what_the_whole_frame_is_blind_to(model):
    picture, box = with_walker(ground(1920, 1080), 1500, 700, height=20)
    found = {mode: detect_still(model, Still(picture), Settings(mode, tile=512)) for mode in (Mode.WHOLE, Mode.TILED)}
    assert [len(people_at(each, model, box)) for each in found.values()] == [0, 1]


def test_regions_report_in_the_pictures_own_pixels(model):
    picture, asked = with_walker(ground(), 800, 450)
    picture, other = with_walker(picture, 100, 100)
    found = detect_regions(model, Still(picture), as_boxes([asked, (10, 300, 40, 330)]), Settings())
    assert [len(people_at(found, model, box)) for box in (asked, other)] == [1, 0]


@pytest.mark.parametrize("size", [(1, 1), (3, 700), (700, 3)])
def test_slivers_of_pictures_hold_nothing(model, size):
    found = detect_still(model, Still(np.full((*size, 3), 128, np.uint8)), Settings())
    assert len(found.above(model.card.confidence)) == 0


@pytest.mark.parametrize("mode", [Mode.TILED, Mode.WHOLE])
def test_a_model_with_a_scale_of_its_own_sees_fewer_pixels_and_reports_in_the_pictures(model, mode, monkeypatch):
    picture, box = with_walker(ground(640, 384), 400, 200, height=110)
    run, canvases = model.run, []
    monkeypatch.setattr(model, "card", replace(model.card, scale=0.5))
    monkeypatch.setattr(model, "run", lambda canvas: canvases.append(canvas.size) or run(canvas))
    assert len(people_at(detect_still(model, Still(picture), Settings(mode)), model, box)) == 1
    assert sum(canvases) < 0.5 * picture.size


@pytest.mark.parametrize("confidence", [0.15, 0.25, 0.5])
def test_an_object_of_doubtful_class_is_shown_once_at_any_models_own_confidence(model, confidence, monkeypatch):
    monkeypatch.setattr(model, "card", replace(model.card, confidence=confidence))
    monkeypatch.setattr(model, "run", lambda _: np.array([[50, 50, 20, 10, 0, 0, 0, 0.9, 0.85]], np.float32).T)
    found = detect_still(model, Still(ground(128, 96)), Settings())
    assert found.classes.tolist() == [3, 4] and found.above(confidence).classes.tolist() == [3]
