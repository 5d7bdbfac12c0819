"""The picture and its boxes. It turns the mouse into intent, and changes no labels itself."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap

from core import annotations_geometry as geometry
from core.annotations_geometry import Edge, Hit, Point
from core.boxes import Box, as_boxes, intersections
from core.dataset import Annotation
from core.picture import Pixels
from widgets.label import painting
from widgets.label.loupe import MAGNIFICATION, Focus, paint_loupe
from widgets.label.painting import Lens, Shape
from widgets.style import colour
from widgets.viewport import View, Viewport

Cursor = Qt.CursorShape
Keys = Qt.KeyboardModifier
CURSORS = {
    Edge.NONE: Cursor.SizeAllCursor,
    Edge.LEFT: Cursor.SizeHorCursor,
    Edge.RIGHT: Cursor.SizeHorCursor,
    Edge.TOP: Cursor.SizeVerCursor,
    Edge.BOTTOM: Cursor.SizeVerCursor,
    Edge.LEFT | Edge.TOP: Cursor.SizeFDiagCursor,
    Edge.RIGHT | Edge.BOTTOM: Cursor.SizeFDiagCursor,
    Edge.RIGHT | Edge.TOP: Cursor.SizeBDiagCursor,
    Edge.LEFT | Edge.BOTTOM: Cursor.SizeBDiagCursor,
}
CLICK_SLOP = 3  # screen pixels that a click may wander without moving a box
LOUPE_SIDE, LOUPE_DISTANCE = 168, 44


class Gesture(Enum):
    DRAW = auto()
    BAND = auto()
    RESHAPE = auto()


@dataclass(slots=True)
class Drag:
    gesture: Gesture
    start: Point
    hit: Hit | None = None
    started: bool = False
    box: Box | None = None  # being drawn, or the rubber band
    moved: dict[int, Box] = field(default_factory=dict)


class Canvas(Viewport):
    """`selection` and the signals index `shapes`. While `pen` is set, a drag draws a box like it."""

    drawn = Signal(object)  # Box
    reshaped = Signal(object)  # {index: Box}
    selection_changed = Signal()
    focus_moved = Signal()
    menu_wanted = Signal(QPoint)
    class_wanted = Signal()

    crisp_from = 1.5
    smallest_zoom = 0.9

    def __init__(self) -> None:
        super().__init__()
        self.shapes: tuple[Shape, ...] = ()
        self.selection: tuple[int, ...] = ()
        self.pen: Annotation | None = None
        self.editable = False
        self.verified = False
        self.squares = False
        self.tags = True
        self.loupe = True
        self.boxes_hidden = False
        self.caption = ""
        self._boxes = as_boxes([])
        self._layer: QPixmap | None = None  # the picture and every box that is not selected
        self._pointer: QPointF | None = None
        self._hover: Hit | None = None
        self._drag: Drag | None = None
        self._follows_pointer = False
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Picture")

    def set_shapes(self, shapes: Iterable[Shape], selection: Iterable[int] = ()) -> None:
        """A drag survives if the boxes that it holds are the same, so that proposals may arrive at any moment."""
        before, self.shapes = self.shapes, tuple(shapes)
        self._boxes = as_boxes([shape.box for shape in self.shapes])
        if self._drag and self._drag.hit:
            held = (self._drag.hit.index, *self.selection)
            if any(before[index : index + 1] != self.shapes[index : index + 1] for index in held):
                self._drag = None
        self._hover = None
        self.select(index for index in selection if index < len(self.shapes))

    def select(self, which: Iterable[int]) -> None:
        before, self.selection = self.selection, tuple(which)
        if self._drag and self._drag.gesture is Gesture.RESHAPE and self.selection != before:
            self._drag = None
        self._follows_pointer = False
        self.refresh()
        self.selection_changed.emit()

    def set_pen(self, pen: Annotation | None) -> None:
        self.pen = pen
        if pen is None and self._drag and self._drag.gesture is Gesture.DRAW:
            self._drag = None
        self._point_at(self._pointer)

    def cancel_drag(self) -> bool:
        dragging, self._drag = self._drag is not None, None
        self.update()
        return dragging

    def refresh(self) -> None:
        self._layer = None
        self.update()
        self.focus_moved.emit()

    def reveal(self, box: Box) -> None:
        """Pan to a box that is out of view."""
        if not self.rect().contains(self.rect_of(box).toRect().adjusted(0, 0, 1, 1)):
            width, height = self.picture_size
            self.set_view(View(self.view.zoom, (box[0] + box[2]) / 2 / width, (box[1] + box[3]) / 2 / height))

    @property
    def pointer(self) -> QPointF | None:
        return self._pointer

    @property
    def focus(self) -> Focus | None:
        """The selected box while it is being worked on, and otherwise what the pointer is on."""
        if self.picture is None:
            return None
        point = self._pointer and geometry.snapped(self.to_picture(self._pointer), self.picture_size)
        if len(self.selection) == 1 and (point is None or not self._follows_pointer):
            return Focus(self.picture, self._tone, self._shapes_in, self.scale, box=self._shown(self.selection[0]).box)
        return Focus(self.picture, self._tone, self._shapes_in, self.scale, point) if point else None

    def set_picture(self, rgb: Pixels | None) -> None:
        super().set_picture(rgb)
        self.refresh()

    def set_tone(self, table: Pixels | None) -> None:
        super().set_tone(table)
        self.refresh()

    # The mouse

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._point_at(event.position())
        point, hit = self.to_picture(event.position()), self._hover
        adding = event.modifiers() & (Keys.ShiftModifier | Keys.ControlModifier)
        if event.button() == Qt.MouseButton.RightButton and not self.cancel_drag():
            if hit is None or hit.index not in self.selection:
                self.select([hit.index] if hit else [])
            self.menu_wanted.emit(event.globalPosition().toPoint())
        elif event.button() != Qt.MouseButton.LeftButton:
            super().mousePressEvent(event)
        elif self.pen:
            self._drag = Drag(Gesture.DRAW, point)
        elif adding:
            self._drag = Drag(Gesture.BAND, point, hit)
        elif hit and self.editable:
            if hit.index not in self.selection:
                self.select([hit.index])
            self._drag = Drag(Gesture.RESHAPE, point, hit)
        else:
            self.select([])
            self.start_pan(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.panning:
            super().mouseMoveEvent(event)
        elif self._drag:
            self._continue(self._drag, event)
        self._follows_pointer = not self._drag or self._drag.gesture is not Gesture.RESHAPE
        self._point_at(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and (drag := self._drag):
            self._continue(drag, event)
            self._drag = None
            self._finish(drag)
        self._point_at(event.position())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        plain = event.button() == Qt.MouseButton.LeftButton and not event.modifiers() and not self.pen
        if plain and (hit := self._hit(event.position())) and not hit.edges and (hit.index,) == self.selection:
            self.class_wanted.emit()
        else:
            self.mousePressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        if not self._drag:
            self._point_at(None)

    def _hit(self, at: QPointF) -> Hit | None:
        if self.pen or self.boxes_hidden:
            return None
        only = self.selection[0] if len(self.selection) == 1 else None
        return geometry.hit_test(self._boxes, self.to_picture(at), self.scale, only)

    def _point_at(self, at: QPointF | None) -> None:
        self._pointer = at
        if not self._drag:
            self._hover = None if at is None or self.panning else self._hit(at)
        if self.panning:
            self.setCursor(Cursor.ClosedHandCursor)
        elif self.pen:
            self.setCursor(Cursor.BlankCursor if at is not None else Cursor.CrossCursor)
        elif self._hover and self._hover.index in self.selection:
            self.setCursor(CURSORS[self._hover.edges])
        else:
            self.setCursor(Cursor.ArrowCursor)
        self.update()
        self.focus_moved.emit()

    def _continue(self, drag: Drag, event: QMouseEvent) -> None:
        x, y = point = self.to_picture(event.position())
        shift, size = (x - drag.start[0], y - drag.start[1]), self.picture_size
        slop = 0 if drag.hit and drag.hit.edges else CLICK_SLOP
        drag.started = drag.started or (abs(shift[0]) + abs(shift[1])) * self.scale >= slop - 1e-6
        if not drag.started:
            return
        if drag.gesture is not Gesture.RESHAPE:
            square = drag.gesture is Gesture.DRAW and (self.squares or Keys.ControlModifier in event.modifiers())
            drag.box = geometry.drawn(drag.start, point, size, square)
        elif drag.hit and drag.hit.edges:
            index = drag.hit.index
            drag.moved = {index: geometry.with_edges_moved(self.shapes[index].box, drag.hit.edges, shift, size)}
        else:
            shift = geometry.allowed_shift([self.shapes[index].box for index in self.selection], shift, size)
            drag.moved = {index: geometry.shifted(self.shapes[index].box, shift) for index in self.selection}

    def _finish(self, drag: Drag) -> None:
        if drag.gesture is Gesture.DRAW:
            if drag.box and geometry.fitted(drag.box, self.picture_size):
                self.drawn.emit(drag.box)
        elif drag.gesture is Gesture.BAND:
            if drag.box and not self.boxes_hidden:
                self.select(sorted({*self.selection, *geometry.touched_by(self._boxes, drag.box)}))
            elif drag.hit:
                self.select(sorted(set(self.selection) ^ {drag.hit.index}))
        elif any(box != self.shapes[index].box for index, box in drag.moved.items()):
            self.reshaped.emit(drag.moved)
        elif drag.hit and not drag.started:
            self.select([drag.hit.index])

    # Painting

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._layer is None or self._drawn is None:  # The viewport drops `_drawn` when the view changes.
            self._layer = self._painted_layer()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._layer)
            if self.picture is not None:
                self.paint_over(painter)

    def _painted_layer(self) -> QPixmap:
        """Kept between repaints, so that dragging one box costs the same among a thousand as alone."""
        layer = QPixmap(self.size() * self.devicePixelRatioF())
        layer.setDevicePixelRatio(self.devicePixelRatioF())
        with QPainter(layer) as painter:
            self.paint_picture(painter)
            if self.picture is not None and not self.boxes_hidden:
                chosen = set(self.selection)
                others = [shape for index, shape in enumerate(self.shapes) if index not in chosen]
                painting.paint_shapes(painter, others, Lens(self.origin, self.scale), self.rect(), self.tags)
        return layer

    def paint_over(self, painter: QPainter) -> None:
        lens, drag = Lens(self.origin, self.scale), self._drag
        if not self.boxes_hidden:
            self._paint_selection(painter, lens)
        if self.pen and self._pointer is not None:
            corner = self.to_widget(*geometry.snapped(self.to_picture(self._pointer), self.picture_size))
            painting.paint_crosshair(painter, corner.toPoint(), self.rect())
        if new := self._new_shape():
            painting.paint_shapes(painter, [new], lens, self.rect())
            self._paint_details(painter, new, lens)
        elif drag and drag.box:
            painter.setPen(QPen(painting.WHITE, 1, Qt.PenStyle.DashLine))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(lens.outline(drag.box))
        if self.loupe and self.scale < MAGNIFICATION and (self.pen or (drag and drag.moved)):
            self._paint_floating_loupe(painter)
        if self.verified:
            painter.setPen(QPen(colour("good"), 4))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(self.rect())
        if self.caption:
            painting.paint_tag(painter, self.caption, painting.WHITE, QRect(12, 30, 1, 1), self.rect())

    def _paint_selection(self, painter: QPainter, lens: Lens) -> None:
        chosen = [self._shown(index) for index in self.selection]
        painting.paint_shapes(painter, chosen, lens, self.rect())
        pointed = [self.shapes[self._hover.index]] if self._hover and self._hover.index not in self.selection else []
        painting.paint_emphasis(painter, lens.outlines([shape.box for shape in chosen + pointed]))
        if len(chosen) == 1:
            painting.paint_handles(painter, lens.outline(chosen[0].box))
        for shape in pointed or chosen[: len(chosen) == 1]:
            self._paint_details(painter, shape, lens)

    def _paint_details(self, painter: QPainter, shape: Shape, lens: Lens) -> None:
        text = f"{shape.caption}  {painting.size_text(shape.box)}"
        painting.paint_tag(painter, text, shape.colour, lens.outline(shape.box), self.rect(), painting.HANDLE + 5)

    def _paint_floating_loupe(self, painter: QPainter) -> None:
        """Beside the pointer, on the side away from the box being drawn."""
        if self._pointer is None or not (focus := self.focus):
            return
        at = self._pointer.toPoint()
        start = self.to_widget(*self._drag.start) if self._drag and self.pen else self._pointer
        corner = []
        for here, began, room in ((at.x(), start.x(), self.width()), (at.y(), start.y(), self.height())):
            before, after = here - LOUPE_DISTANCE - LOUPE_SIDE, here + LOUPE_DISTANCE
            corner.append(
                before if after + LOUPE_SIDE > room or (began > here + LOUPE_DISTANCE and before > 0) else after
            )
        area = QRect(corner[0], corner[1], LOUPE_SIDE, LOUPE_SIDE)
        paint_loupe(painter, area, focus)
        painting.paint_emphasis(painter, [area.adjusted(0, 0, -1, -1)])

    def _shown(self, index: int) -> Shape:
        moved = self._drag.moved.get(index) if self._drag else None
        return self.shapes[index].at(moved) if moved else self.shapes[index]

    def _new_shape(self) -> Shape | None:
        return Shape(self.pen).at(self._drag.box) if self.pen and self._drag and self._drag.box else None

    def _shapes_in(self, area: Box) -> Sequence[Shape]:
        near = {*np.flatnonzero(intersections(self._boxes, as_boxes(area))).tolist(), *self.selection[:1]}
        shapes = [] if self.boxes_hidden else [self._shown(index) for index in near]
        return [*shapes, new] if (new := self._new_shape()) else shapes
