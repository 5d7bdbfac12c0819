import numpy as np
import pytest

from inference.settings import Settings
from inference.suppression import MOST_CANDIDATES, decode


def test_an_object_of_doubtful_class_is_reported_weakly_under_the_less_likely_one():
    candidates = [[50, 50, 20, 10, 0.6, 0.45, 0.01], [51, 50, 20, 10, 0.5, 0.1, 0.02]]
    found = decode(np.array(candidates, np.float32).T, Settings())
    assert found.classes.tolist() == [0, 1] and found.scores[0] == pytest.approx(0.6) and 0.05 < found.scores[1] < 0.25
    np.testing.assert_allclose(found.boxes, [[40, 45, 60, 55]] * 2, atol=0.5)


def test_of_too_many_candidates_the_strongest_are_kept_with_their_own_boxes():
    scores = np.linspace(0.06, 0.1, MOST_CANDIDATES + 50)
    candidates = [[10 * n, 5, 4, 4, 0, score] for n, score in enumerate(scores)]
    found = decode(np.array(candidates, np.float32).T, Settings())
    assert len(found) == MOST_CANDIDATES and set(found.classes) == {1}
    np.testing.assert_allclose(found.scores, scores[(found.boxes[:, 2] // 10).astype(int)], rtol=1e-5)
    assert found.scores.min() == pytest.approx(scores[50])
