"""The Label workspace: lays out the canvas and its panels, and keeps them showing what is on the desk."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, QTimer
from PySide6.QtWidgets import QMenu, QSplitter, QStackedWidget, QToolButton, QWidget

from app.label import actions
from app.label.boxes import BoxCommands
from app.label.browsing import Browsing
from app.label.carrying import CarryCommands
from app.label.classes import ClassCommands
from app.label.desk import Desk
from app.label.opening import Opening
from app.label.proposing import Proposing
from app.label.saving import Saving
from app.label.viewing import ViewCommands
from app.workspace import Request, Workspace
from core.dataset import Sample
from core.errors import UserError
from footage.spans import offset_text
from footage.suffixes import VIDEO_SUFFIXES
from widgets.controls import column
from widgets.empty import EmptyState
from widgets.label.canvas import Canvas
from widgets.label.inspector import Inspector
from widgets.label.painting import Shape
from widgets.label.panels import Banner, Footer, ImagePanel

if TYPE_CHECKING:
    from app.window import MainWindow

CHECK_DELAY_MS = 150  # so that a held key is not slowed by checking a thousand boxes at each repeat
EMPTY_HINT = (
    "Open a folder of images, with or without labelImg’s XML or YOLO labels, or take frames from a video. "
    "Then press W and drag. Edits save themselves."
)


class LabelWorkspace(Workspace):
    ACTIONS = actions.ACTIONS

    def __init__(self, shell: "MainWindow") -> None:
        super().__init__(shell)
        self.desk = Desk(self)
        self.canvas = Canvas()
        self.images = ImagePanel()
        self.inspector = Inspector(self.canvas, self.commands)
        self.banner = Banner()
        self.footer = Footer()
        self._check_soon = QTimer(self, singleShot=True, interval=CHECK_DELAY_MS)
        self._check_soon.timeout.connect(self._show_doubts)
        self._lay_out()
        self.desk.moved.connect(self._leave_image)
        self.desk.labels_shown.connect(self._show_labels)
        self.desk.tally_changed.connect(self._show_state)
        self.canvas.menu_wanted.connect(self._show_menu)
        self.inspector.boxes.opened.connect(lambda _: self.commands["edit_class"].trigger())
        self.inspector.boxes.menu_wanted.connect(self._show_row_menu)

        self.opening = Opening(self)
        self.saving = Saving(self)
        self.browsing = Browsing(self)
        self.viewing = ViewCommands(self)
        self.boxes = BoxCommands(self)
        self.classes = ClassCommands(self)
        self.carrying = CarryCommands(self)
        self.proposing = Proposing(self)
        self.bind(take_frames=self._ask_video)
        for name in actions.NEVER_REPEATED:
            self.commands[name].setAutoRepeat(False)
        self.show_nothing()

    def open(self, request: Request) -> None:
        if _is_video(request.path):
            self._take_frames(request.path)
        else:
            self.opening.open(request)

    def wants(self, path: Path) -> bool:
        return _is_video(path)

    def entered(self) -> None:
        self.canvas.setFocus()
        QTimer.singleShot(0, self, self.opening.resume)  # By then, a request to open something has arrived.

    def left(self) -> None:
        if self.shell.messages.level == "warning":  # Advice on labelling would only puzzle elsewhere.
            self.shell.messages.clear()

    def save_work(self) -> None:
        self.saving.save_now()

    @property
    def has_unsaved_labels(self) -> bool:
        return self.desk.is_open and self.desk.editor.has_unsaved

    def wait_for_labels(self) -> None:
        self.saving.wait()

    def may_close(self) -> bool:
        return self.saving.may_leave()

    def shut_down(self) -> None:
        self.saving.patrol.stop()
        self.proposing.stop()
        self.desk.close()
        self.desk.pager.close()

    def require_marks(self, what: str) -> None:
        if not self.desk.editor.carries_marks:
            raise UserError(f"YOLO label files have no place for {what}. Convert the folder to VOC in Dataset first.")

    def start_folder(self) -> None:
        self.desk.close()
        self.enable(True, *self.commands)
        self.images.filter.setCurrentIndex(0)
        self.images.search.clear()
        self.canvas.set_picture(None)
        self.canvas.set_shapes(())
        self.canvas.fit()
        self._pages.setCurrentIndex(1)
        self.canvas.setFocus()
        self.proposing.list_sources()

    def show_nothing(self) -> None:
        self.enable(False, *(name for name in self.commands if name not in actions.ALWAYS_ENABLED))
        self.canvas.set_picture(None)
        self._pages.setCurrentIndex(0)

    def show_proposals(self) -> None:
        """Only the user's own boxes stay selected: the proposals may be others now."""
        if self.desk.sheet:
            self._show_labels(
                index for index in self.canvas.selection if index < len(self.desk.sheet.labels.annotations)
            )

    def show_tool(self) -> None:
        pen = self.canvas.pen
        for name, ignore in (("draw", False), ("draw_ignore", True)):
            button = self._toolbar.widgetForAction(self.commands[name])
            if isinstance(button, QToolButton):
                button.setDown(pen is not None and pen.ignore == ignore)

    def _lay_out(self) -> None:
        middle = QWidget()
        middle.setLayout(column(self.banner, (self.canvas, 1), self.footer, spacing=0))
        splitter = QSplitter(childrenCollapsible=False)
        for place, part in enumerate((self.images, middle, self.inspector)):
            splitter.addWidget(part)
            splitter.setStretchFactor(place, int(part is middle))
        splitter.setSizes([215, 800, 215])
        starts = (self.commands[name] for name in ("open_folder", "take_frames"))
        self._pages = QStackedWidget()
        self._pages.addWidget(EmptyState("vector-square-edit", "Label images", EMPTY_HINT, *starts))
        self._pages.addWidget(splitter)
        self._toolbar = self.toolbar(*actions.TOOLBAR)
        self.setLayout(column(self._toolbar, (self._pages, 1), spacing=0))
        self.setFocusProxy(self.canvas)

    def _leave_image(self) -> None:
        """Until the next picture is on show, the mouse must not edit it through the last."""
        if not self.desk.editable:
            self.canvas.editable = False
            self.canvas.cancel_drag()

    def _show_labels(self, selection: Iterable[int]) -> None:
        desk = self.desk
        assert desk.sheet
        labels = desk.sheet.labels
        shapes = [Shape(item) for item in labels.annotations]
        if desk.editable:
            proposals = self.proposing.proposals.open_on(desk.image, labels, desk.size, desk.editor.classes.names)
            shapes += [Shape(proposal.annotation, proposal.score) for proposal in proposals]
        self.canvas.editable, self.canvas.verified = desk.editable, labels.verified
        self.canvas.set_shapes(shapes, selection)
        self.proposing.show_status(len(shapes) - len(labels.annotations))
        self._check_soon.start()

    def _show_doubts(self) -> None:
        from converters.check import box_problems

        desk = self.desk
        sample = Sample(desk.image, desk.size, desk.sheet.labels.annotations) if desk.editable and desk.sheet else None
        self.inspector.set_doubts([problem.message for problem in box_problems(sample)] if sample else [])

    def _show_state(self) -> None:
        desk = self.desk
        self.enable(bool(desk.editor.history.done), "undo")
        self.enable(bool(desk.editor.history.undone), "redo")
        self.enable(bool(self.opening.place and self.opening.place.save_dir), "save_beside")
        if not desk.page or not desk.sheet:
            return
        self.footer.set_state(desk.sheet.state)
        facts = [desk.tally.name_of(desk.tally.rows.get(desk.page.image, desk.row))]
        if origin := desk.page.origin:
            facts.append(f"{origin.source} at {offset_text(origin.time)}")
        if any(item.model for item in desk.sheet.labels.annotations):
            facts.append("model-labelled")
        if desk.sheet.path.parent != desk.page.image.parent:
            facts.append(f"labels in {desk.sheet.path.parent.name}")
        self.footer.about.setText("  ·  ".join(facts))

    def _show_menu(self, at: QPoint) -> None:
        menu = QMenu(self)
        chosen = [self.canvas.shapes[index] for index in self.canvas.selection]
        names = actions.BOX_MENU if chosen else actions.PICTURE_MENU
        if any(shape.score is not None for shape in chosen):
            menu.addAction(self.commands["accept"])
        menu.addActions([self.commands[name] for name in names])
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(at)

    def _show_row_menu(self, index: int, at: QPoint) -> None:
        if index not in self.canvas.selection:
            self.canvas.select([index])
        self._show_menu(at)

    def _ask_video(self) -> None:
        if video := self.ask_file("Take frames from a video"):
            self._take_frames(video)

    def _take_frames(self, video: Path) -> None:
        from app.label.framing import Framing

        Framing(self, video)


def _is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES and not path.is_dir()
