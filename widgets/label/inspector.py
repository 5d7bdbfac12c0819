"""The panel on the right of the canvas: the loupe, the classes, this image's boxes, and where proposals come from."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QWheelEvent
from PySide6.QtWidgets import QComboBox, QFrame, QSizePolicy, QSlider, QWidget

from widgets.controls import button, column, row, text_label, tool_button, with_role
from widgets.label.canvas import Canvas
from widgets.label.loupe import Loupe
from widgets.label.painting import Shape, label_colour, size_text
from widgets.label.rows import ROW_HEIGHT, Row, RowList
from widgets.style import plain_tip

CLASS_KEYS = "1234567890"
CLASS_ROWS = 6  # shown without scrolling


class SourceBox(QComboBox):
    """Narrow, with a list as wide as its names. A choice may start a download, so the wheel does not make one."""

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Inspector(QFrame):
    """The box list mirrors the canvas, and selects on it."""

    def __init__(self, canvas: Canvas, commands: Mapping[str, QAction]) -> None:
        super().__init__()
        self._canvas = canvas
        self.loupe = Loupe(lambda: canvas.focus)
        self.classes = RowList("Classes", "No classes yet.")
        self.boxes = RowList("Boxes")
        self._box_count = text_label(role="muted")
        self.doubt = text_label(role="warning", wrap=True)
        self.doubt.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.doubt.hide()
        self.source = SourceBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.source.setAccessibleName("Proposals from")
        self.confidence = QSlider(Qt.Orientation.Horizontal)
        self.confidence.setRange(10, 90)
        self.confidence.setToolTip("Show only proposals that the model is at least this sure of")
        self.proposal_status = text_label(role="muted")
        self.proposal_controls = self._proposal_controls(commands)
        self.setLayout(
            column(
                self.loupe,
                self._heading("CLASSES", *(tool_button(commands[name]) for name in ("rename_class", "add_class"))),
                self.classes,
                self._heading("BOXES", self._box_count),
                (self.boxes, 1),
                self.doubt,
                self._heading("PROPOSALS", self.proposal_status),
                self.source,
                self.proposal_controls,
                margin=10,
                spacing=6,
            )
        )
        for child in self.findChildren(QWidget):
            if child.window() is self:
                child.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumWidth(210)
        with_role(self, "panel")
        canvas.focus_moved.connect(self.loupe.update)
        canvas.selection_changed.connect(self._show_boxes)
        self.boxes.picked.connect(self._pick_box)

    def set_classes(self, names: Sequence[str], counts: Mapping[str, int], chosen: str) -> None:
        def class_row(place: int) -> Row:
            name, count = names[place], counts.get(names[place], 0)
            tip = f"{name}: class {place}, {count:,} in the folder"
            return Row(name, label_colour(name), f"{count:,}", CLASS_KEYS[place : place + 1], tip)

        self.classes.setFixedHeight(ROW_HEIGHT * min(max(len(names), 2), CLASS_ROWS) + (len(names) > CLASS_ROWS) * 12)
        self.classes.set_rows(len(names), class_row)
        if (wanted := {names.index(chosen)} if chosen in names else set()) != self.classes.selected:
            self.classes.set_selected(wanted)

    def set_doubts(self, doubts: Sequence[str]) -> None:
        """What looks wrong with this image's boxes."""
        more = f", and {len(doubts) - 1:,} more" if len(doubts) > 1 else ""
        self.doubt.setText(f"{doubts[0][:1].upper()}{doubts[0][1:]}{more}." if doubts else "")
        self.doubt.setToolTip(plain_tip("\n".join(doubts[:20])))
        self.doubt.setVisible(bool(doubts))

    def _heading(self, title: str, *extras: QWidget) -> QWidget:
        heading = QWidget()
        heading.setLayout(row(text_label(title, "section"), None, *extras, spacing=0))
        heading.setMinimumHeight(22)
        return heading

    def _proposal_controls(self, commands: Mapping[str, QAction]) -> QWidget:
        level = text_label(role="muted")
        self.confidence.valueChanged.connect(lambda value: level.setText(f"{value}% sure"))
        controls = QWidget()
        buttons = row(button(commands["accept"]), button(commands["accept_all"]), spacing=6)
        controls.setLayout(column(row((self.confidence, 1), level), buttons, spacing=6))
        return controls

    def _show_boxes(self) -> None:
        shapes = self._canvas.shapes
        self._box_count.setText(f"{sum(shape.score is None for shape in shapes):,}")
        self.boxes.placeholder = "Press W, then drag\nto draw a box." if self._canvas.editable else ""
        self.boxes.set_rows(len(shapes), lambda place: _box_row(shapes[place]))
        self.boxes.set_selected(self._canvas.selection)

    def _pick_box(self, place: int, keys: Qt.KeyboardModifier) -> None:
        chosen = self._canvas.selection
        if Qt.KeyboardModifier.ShiftModifier in keys and chosen:
            self._canvas.select(range(min(place, *chosen), max(place, *chosen) + 1))
        elif Qt.KeyboardModifier.ControlModifier in keys:
            self._canvas.select(sorted(set(chosen) ^ {place}))
        else:
            self._canvas.select([place])
            self._canvas.reveal(self._canvas.shapes[place].box)


def _box_row(shape: Shape) -> Row:
    item = shape.annotation
    text = f"{shape.caption}, difficult" if item.difficult else shape.caption
    tip = f"{text}, from ({item.box[0]:g}, {item.box[1]:g}) to ({item.box[2]:g}, {item.box[3]:g})"
    if item.model and shape.score is None:
        tip += f", model-labelled by {item.model}"
    return Row(text, shape.colour, size_text(item.box), tip=tip, faint=shape.score is not None)
