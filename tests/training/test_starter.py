from dataclasses import replace

import cv2
import numpy as np
import torch

from core.boxes import areas, as_boxes, iou
from core.dataset import Annotation, Sample
from core.images import save_image
from resources import STARTER_MODELS
from tests.support.stage import ground, with_walker
from training.optimisers import Muon
from training.sources import IGNORED, Labelled
from training.starter.cutouts import CLUTTER, Cutout, from_snapshots
from training.starter.decoys import find_decoys
from training.starter.furniture import street_furniture
from training.starter.snapshots import CLASSES
from training.starter.staging import CAST, Staged


def snapshot(folder):
    picture = np.full((150, 200, 3), (60, 140, 60), np.uint8) + np.random.default_rng(0).integers(
        9, size=(150, 200, 3), dtype="u1"
    )
    cv2.ellipse(picture, (100, 75), (18, 50), 0, 0, 360, (200, 30, 30), cv2.FILLED)
    save_image(folder / "a.png", picture)
    return Sample(folder / "a.png", (200, 150), (Annotation("person", (80, 25, 120, 125)),))


def test_a_cutout_holds_the_object_and_none_of_the_ground(tmp_path):
    (cutout,) = from_snapshots([Labelled.of(snapshot(tmp_path), CLASSES)])
    solid = cutout.pixels[cutout.pixels[..., 3] > 250]
    assert (solid[:, 0] > solid[:, 1]).all() and 0.65 < len(solid) / cutout.pixels[..., 3].size < 0.85


def test_staged_labels_fit_what_was_painted(tmp_path, monkeypatch):
    monkeypatch.setattr("training.starter.staging.CAST", [(*CAST[0][:2], 1, 1)])
    source = Staged([snapshot(tmp_path)], CLASSES, 1, [Cutout(np.full((60, 20, 4), 255, np.uint8), CAST[0][0])], 1)
    fits = []
    for seed in range(20):
        canvas = np.zeros((320, 320, 3), np.uint8)
        boxes, labels = source.staged(canvas, np.random.default_rng(seed))
        _, _, blobs, _ = cv2.connectedComponentsWithStats((canvas.min(axis=2) > np.median(canvas) + 30).astype("u1"))
        painted = np.hstack([blobs[:, :2], blobs[:, :2] + blobs[:, 2:4]]).astype(np.float32)
        alone = (iou(boxes, boxes) > 0).sum(axis=1) == 1
        fits += iou(boxes[alone & (labels != IGNORED) & (areas(boxes) > 200)], painted).max(axis=1).tolist()
    assert len(fits) > 20 and np.median(fits) > 0.85


def test_muon_steps_about_equally_far_in_every_direction():
    torch.manual_seed(0)
    kernel = torch.zeros(16, 8, 3, 3)
    kernel.grad = torch.randn_like(kernel) * torch.logspace(0, -1.3, 16)[:, None, None, None]
    Muon([kernel], lr=1, weight_decay=0).step()
    lengths = torch.linalg.svdvals(kernel.flatten(1))
    assert lengths.min() > 0.6 and lengths.max() < 1.3 and (kernel * kernel.grad).sum() < 0


def test_decoys_are_what_is_found_but_not_labelled_and_come_back_as_scenery(tmp_path):
    picture, labelled = with_walker(ground(320, 192), 40, 40, height=110)
    picture, statue = with_walker(picture, 220, 40, height=110)
    save_image(tmp_path / "b.png", picture)
    samples = [Sample(tmp_path / "b.png", (320, 192), (Annotation("person", tuple(labelled)),))]
    decoys = list(find_decoys(STARTER_MODELS["baseline"], [Labelled.of(samples[0], CLASSES)]))
    boxes = np.concatenate([decoy.box for decoy in decoys])
    assert iou(boxes, as_boxes(statue)).max() > 0.5 and not iou(boxes, as_boxes(labelled)).any()
    samples.append(replace(snapshot(tmp_path), annotations=()))
    for variety, shown in ((1, True), (0, False)):
        source, rng = Staged(samples, CLASSES, variety, [], 0, decoys), np.random.default_rng(0)
        assert any(source.scenery(rng, source.images[0], 128).focus is not None for _ in range(20)) == shown


def test_furniture_is_painted_but_never_labelled(tmp_path, monkeypatch):
    monkeypatch.setattr("training.starter.staging.CAST", [(CLUTTER, False, 1, 1)])
    speck, furniture = Cutout(np.full((2, 2, 4), (0, 0, 0, 1), np.uint8), CLUTTER), list(street_furniture(27))
    assert all(max(each.pixels.shape[:2]) > 30 and each.pixels[..., 3].max() > 200 for each in furniture)
    painted = []
    for pieces in ((), furniture):
        source = Staged([snapshot(tmp_path)], CLASSES, 1, [speck], 1, furniture=pieces)
        canvases = np.zeros((20, 160, 160, 3), np.uint8)
        assert not any(len(source.staged(canvas, np.random.default_rng(n))[0]) for n, canvas in enumerate(canvases))
        painted.append(sum(len(np.unique(canvas)) for canvas in canvases))
    assert painted[1] > 1.5 * painted[0]
