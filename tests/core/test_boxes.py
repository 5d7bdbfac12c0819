import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.boxes import as_boxes, iou, paired_iou, share_inside

boxes = st.lists(st.tuples(*[st.integers(0, 50)] * 2, *[st.integers(1, 50)] * 2), max_size=8).map(
    lambda rows: as_boxes([(x, y, x + width, y + height) for x, y, width, height in rows])
)


@pytest.mark.parametrize(
    ("other", "overlap", "share"),
    [((0, 0, 10, 10), 1, 1), ((10, 0, 20, 10), 0, 0), ((5, 0, 15, 10), 1 / 3, 0.5), ((0, 0, 20, 20), 0.25, 1)],
)
def test_overlaps(other, overlap, share):
    box = as_boxes([0, 0, 10, 10])
    assert (iou(box, as_boxes(other)).item(), share_inside(box, as_boxes(other)).item()) == pytest.approx(
        (overlap, share)
    )


@given(boxes)
def test_overlap_is_symmetric_and_the_same_when_paired(some):
    matrix = iou(some, some[::-1])
    assert np.array_equal(matrix, iou(some[::-1], some).T)
    assert np.allclose(matrix.diagonal(), paired_iou(some, some[::-1]))
