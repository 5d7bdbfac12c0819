import numpy as np
import pytest

from core.dataset import IGNORE_LABEL, Annotation, Sample
from core.images import save_image
from training.assignment import assign
from training.mosaic import make_batch
from training.network import Network
from training.recipe import Architecture
from training.sources import NativeScale, WholeImages

CLASSES = ("block",)


@pytest.fixture
def samples(tmp_path):
    """White blocks on black. The one on the right lies in a region to ignore."""
    made = []
    for number in range(4):
        picture = np.zeros((240, 320, 3), np.uint8)
        x, y = 40 + 20 * number, 60 + 25 * number
        picture[y : y + 48, x : x + 24] = picture[100:140, 270:290] = 255
        save_image(tmp_path / f"{number}.png", picture)
        labels = Annotation("block", (x, y, x + 24, y + 48)), Annotation(IGNORE_LABEL, (260, 90, 300, 150), ignore=True)
        made.append(Sample(tmp_path / f"{number}.png", (320, 240), labels))
    return made


@pytest.mark.parametrize("source", [NativeScale, WholeImages])
def test_boxes_follow_their_objects_through_the_mosaic(samples, source, monkeypatch):
    monkeypatch.setattr("training.mosaic.degraded", lambda pixels, *_: pixels)
    batch = make_batch(source(samples, CLASSES, 1.0), np.random.default_rng(0), 40, 192)
    assert len(batch.boxes) > 20 and len(batch.ignored)
    white = batch.pixels[..., 0] > 127
    for crop, (x1, y1, x2, y2) in zip(batch.crops, batch.boxes.round().astype(int), strict=True):
        assert white[crop, y1:y2, x1:x2].mean() > 0.7
    total = white.sum()
    every_box = np.concatenate([batch.boxes, batch.ignored]).round().astype(int)
    for crop, (x1, y1, x2, y2) in zip([*batch.crops, *batch.ignored_crops], every_box, strict=True):
        white[crop, y1:y2, x1:x2] = False
    assert white.sum() < 0.06 * total


def test_every_object_is_assigned_and_ignored_regions_do_not_count(samples):
    batch = make_batch(NativeScale(samples, CLASSES, 1.0), np.random.default_rng(1), 16, 160)
    heads = assign(batch, Network(Architecture.BASELINE, CLASSES, ((200.0, 200.0),) * 8 + ((150.0, 150.0),)))
    assert set(heads[-1].objects) == set(range(len(batch.boxes)))
    middles = ((batch.ignored[:, :2] + batch.ignored[:, 2:]) / 2 // 8).astype(int)
    assert len(middles) and not heads[0].counted[batch.ignored_crops, middles[:, 1], middles[:, 0]].any()
    assert heads[0].counted.mean() > 0.8


def test_an_image_deleted_meanwhile_is_named_once_and_left_out(samples):
    source, complaints = NativeScale(samples, CLASSES, 1.0), []
    source.on_unreadable = complaints.append
    samples[1].image.unlink()
    assert all(len(make_batch(source, np.random.default_rng(seed), 4, 96).pixels) == 4 for seed in range(3))
    assert [error.path for error in complaints] == [samples[1].image]
