"""Previews the current problem or crop, and opens its image in Label."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from core.boxes import Box
from core.images import load_image
from widgets.dataset.preview import Preview

if TYPE_CHECKING:
    from app.dataset.workspace import DatasetWorkspace

Spot = tuple[Path, Box | None]  # An image, and perhaps a box on it.


class Looking(QObject):
    def __init__(self, workspace: "DatasetWorkspace") -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.problem_preview = Preview(workspace.commands["open_image"])
        self.crop_preview = Preview(workspace.commands["open_image"])
        self._loaders = {preview: workspace.worker() for preview in (self.problem_preview, self.crop_preview)}
        self._shown: dict[Preview, object] = {}
        workspace.problems.chosen.connect(self._show_problem)
        workspace.gallery.wall.chosen.connect(self._show_crop)
        for signal in (workspace.problems.opened, workspace.gallery.wall.doubleClicked):
            signal.connect(lambda *_: workspace.commands["open_image"].trigger())
        self._show_crop()

    @property
    def current(self) -> Spot | None:
        problem, crop = self._workspace.problems.current, self._workspace.gallery.wall.current
        if self._workspace.problems.isVisible() and problem and problem.image:
            return problem.image, problem.box
        return (crop[0], crop[1].box) if self._workspace.gallery.wall.isVisible() and crop else None

    def open_current(self) -> None:
        if spot := self.current:
            self._workspace.open_in_label(replace(self._workspace.label_request(), image=spot[0], box=spot[1]))

    def _show_problem(self) -> None:
        problem = self._workspace.problems.current
        self.problem_preview.describe((problem.image or problem.path).name if problem else "", str(problem or ""))
        self._load(self.problem_preview, (problem.image, problem.box) if problem and problem.image else None)

    def _show_crop(self) -> None:
        crop = self._workspace.gallery.wall.current
        if crop:
            origin = f", model-labelled by {crop[1].model}" if crop[1].model else ""
            self.crop_preview.describe(crop[0].name, f"{crop[1].label}{origin}")
        else:
            self.crop_preview.describe("", "Click a crop to see it in its image.")
        self._load(self.crop_preview, (crop[0], crop[1].box) if crop else None)

    def _load(self, preview: Preview, spot: Spot | None) -> None:
        contents = self._workspace.contents
        sample = contents.samples.get(spot[0]) if contents and spot else None
        if self._shown.get(preview) == (spot, sample):
            return
        self._shown[preview] = spot, sample
        if spot is None:
            self._loaders[preview].cancel()
            preview.show_picture(None)
            return
        image, box = spot
        self._loaders[preview].run(
            lambda _: load_image(image),
            lambda rgb: preview.show_picture(rgb, sample.annotations if sample else (), box),
            lambda _: preview.show_picture(None),  # The problem beside it says why.
        )
