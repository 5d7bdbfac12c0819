import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPointF

from widgets.viewport import View, Viewport


def showing(rgb):
    viewport = Viewport()
    viewport.resize(400, 300)
    viewport.set_picture(rgb)
    return viewport


@given(st.floats(1, 30), st.floats(0, 400), st.floats(0, 300))
def test_zooming_keeps_the_point_under_the_pointer(qapp, factor, x, y):
    viewport = showing(np.zeros((600, 800, 3), np.uint8))
    before = viewport.to_picture(QPointF(x, y))
    viewport.zoom_by(factor, QPointF(x, y))
    assert viewport.to_picture(QPointF(x, y)) == pytest.approx(before, abs=1e-6)


def test_the_picture_cannot_be_dragged_out_of_view(qapp):
    viewport = showing(np.zeros((600, 800, 3), np.uint8))
    viewport.set_view(View(4))
    viewport.pan_by(QPointF(1e6, 1e6))
    assert viewport.to_picture(QPointF(0, 0)) == pytest.approx((0, 0))


@pytest.mark.parametrize("zoom", [1, 3, 40])
def test_a_speck_is_drawn_where_the_mapping_says(qapp, zoom):
    rgb = np.zeros((1500, 2000, 3), np.uint8)
    rgb[701:706, 1001:1006, 0] = 255
    viewport = showing(rgb)
    viewport.zoom_by(zoom, viewport.to_widget(1003, 703))
    at = viewport.to_widget(1003.5, 703.5)
    seen = viewport.grab().toImage().pixelColor(int(at.x()), int(at.y()))
    assert seen.red() > 80 and seen.blue() == 0
