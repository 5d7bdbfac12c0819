"""A wall of crops of one class. It asks for the pictures of those in view, and no others."""

from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import (
    QItemSelection,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QRectF,
    QSize,
    QStringListModel,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import QColor, QImage, QPainter, QPen
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from core.boxes import Box
from core.dataset import Annotation
from core.overlay import class_colour
from widgets.style import colour, font

Crop = tuple[Path, Annotation]
Index = QModelIndex | QPersistentModelIndex
SIDE = 104
_MARGIN, _CAPTION = 5, 18
_CONTEXT = 1.35  # A crop's side, as a multiple of its box's longer one.
_SMALLEST_WINDOW = 20
_REMEMBERED = 1500


def window_around(box: Box) -> QRect:
    """The square of the image that a crop shows. It may run past the image's edge."""
    side = round(max((box[2] - box[0]) * _CONTEXT, (box[3] - box[1]) * _CONTEXT, _SMALLEST_WINDOW))
    return QRect(round((box[0] + box[2] - side) / 2), round((box[1] + box[3] - side) / 2), side, side)


class Wall(QListView):
    wanted = Signal(object)  # A list of the crops in view that have no picture yet.
    chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.crops: Sequence[Crop] = ()
        self.pictures: OrderedDict[tuple[Path, Box], QImage] = OrderedDict()
        self._missing: dict[int, Crop] = {}
        self._asked: set[int] = set()
        # Rows with nothing in them: Qt lays out half a million of its own without once calling into Python.
        self._rows = QStringListModel(self)
        self.setModel(self._rows)
        self.setItemDelegate(_Cell(self))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setUniformItemSizes(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setSelectionRectVisible(True)
        self.verticalScrollBar().setSingleStep(SIDE // 3)
        self.setAccessibleName("Crops")
        self._asking = QTimer(self, singleShot=True, interval=20)
        self._asking.timeout.connect(self._ask)
        self.selectionModel().selectionChanged.connect(self.chosen)
        self.selectionModel().currentChanged.connect(self.chosen)

    @property
    def current(self) -> Crop | None:
        index = self.currentIndex()
        return self.crops[index.row()] if index.isValid() else None

    @property
    def selected(self) -> list[Crop]:
        spans = self.selectionModel().selection()
        rows = {row for span in spans.toList() for row in range(span.top(), span.bottom() + 1)}
        return [self.crops[row] for row in sorted(rows)]

    @property
    def selected_count(self) -> int:
        return sum(span.height() for span in self.selectionModel().selection().toList())

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        """Qt would visit every row of a large selection to work out what to repaint."""
        if sum(span.height() for span in (*selected.toList(), *deselected.toList())) > _REMEMBERED:
            self.viewport().update()
        else:
            super().selectionChanged(selected, deselected)

    def show_crops(self, crops: Sequence[Crop], keep_place: bool = False) -> None:
        scrolled, place = self.verticalScrollBar().value(), self.currentIndex().row()
        self._rows.setStringList([])
        self.crops = crops
        self._missing.clear()
        self._asked.clear()
        self._rows.insertRows(0, len(crops))
        if keep_place:
            self.doItemsLayout()
            index = self._rows.index(min(place, len(crops) - 1))
            self.selectionModel().setCurrentIndex(index, self.selectionModel().SelectionFlag.NoUpdate)
        self.verticalScrollBar().setValue(scrolled if keep_place else 0)
        self.chosen.emit()

    def add_pictures(self, pictures: dict[tuple[Path, Box], QImage]) -> None:
        """A null picture stands for an image that cannot be read."""
        self.pictures.update(pictures)
        while len(self.pictures) > _REMEMBERED:
            self.pictures.popitem(last=False)
        self.viewport().update()

    def picture_at(self, row: int) -> QImage | None:
        image, annotation = self.crops[row]
        if (picture := self.pictures.get((image, annotation.box))) is not None:
            self.pictures.move_to_end((image, annotation.box))
            self._missing.pop(row, None)
            return picture
        self._missing[row] = self.crops[row]
        if row not in self._asked and not self._asking.isActive():
            self._asking.start()
        return None

    def _ask(self) -> None:
        view = self.viewport().rect()
        rows = [row for row in sorted(self._missing) if self.visualRect(self._rows.index(row)).intersects(view)]
        self._missing = {row: self._missing[row] for row in rows}
        self._asked = set(rows)
        self.wanted.emit(list(self._missing.values()))


class _Cell(QStyledItemDelegate):
    def __init__(self, wall: Wall) -> None:
        super().__init__(wall)
        self._wall = wall

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(SIDE + 2 * _MARGIN, SIDE + 2 * _MARGIN + _CAPTION)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        annotation = self._wall.crops[index.row()][1]
        cell = QRectF(option.rect)
        square = QRectF(cell.left() + _MARGIN, cell.top() + _MARGIN, SIDE, SIDE)
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        painter.save()
        if selected or option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(QPen(colour("accent" if selected else "faint"), 2))
            painter.setBrush(colour("selected" if selected else "panel"))
            painter.drawRoundedRect(cell.adjusted(2, 2, -2, -2), 5, 5)
        painter.fillRect(square, colour("raised"))
        x1, y1, x2, y2 = annotation.box
        picture = self._wall.picture_at(index.row())
        if picture is not None and not picture.isNull():
            painter.drawImage(square, picture)
            window = window_around(annotation.box)
            outline = QRectF(x1 - window.left(), y1 - window.top(), x2 - x1, y2 - y1)
            scale = SIDE / window.width()
            painter.setPen(QColor(*class_colour(annotation.label)))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(QRectF(square.topLeft() + outline.topLeft() * scale, outline.size() * scale))
        mark = " ignore" if annotation.ignore else " difficult" if annotation.difficult else ""
        caption = "unreadable" if picture is not None and picture.isNull() else f"{x2 - x1:.0f}×{y2 - y1:.0f}{mark}"
        painter.setFont(font(11))
        painter.setPen(colour("text" if selected else "muted"))
        painter.drawText(QRectF(square.left(), square.bottom(), SIDE, _CAPTION), Qt.AlignmentFlag.AlignCenter, caption)
        painter.restore()
