"""Which images look alike, and which are near-duplicates.

All frames of a fixed camera look alike, and an 8 px object barely shows in a thumbnail. So among many look-alikes a
near-duplicate must also match in every part of the picture, and have its boxes in the same places.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from converters.fingerprints import SIDE, Fingerprint
from core.boxes import as_boxes, iou
from core.dataset import Sample
from core.progress import Progress, unwatched

Indices = NDArray[np.intp]
Pair = tuple[int, int]

ALIKE = 0.93  # Correlation of thumbnails. It survives resizing, brightening and a crop of a few per cent.
CONTINUOUS = 0.7  # Frames of a video with successive numbers correlate above this; photographs seldom do.
_CROWD = 3  # An image with more look-alikes than this is a view from a fixed camera.
_LOCAL_CHANGE = 0.3  # The most that any cell of two near-duplicates differs by, in standard deviations of the picture.
_FLAT = 2.0  # A picture that varies by fewer grey levels than this shows nothing to compare.
_NEIGHBOURS = 6
_CELLS = 4_000_000  # Correlations held at once.


class Likeness:
    def __init__(self, samples: Sequence[Sample], prints: Sequence[Fingerprint], progress: Progress = unwatched):
        self._samples = samples
        self._prints = prints
        self._thumbnails = np.frombuffer(b"".join(item.thumbnail for item in prints), np.uint8).reshape(-1, SIDE, SIDE)
        quads = self._thumbnails.reshape(-1, SIDE // 2, 2, SIDE // 2, 2)
        coarse = quads.mean(axis=(2, 4), dtype=np.float32).reshape(-1, SIDE * SIDE // 4)
        coarse -= coarse.mean(axis=1, keepdims=True)
        coarse /= np.maximum(np.linalg.norm(coarse, axis=1, keepdims=True), _FLAT * SIDE / 2)
        self._vectors = coarse
        self._look_alikes = np.zeros(len(samples), np.int32)
        self.alike = self._link_look_alikes(progress)  # Enough pairs to join up each set of look-alikes.
        self.copies = self._copies()
        self.duplicates = sorted({*self.copies, *(pair for pair in self.alike if self._is_duplicate(*pair))})

    def correlations(self, first: Indices, second: Indices) -> NDArray[np.float32]:
        return np.asarray(np.einsum("ij,ij->i", self._vectors[first], self._vectors[second]), np.float32)

    def duplicates_across(self, these: Indices, those: Indices) -> list[Pair]:
        """Each of `these` that has a near-duplicate among `those`, with that one."""
        by_checksum = {self._prints[other].checksum: other for other in those.tolist()}
        found = {one: by_checksum[key] for one in these.tolist() if (key := self._prints[one].checksum) in by_checksum}
        these, those = (indices[self._look_alikes[indices] > 0] for indices in (these, those))
        others = self._vectors[those].T
        for rows in _chunks(these, len(those)):
            nearest = those[(self._vectors[rows] @ others).argmax(axis=1)]
            close = self.correlations(rows, nearest) >= ALIKE
            pairs = zip(rows[close].tolist(), nearest[close].tolist(), strict=True)
            found |= {one: other for one, other in pairs if one not in found and self._is_duplicate(one, other)}
        return sorted(found.items())

    def in_likely_order(self, members: Indices) -> Indices:
        """Frames of one camera in their order of time, or its reverse: each is most like those beside it."""
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import minimum_spanning_tree, reverse_cuthill_mckee

        count = len(members)
        vectors = self._vectors[members] - self._vectors[members].mean(axis=0)
        halves = (vectors**2).sum(axis=1) / 2
        nearest, distances = [], []
        for rows in _chunks(np.arange(count), count):
            apart = halves[rows, None] + halves - vectors[rows] @ vectors.T
            nearest.append(np.argpartition(apart, _NEIGHBOURS, axis=1)[:, :_NEIGHBOURS].copy())
            distances.append(np.take_along_axis(apart, nearest[-1], axis=1))
        edges = np.repeat(np.arange(count), _NEIGHBOURS), np.concatenate(nearest).ravel()
        graph = coo_array((np.concatenate(distances).ravel().clip(1e-9), edges), shape=(count, count))
        return members[reverse_cuthill_mckee(minimum_spanning_tree(graph).tocsr())]

    def _link_look_alikes(self, progress: Progress) -> list[Pair]:
        """Each image with the likest earlier one in every set that it joins. All pairs would be far too many."""
        count = len(self._samples)
        sets = np.arange(count, dtype=np.int32)
        pairs: list[Pair] = []
        for rows in _chunks(np.arange(count), count):
            start, end = int(rows[0]), int(rows[-1]) + 1
            progress(start**2, count**2)
            scores = self._vectors[start:end] @ self._vectors[:end].T
            scores[:, start:][np.triu_indices(len(rows))] = -1
            for row in np.flatnonzero(scores.max(axis=1) >= ALIKE).tolist():
                alike = scores[row] >= ALIKE
                self._look_alikes[start + row] += np.count_nonzero(alike)
                self._look_alikes[:end] += alike
                other = int(scores[row].argmax())
                joined = sets[start + row] = sets[other]
                pairs.append((start + row, other))
                while (apart := alike & (sets[:end] != joined)).any():
                    other = int(np.where(apart, scores[row], -1).argmax())
                    sets[sets == sets[other]] = joined
                    pairs.append((start + row, other))
        return pairs

    def _copies(self) -> list[Pair]:
        first: dict[str, int] = {}
        pairs = ((index, first.setdefault(item.checksum, index)) for index, item in enumerate(self._prints))
        return [(copy, original) for copy, original in pairs if copy != original]

    def _is_duplicate(self, one: int, other: int) -> bool:
        """For two images that are known to look alike."""
        if max(self._look_alikes[one], self._look_alikes[other]) <= _CROWD:
            return True
        if not _same_boxes(self._samples[one], self._samples[other]):
            return False
        first, second = (self._thumbnails[index].astype(np.float32) for index in (one, other))
        change = (first - first.mean()) / first.std() - (second - second.mean()) / second.std()
        return bool(np.abs(change).max() <= max(_LOCAL_CHANGE, 2 * _FLAT / first.std()))


def components(count: int, links: Iterable[Pair]) -> list[list[int]]:
    """The sets of indices below `count` that the links join, in order of their first members."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    ends = np.array(list(links), np.intp).reshape(-1, 2).T
    graph = coo_array((np.ones(ends.shape[1]), tuple(ends)), shape=(count, count))
    members = defaultdict(list)
    for index, label in enumerate(connected_components(graph, directed=False)[1].tolist()):
        members[label].append(index)
    return list(members.values())


def _chunks(rows: Indices, columns: int) -> list[Indices]:
    if not columns:
        return []
    step = max(min(_CELLS // columns, 512), 1)
    return [rows[start : start + step] for start in range(0, len(rows), step)]


def _same_boxes(one: Sample, other: Sample) -> bool:
    if len(one.annotations) != len(other.annotations) or not one.annotations:
        return len(one.annotations) == len(other.annotations)
    first, second = (as_boxes([item.box for item in sample.annotations]) for sample in (one, other))
    scale = np.divide(one.size, other.size).tolist() * 2
    return bool(iou(first, as_boxes(second * scale)).max(axis=1).min() >= 0.5)
