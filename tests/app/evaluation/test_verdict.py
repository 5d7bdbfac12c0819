import pytest

from app.evaluation.verdict import judge


def result(before, after, objects=100, trained_on=0, labellers=(), images=10):
    """`before` and `after` are the objects found and the false alarms."""

    def model(name, tp, fp):
        f1 = 200 * tp / max(tp + fp + objects, 1)
        counts = {"objects": objects, "tp": tp, "fp": fp, "fn": objects - tp}
        return {"name": name, **counts, "f1": f1, "map50": f1, "trained_on": trained_on}

    models = [model("old", *before), model("new", *after)]
    return {"images": images, "objects": objects, "model_labelled": dict(labellers), "models": models}


@pytest.mark.parametrize(
    ("facts", "words", "trend"),
    [
        (result((60, 30), (90, 5)), "is better", 1),
        (result((80, 10), (86, 6)), "probably better", 1),
        (result((80, 10), (81, 9)), "about as good", 0),
        (result((100, 0), (100, 0)), "about as good", 0),
        (result((90, 5), (60, 30)), "is worse", -1),
        (result((60, 300), (0, 0)), "finds less, but with fewer false alarms", 0),
        (result((90, 12), (80, 2)), "finds less, but with fewer false alarms", 0),
        (result((0, 0), (90, 150)), "finds more, but with more false alarms", 0),
        (result((60, 30), (100, 0), trained_on=10), "too few images", 0),
        (result((0, 9), (0, 0), objects=0), "nothing to find", 0),
        (result((100, 0), (80, 10), labellers={"old": 100}), "old model made these labels", 0),
    ],
)
def test_the_headline_claims_no_more_than_the_counts_show(facts, words, trend):
    verdict = judge(facts)
    assert words in verdict.headline
    assert verdict.trend == trend


@pytest.mark.parametrize(("before", "after"), [((80, 10), (86, 6)), ((60, 30), (90, 5)), ((90, 5), (60, 30))])
def test_a_few_images_settle_nothing_however_crowded(before, after):
    for images in (1, 2, 4):
        verdict = judge(result(before, after, images=images))
        assert "too few images to tell" in verdict.headline and "at least 5" in verdict.basis
        assert not verdict.trend and not any(change.trend for change in verdict.changes)
    assert judge(result(before, after, images=5)).trend


def test_each_figure_says_which_way_is_good():
    changes = judge(result((60, 5), (90, 18))).changes
    assert [(each.before, each.after, each.trend) for each in changes[:2]] == [("60", "90", 1), ("5", "18", -1)]
    assert [each.trend for each in judge(result((90, 2), (91, 3))).changes] == [0, 0, 0]


def test_weak_evidence_is_called_weak():
    assert "rough guide" in judge(result((1, 3), (5, 0), objects=5)).basis
    assert "A model made those labels" in judge(result((60, 30), (90, 5), labellers={"teacher": 100})).basis
    assert judge(result((60, 30), (90, 5))).basis.count(".") == 1
