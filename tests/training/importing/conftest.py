import numpy as np
import pytest

from inference.model import Model


@pytest.fixture
def pixels():
    """Wider than tall, so that swapped axes show."""
    return np.random.default_rng(0).integers(0, 256, (96, 160, 3), np.uint8)


@pytest.fixture
def predicts(pixels):
    """Checks a model file against rows of centre, size and class scores, in whatever order it gives them."""

    def check(path, expected, pixels=pixels, tolerance=0.01):
        found = Model(path, threads=1).run(pixels).T
        expected = np.asarray(expected, np.float32)
        assert found.shape == expected.shape
        scale = np.maximum(np.abs(expected).max(axis=0) * [0.1, 0.1, *[1] * (expected.shape[1] - 2)], 1)
        apart = np.abs((found[:, None] - expected) / scale).max(axis=2)
        assert max(apart.min(axis=0).max(), apart.min(axis=1).max()) < tolerance

    return check
