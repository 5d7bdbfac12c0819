"""Keeps the chosen model a few images ahead of the user."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from app.label import proposers
from app.label.proposers import Proposals, Proposer, Source
from core.annotations import Proposal, State
from core.errors import FileError
from core.images import load_image

if TYPE_CHECKING:
    from app.label.workspace import LabelWorkspace

IMAGES_AHEAD = 8
OFF = "No model"


class Proposing:
    def __init__(self, workspace: "LabelWorkspace") -> None:
        self.proposals = Proposals()
        self._workspace, self._desk, self._panel = workspace, workspace.desk, workspace.inspector
        self._sources: list[Source] = []
        self._proposer: Proposer | None = None
        self._worker = workspace.worker()
        self._panel.confidence.valueChanged.connect(self._set_confidence)
        self._panel.confidence.setValue(workspace.preferences.get("label.confidence", 30))
        self._panel.source.addItem(OFF)
        self._panel.source.activated.connect(self.use)
        self._desk.page_shown.connect(self.advance)
        workspace.shell.models_changed.connect(self.list_sources)
        workspace.bind(propose=self._switch)

    def list_sources(self) -> None:
        box = self._panel.source
        chosen, self._sources = box.currentText(), proposers.sources()
        box.clear()
        box.addItems([OFF, *(source.name for source in self._sources)])
        box.setCurrentIndex(max(box.findText(chosen), 0))
        if self._proposer and not box.currentIndex():
            self.use(0)

    def use(self, choice: int) -> None:
        """`choice` is a place in the drop-down list, where the first is none."""
        self.stop()
        self.proposals.found.clear()
        if choice:
            self._proposer = self._sources[choice - 1].start()
            self._workspace.preferences.set("label.proposer", self._sources[choice - 1].name)
        self._panel.source.setCurrentIndex(choice)
        self._workspace.commands["propose"].setChecked(bool(choice))
        self.advance()
        self._workspace.show_proposals()

    def stop(self) -> None:
        self._worker.cancel()
        if self._proposer:
            self._proposer.close()
        self._proposer = None

    def advance(self) -> None:
        desk = self._desk
        if not self._proposer or self._worker.busy or not desk.is_open or not self._workspace.isVisible():
            return
        for row in (desk.row, *desk.ahead(1, IMAGES_AHEAD)):
            image = desk.tally.images[row]
            if image not in self.proposals.found and desk.tally.states[row] is not State.VERIFIED:
                work = partial(_propose, self._proposer, image)
                self._worker.run(work, partial(self._arrived, image), self._failed)
                return

    def show_status(self, count: int) -> None:
        desk = self._desk
        verified = desk.tally.states[desk.row] is State.VERIFIED
        looking = self._proposer and desk.image not in self.proposals.found and not verified
        self._panel.proposal_status.setText("looking…" if looking else f"{count:,}" if count or self._proposer else "")
        self._panel.proposal_controls.setVisible(bool(self._proposer or count))
        self._workspace.enable(bool(count), "accept", "accept_all", "reject_all")
        self.advance()

    def _switch(self, on: bool) -> None:
        if on != bool(self._proposer):
            names = [source.name for source in self._sources]
            last = self._workspace.preferences.get("label.proposer", "")
            self.use(0 if not on or not names else 1 + (names.index(last) if last in names else 0))

    def _set_confidence(self, percent: int) -> None:
        self.proposals.confidence = percent / 100
        self._workspace.preferences.set("label.confidence", percent)
        self._workspace.show_proposals()

    def _arrived(self, image: Path, proposals: list[Proposal]) -> None:
        self.proposals.found[image] = proposals
        if self._desk.page and self._desk.page.image == image:
            self._workspace.show_proposals()
        self.advance()

    def _failed(self, message: str) -> None:
        self.use(0)
        self._workspace.shell.messages.fail(f"Proposals have stopped. {message}")


def _propose(proposer: Proposer, image: Path, _job: object) -> list[Proposal]:
    try:
        rgb = load_image(image)
    except FileError:
        return []  # The fault is shown when the user gets there.
    return proposer.propose(image, rgb)
