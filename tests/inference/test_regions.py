import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from core.boxes import as_boxes, intersections, share_inside
from inference.card import Card
from inference.packing import pack
from inference.regions import Planner, merged
from inference.settings import Settings

CARD = Card(("person",), "improved", largest_object=128)
sizes = st.tuples(st.integers(1, 4000), st.integers(1, 2200))
rectangles = st.lists(st.tuples(*[st.integers(0, 900)] * 2, *[st.integers(1, 400)] * 2), max_size=30).map(
    lambda rows: as_boxes([(x, y, x + width, y + height) for x, y, width, height in rows])
)


@given(sizes, st.integers(128, 1100), st.floats(0, 0.5))
def test_tiles_cover_every_pixel_and_fit_the_network(size, tile, overlap):
    regions = Planner(CARD, Settings(tile=tile, overlap=overlap), size).tiled()
    covered = np.zeros(size[::-1], bool)
    for region in regions:
        x1, y1, x2, y2 = region.box
        assert 0 <= x1 < x2 <= size[0] and 0 <= y1 < y2 <= size[1]
        assert max(region.size) <= tile
        covered[y1:y2, x1:x2] |= region.scale == 1
    assert covered.all()


@given(sizes)
def test_some_level_shows_a_frame_filling_object_at_a_known_size(size):
    assert max(size) * Planner(CARD, Settings(), size).levels[-1].scale < 1.8 * CARD.largest_object


@given(rectangles)
def test_merged_regions_still_hold_every_box(boxes):
    assert (share_inside(boxes, merged(boxes)).max(axis=1, initial=0) == 1).all()


@given(st.lists(st.tuples(st.integers(1, 320), st.integers(1, 320)), max_size=40))
def test_packing_places_each_piece_once_without_overlap(pieces):
    sheets = pack(pieces, 320)
    assert sorted(index for sheet in sheets for index in sheet.corners) == list(range(len(pieces)))
    for sheet in sheets:
        slots = as_boxes([(x, y, x + pieces[n][0], y + pieces[n][1]) for n, (x, y) in sheet.corners.items()])
        assert (slots[:, 2:] <= [sheet.width, sheet.height]).all() and max(sheet.width, sheet.height) <= 320
        assert np.count_nonzero(intersections(slots, slots)) == len(slots)
