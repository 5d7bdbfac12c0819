"""The picture of one pane, with its overlays and zoom insets."""

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QToolTip

from core.boxes import as_boxes, iou
from core.detections import NO_TRACK
from core.insets import InsetPlan
from core.overlay import Mark, brightening
from widgets.review.marks import MarkPainter, box_on_screen
from widgets.review.scene import Look, Scene
from widgets.review.strip import Arrangement, arranged, paint_inset, paint_tie, paint_vacancy
from widgets.style import plain_tip
from widgets.viewport import Viewport

REACH = 8  # A click this near a box counts, as the box may be tiny.
SAME_PLACE = 0.4  # IoU


class Screen(Viewport):
    """A click pins a track to an inset, a drag pans, and a double click shows the whole picture again."""

    picked = Signal(object)  # the Mark clicked, or None if that let go of it
    pan_buttons = Qt.MouseButton.LeftButton | Qt.MouseButton.MiddleButton
    crisp_from = 12.0

    def __init__(self) -> None:
        super().__init__()
        self.scene: Scene | None = None
        self.look = Look()
        self.pinned: set[int] = set()
        self.plan = InsetPlan()
        self.arrangement = Arrangement(QRectF(self.rect()))
        self._pressed: QPointF | None = None
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    @property
    def area(self) -> QRectF:
        return self.arrangement.area

    def show_scene(self, scene: Scene | None, look: Look) -> None:
        before, restyled = self.scene, look != self.look
        self.scene, self.look = scene, look
        if scene is None or before is None or scene.picture is not before.picture or restyled:
            self.set_picture(scene.picture.rgb if scene else None)
            self.set_tone(brightening(scene.picture.rgb) if scene and look.brighten else None)
        if scene and before:
            self._keep_pins(before, scene)
        if restyled:
            self.plan.places = [inset if inset and look.shows(inset.mark) else None for inset in self.plan.places]
        self._arrange()

    def forget_tracks(self) -> None:
        """Track ids mean nothing across videos or models."""
        self.pinned, self.plan = set(), InsetPlan()

    def set_pinned(self, tracks: set[int]) -> None:
        self.pinned = tracks - {NO_TRACK}
        self._arrange()

    def mark_at(self, point: QPointF) -> Mark | None:
        for inset, place in zip(self.plan.places, self.arrangement.places, strict=False):
            if inset and place.contains(point):
                return inset.mark
        marks = self.scene.marks if self.scene and self.look.boxes and self.area.contains(point) else None
        (x, y), reach = self.to_picture(point), REACH / self.scale
        offsets = {
            mark: abs(x1 + x2 - 2 * x) + abs(y1 + y2 - 2 * y)
            for mark in marks or ()
            for x1, y1, x2, y2 in [mark.box]
            if x1 - reach <= x <= x2 + reach and y1 - reach <= y <= y2 + reach
        }
        return min(offsets, key=offsets.__getitem__, default=None)

    def paint_over(self, painter: QPainter) -> None:
        if self.scene is None:
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for inset, place in zip(self.plan.places, self.arrangement.places, strict=False):
            if inset is None:
                paint_vacancy(painter, place)
                continue
            box = box_on_screen(inset.mark.box, self.origin, self.scale)
            if inset.in_sight and self.look.boxes and self.area.contains(box.center()):
                paint_tie(painter, inset, place, box, self.arrangement.below)
            paint_inset(painter, inset, place, self.scene, self._tone, self.pinned)
        painter.setClipRect(self.area)
        if self.look.boxes:
            MarkPainter(painter, self.origin, self.scale, self.area).paint(self.scene, self.look, self.pinned)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            mark = self.mark_at(QPointF(event.pos()))
            tip = mark and f"{mark.name}: {mark.score:.0%} sure, {mark.size:.0f} px. Click to pin or unpin."
            QToolTip.showText(event.globalPos(), plain_tip(tip) if tip else "", self)
            return True
        return super().eventFilter(watched, event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position() if event.button() == Qt.MouseButton.LeftButton else None
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        idle = Qt.CursorShape.OpenHandCursor if self.view.zoom > 1 else Qt.CursorShape.ArrowCursor
        self.setCursor(Qt.CursorShape.PointingHandCursor if self.mark_at(event.position()) else idle)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        clicked = self._pressed is not None and (event.position() - self._pressed).manhattanLength() < 5
        if clicked and self._pressed is not None and (mark := self.mark_at(self._pressed)):
            self.set_pinned(self.pinned ^ {mark.track})
            self.picked.emit(mark if mark.track in self.pinned | {NO_TRACK} else None)
        self._pressed = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.fit()

    def _arrange(self) -> None:
        wanted = self.look.insets and self.picture is not None
        arrangement = arranged(QSizeF(self.size()), self.picture_size) if wanted else Arrangement(QRectF(self.rect()))
        if arrangement != self.arrangement:
            self.arrangement = arrangement
            self.area_changed()
        self.plan.resize(len(arrangement.places), arrangement.below)
        if self.scene:
            self.plan.step(self.scene.marks or (), self.scene.time, self.picture_size, self.pinned)
        self.update()

    def _keep_pins(self, before: Scene, scene: Scene) -> None:
        """Where two passes over the video meet, one object can change its id."""
        now = scene.marks or ()
        present, earlier = {mark.track for mark in now}, {mark.track for mark in before.marks or ()}
        arrivals = [mark for mark in now if mark.track not in earlier and mark.track != NO_TRACK]
        for mark in before.marks or ():
            if arrivals and mark.track in self.pinned - present:
                overlap = iou(as_boxes(mark.box), as_boxes([other.box for other in arrivals]))[0]
                if overlap.max() >= SAME_PLACE:
                    self.pinned.add(arrivals[overlap.argmax()].track)
