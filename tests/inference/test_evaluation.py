import numpy as np
import pytest

from benchmarks.evaluation import crowded_scene, pycocotools
from core.boxes import as_boxes
from core.detections import Detections
from inference.coco import ANY_CLASS, Truth, average_precision
from inference.evaluation.figures import best_confidence, figures
from inference.evaluation.matching import match

CLASSES = ["a", "b", "c"]
BOX, OTHER, REGION = (0, 0, 20, 20), (50, 50, 70, 70), (100, 100, 200, 200)


def truth(boxes=(), classes=None, ignored=(), **marks):
    ids = np.array([0] * len(boxes) if classes is None else classes, np.int64)
    return Truth(as_boxes(boxes), ids, as_boxes(ignored), **{key: np.array(value) for key, value in marks.items()})


def scored(truths, found, confidence=0.3):
    return figures([match(*pair) for pair in zip(truths, found, strict=True)], found, CLASSES, confidence)


def mean(precision):
    return pytest.approx(100 * precision[precision >= 0].mean(), abs=0.006)


@pytest.mark.parametrize("seed", range(3))
def test_figures_agree_with_pycocotools(seed):
    rng = np.random.default_rng(seed)
    truths, found = zip(*(crowded_scene(rng) for _ in range(25)), strict=True)
    ours = scored(truths, found, 0.305)
    theirs = pycocotools(truths, found)
    table = theirs.eval["precision"][..., -1]  # overlap, recall, class, size

    for size, row in enumerate([ours, *ours["sizes"]]):
        assert (row["map50"], row["map50_95"]) == (mean(table[0, ..., size]), mean(table[..., size]))
    assert ours["curves"]["precision"] == pytest.approx(100 * table[0, :, :, 0].mean(axis=1), abs=0.006)
    for class_id, row in enumerate(ours["classes"].values()):
        assert (row["ap50"], row["ap50_95"]) == (mean(table[0, :, class_id, 0]), mean(table[:, :, class_id, 0]))
        images = [one for one in theirs.evalImgs if one and (one["category_id"], one["aRng"]) == (class_id, [0, 1e10])]
        hits = np.concatenate(
            [one["dtMatches"][0][(np.array(one["dtScores"]) > 0.305) & ~one["dtIgnore"][0]] > 0 for one in images]
        )
        objects = sum(int((one["gtIgnore"] == 0).sum()) for one in images)
        assert (row["tp"], row["fp"], row["fn"]) == (hits.sum(), (~hits).sum(), objects - hits.sum())
    matrix = np.array(ours["confusion"])
    assert matrix[:3].sum() == ours["objects"]
    assert matrix[:, :3].sum() == ours["tp"] + ours["fp"]
    assert np.trace(matrix) == ours["tp"]


def test_shares_follow_from_the_counts():
    found = Detections.of([BOX, BOX, REGION, OTHER], [0.9, 0.8, 0.7, 0.1], [0] * 4)
    row = scored([truth([BOX, OTHER])], [found])
    assert [row[key] for key in ("tp", "fp", "fn")] == [1, 2, 1]
    assert [row[key] for key in ("precision", "recall", "f1", "accuracy")] == [33.33, 50, 40, 25]
    assert [row["curves"]["f1"][at] for at in (5, 30, 85, 95)] == [66.67, 40, 66.67, 0]


@pytest.mark.parametrize("finds_it", [True, False])
def test_a_difficult_object_counts_neither_way(finds_it):
    found = Detections.of([OTHER, BOX], [0.9, 0.8], [0, 0])[(not finds_it) :]
    row = scored([truth([BOX, OTHER], difficult=[False, True])], [found])
    assert [row[key] for key in ("tp", "fp", "fn", "map50_95")] == [1, 0, 0, 100]


def test_a_difficult_object_excuses_no_smaller_box_inside_it():
    found = Detections.of([(110, 110, 130, 130), BOX], [0.9, 0.8], [0, 0])
    row = scored([truth([BOX, REGION], difficult=[False, True])], [found])
    assert (row["fp"], row["map50"]) == (1, 50)


def test_a_class_of_only_difficult_objects_has_no_ap():
    row = scored([truth([BOX, OTHER], [0, 1], difficult=[False, True])], [Detections.of([BOX], [0.9], [0])])
    assert (row["map50"], row["classes"]["b"]["ap50"]) == (100, None)


@pytest.mark.parametrize(("excused", "false_alarms"), [(ANY_CLASS, 0), (0, 1), (2, 3)])
def test_a_region_to_ignore_excuses_any_number_of_boxes(excused, false_alarms):
    found = Detections.of([(110, 110, 130, 130), (150, 150, 170, 170), (120, 150, 140, 170)], [0.9] * 3, [0, 0, 1])
    assert scored([truth([BOX], ignored=[REGION], ignored_classes=[excused])], [found])["fp"] == false_alarms


def test_a_wrong_class_is_one_confusion():
    row = scored([truth([BOX, OTHER])], [Detections.of([BOX, REGION], [0.9, 0.9], [1, 2])])
    assert row["confusion"] == [[0, 1, 0, 1], [0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 1, 0]]


def test_an_object_on_the_edge_of_two_sizes_is_in_the_larger():
    sizes = scored([truth([(0, 0, 8, 8)])], [Detections.of([(0, 0, 8, 8)], [0.9], [0])])["sizes"]
    assert [(row["objects"], row["recall"], row["map50"]) for row in sizes[:2]] == [(0, None, None), (1, 100, 100)]


def test_nothing_found_scores_zero_and_nothing_to_find_has_no_score():
    assert average_precision([truth([BOX])], [Detections.empty()]).ap50 == {0: 0}
    row = scored([truth()], [Detections.of([BOX], [0.9], [0])])
    assert (row["map50"], row["recall"], row["fp"]) == (None, None, 1)


def test_the_best_confidence_lies_midway_between_wrong_and_right_boxes():
    matching = match(truth([BOX]), Detections.of([BOX, OTHER], [0.8, 0.4], [0, 0]))
    assert best_confidence([matching] * 20) == pytest.approx(0.6, abs=0.015)
    assert best_confidence([matching] * 3) is None
    assert best_confidence([]) is None
