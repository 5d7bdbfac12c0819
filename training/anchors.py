"""Anchor sizes that suit a dataset."""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.vq import kmeans2

from core.boxes import Floats
from training.network import ANCHORS_PER_HEAD, Anchors

REACH = 4.0  # A head can stretch or shrink an anchor's side by this factor.
CELLS_ACROSS = 2.75  # A head learns quickest on objects that span about this many of its cells.


def misfit(sizes: Floats, anchors: Anchors) -> Floats:
    """For each object and anchor, the larger factor by which width or height differ."""
    ratios = np.maximum(sizes[:, None], 1e-3) / np.array(anchors, np.float32)
    worst: Floats = np.maximum(ratios, 1 / ratios).max(axis=2)
    return worst


def fit_anchors(sizes: Floats, strides: Sequence[int]) -> Anchors:
    """Cluster each head's (width, height) pairs on a log scale, where a factor counts alike at any size."""
    rng = np.random.default_rng(0)
    # Jittered copies keep the clusters apart when a dataset has only a few different sizes.
    points = np.log(np.maximum(rng.choice(sizes, 4000), 2)) + rng.normal(0, 0.1, (4000, 2))
    lengths, usual = points.mean(axis=1), np.log(CELLS_ACROSS * np.array(strides))
    # Large objects are shared out evenly, but a head gets none that are too small for its cells.
    even = np.quantile(lengths, np.arange(1, len(strides)) / len(strides))
    heads = np.searchsorted(np.maximum(even, (usual[:-1] + usual[1:]) / 2), lengths)
    anchors = []
    for head, length in enumerate(usual):
        stand_ins = length + rng.normal(0, 0.3, (40, 2))  # For a head that no object needs.
        own = np.concatenate([points[heads == head], stand_ins])
        centres, _ = kmeans2(own, ANCHORS_PER_HEAD, iter=30, minit="++", rng=rng)
        anchors += np.exp(centres[np.argsort(centres.sum(axis=1))]).tolist()
    return tuple((round(width, 1), round(height, 1)) for width, height in anchors)


def suit(anchors: Anchors, sizes: Floats) -> bool:
    return bool(np.mean(misfit(sizes, anchors).min(axis=1) < 0.75 * REACH) >= 0.95)
