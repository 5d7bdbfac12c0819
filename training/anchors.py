"""Anchor sizes that suit a dataset."""

import numpy as np
from scipy.cluster.vq import kmeans2

from core.boxes import Floats
from training.network import ANCHORS_PER_HEAD, Anchors

REACH = 4.0  # A head can stretch or shrink an anchor's side by this factor.


def misfit(sizes: Floats, anchors: Anchors) -> Floats:
    """For each object and anchor, the larger factor by which width or height differ."""
    ratios = np.maximum(sizes[:, None], 1e-3) / np.array(anchors, np.float32)
    worst: Floats = np.maximum(ratios, 1 / ratios).max(axis=2)
    return worst


def fit_anchors(sizes: Floats, heads: int) -> Anchors:
    """Cluster (width, height) pairs on a log scale, where a factor counts alike for small and large objects."""
    rng = np.random.default_rng(0)
    # Jittered copies keep the clusters apart when a dataset has only a few different sizes.
    points = np.log(np.maximum(rng.choice(sizes, 4000), 2)) + rng.normal(0, 0.1, (4000, 2))
    centres, _ = kmeans2(points, heads * ANCHORS_PER_HEAD, iter=30, minit="++", rng=rng)
    ordered = np.exp(centres[np.argsort(centres.sum(axis=1))])
    return tuple((round(float(width), 1), round(float(height), 1)) for width, height in ordered)


def suit(anchors: Anchors, sizes: Floats) -> bool:
    return bool(np.mean(misfit(sizes, anchors).min(axis=1) < 0.75 * REACH) >= 0.95)
