import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QRectF, QSizeF

from core.overlay import Mark
from core.picture import Still
from widgets.review.cards import CardList
from widgets.review.scene import Look, Scene
from widgets.review.screen import Screen
from widgets.review.strip import arranged
from widgets.review.timeline import Lane, column_heights


def test_no_overlay_covers_a_ten_pixel_object(qapp):
    """The neighbours stand where each other's tags would go, and a trail runs through one of them."""
    corners = (200, 150), (200, 131), (200, 169), (216, 150), (0, 0)
    trail = ((120, 155), (160, 155), (190, 155), (240, 155), (218, 160))
    marks = tuple(
        Mark("person", 0.9, (x, y, x + 4, y + 10), n + 1, trail * (n == 3)) for n, (x, y) in enumerate(corners)
    )
    screen = Screen()
    screen.resize(400, 300)
    screen.show_scene(Scene(Still(np.full((300, 400, 3), 90, np.uint8)), 0, marks, marks[:1]), Look(insets=False))
    image = screen.grab().toImage()
    for x, y in corners:
        assert {image.pixelColor(x + dx, y + dy).name() for dx in range(4) for dy in range(10)} == {"#5a5a5a"}
    assert image.pixelColor(197, 135).name() != "#5a5a5a"


@given(st.integers(200, 3000), st.integers(160, 2000), st.tuples(st.integers(1, 4000), st.integers(1, 4000)))
def test_insets_never_cover_the_picture_or_leave_the_pane(width, height, picture):
    layout = arranged(QSizeF(width, height), picture)
    for place in layout.places:
        assert QRectF(0, 0, width, height).contains(place) and not place.intersects(layout.area)


def test_a_one_second_visit_shows_in_a_whole_night():
    lane = Lane("person", (0, 0, 0), np.array([[-50.0, -40], [14400, 14401], [30000, 30001]]))
    assert np.flatnonzero(column_heights(lane, (0, 28800), 1000)).tolist() == [500, 501]


def test_only_the_cards_in_view_are_asked_for(qapp):
    cards, wanted = CardList(), set()
    cards.cards.wanted.connect(wanted.add)
    cards.resize(300, 400)
    cards.show_rows(100_000, {}, None)
    cards.scrollTo(cards.cards.index(77_000))
    cards.grab()
    assert 77_000 in wanted and len(wanted) < 12
