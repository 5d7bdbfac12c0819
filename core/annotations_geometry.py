"""Pointing at, drawing, moving and resizing boxes. Edits move by whole pixels and keep any fraction a box came with."""

from dataclasses import dataclass
from enum import Flag, auto

import numpy as np

from core.boxes import Box, Boxes, Size, areas

Point = tuple[float, float]

HANDLE_REACH = 11.0  # screen pixels outside a selected box in which its edges are caught
INNER_REACH = 4.0  # and inside it, where the box is large enough to spare them
SMALLEST_TARGET = 14.0  # a box is never harder to click than a square of this many screen pixels


class Edge(Flag):
    NONE = 0
    LEFT = auto()
    TOP = auto()
    RIGHT = auto()
    BOTTOM = auto()


@dataclass(frozen=True, slots=True)
class Hit:
    """With no edges, the body of the box."""

    index: int
    edges: Edge = Edge.NONE


def hit_test(boxes: Boxes, point: Point, zoom: float, selected: int | None = None) -> Hit | None:
    """The handles of the selected box win; then the smallest box, so that one inside another can be reached."""
    if selected is not None and (edges := _edges_near(boxes[selected], point, zoom)):
        return Hit(selected, edges)
    under = boxes_under(boxes, point, zoom)
    if not under:
        return None
    return Hit(selected if selected in under and areas(boxes)[selected] <= areas(boxes)[under[0]] else under[0])


def boxes_under(boxes: Boxes, point: Point, zoom: float) -> list[int]:
    """Best first. A tiny box is caught from a little way off, unless the point is truly inside another tiny one."""
    half = np.abs(boxes[:, 2:] - boxes[:, :2]) / 2
    offset = np.abs((boxes[:, :2] + boxes[:, 2:]) / 2 - point)
    target = np.maximum(half + 2 / zoom, SMALLEST_TARGET / 2 / zoom)
    near = np.flatnonzero((offset <= target).all(axis=1))
    outside = np.maximum(offset[near] - half[near], 0).sum(axis=1)
    is_large = (half[near] * 2 * zoom > SMALLEST_TARGET * 2).all(axis=1)
    return [int(index) for index in near[np.lexsort((half[near].prod(axis=1), outside, is_large))]]


def _edges_near(box: Boxes, point: Point, zoom: float) -> Edge:
    edges = Edge.NONE
    for axis, low_edge, high_edge in ((0, Edge.LEFT, Edge.RIGHT), (1, Edge.TOP, Edge.BOTTOM)):
        past_low, past_high = (box[axis] - point[axis]) * zoom, (point[axis] - box[axis + 2]) * zoom
        if max(past_low, past_high) > HANDLE_REACH:
            return Edge.NONE
        inner = INNER_REACH if (box[axis + 2] - box[axis]) * zoom > 6 * INNER_REACH else -1
        if past_low > -inner:
            edges |= low_edge
        elif past_high > -inner:
            edges |= high_edge
    return edges


def touched_by(boxes: Boxes, band: Box) -> list[int]:
    """The boxes whose centres a rubber band covers."""
    middle = (boxes[:, :2] + boxes[:, 2:]) / 2
    return [int(index) for index in np.flatnonzero(((middle >= band[:2]) & (middle <= band[2:])).all(axis=1))]


def snapped(point: Point, size: Size) -> Point:
    """The nearest pixel corner inside the picture."""
    return min(max(round(point[0]), 0), size[0]), min(max(round(point[1]), 0), size[1])


def drawn(start: Point, end: Point, size: Size, square: bool = False) -> Box:
    (x1, y1), (x2, y2) = snapped(start, size), snapped(end, size)
    if square:
        room_x, room_y = (size[0] - x1 if x2 >= x1 else x1), (size[1] - y1 if y2 >= y1 else y1)
        side = min(max(abs(x2 - x1), abs(y2 - y1)), room_x, room_y)
        x2, y2 = x1 + (side if x2 >= x1 else -side), y1 + (side if y2 >= y1 else -side)
    return min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)


def allowed_shift(boxes: list[Box], shift: Point, size: Size) -> Point:
    """As much of a shift as takes no box further off the picture. Boxes keep their distances from each other."""
    allowed = []
    for axis in (0, 1):
        room_before = max(min(box[axis] for box in boxes), 0)
        room_after = max(size[axis] - max(box[axis + 2] for box in boxes), 0)
        allowed.append(min(max(round(shift[axis]), -int(room_before)), int(room_after)))
    return allowed[0], allowed[1]


def shifted(box: Box, shift: Point) -> Box:
    return _plus(box[0], shift[0]), _plus(box[1], shift[1]), _plus(box[2], shift[0]), _plus(box[3], shift[1])


def with_edges_moved(box: Box, edges: Edge, shift: Point, size: Size) -> Box:
    """An edge stops at the border of the picture, and one pixel short of the opposite edge."""
    corners = list(box)
    for place, edge in enumerate((Edge.LEFT, Edge.TOP, Edge.RIGHT, Edge.BOTTOM)):
        axis = place % 2
        if edge in edges and (step := round(shift[axis])):
            low, high = (0, box[axis + 2] - 1) if place < 2 else (box[axis] + 1, size[axis])
            corners[place] = min(max(_plus(box[place], step), min(low, box[place])), max(high, box[place]))
    return corners[0], corners[1], corners[2], corners[3]


def fitted(box: Box, size: Size) -> Box | None:
    """A box from another picture, cut to this one. None if less than a pixel of it is left."""
    x1, y1, x2, y2 = max(box[0], 0), max(box[1], 0), min(box[2], size[0]), min(box[3], size[1])
    return (x1, y1, x2, y2) if x2 - x1 >= 1 and y2 - y1 >= 1 else None


def whole_pixels(box: Box) -> Box:
    x1, y1 = round(box[0]), round(box[1])
    return x1, y1, max(round(box[2]), x1 + 1), max(round(box[3]), y1 + 1)


def _plus(value: float, step: float) -> float:
    return round(value + step, 9) if step else value  # 16.37 + 1 must not be saved as 17.370000000000001
