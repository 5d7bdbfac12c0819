"""Labelling frames from their neighbours: by tracking into the next, or by interpolating across a gap."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from app.label.boxes import boxes_text
from app.label.editor import Editor
from app.label.proposers import ALREADY_BOXED
from core.annotations import Labels, State
from core.annotations_carry import not_yet_boxed, paired, tracked
from core.errors import UserError
from core.origin import read_origin
from core.progress import Progress, counted

if TYPE_CHECKING:
    from app.label.workspace import LabelWorkspace

NO_GAP = "To interpolate, label two frames that have only images still to do between them."
LAST_NUMBER = re.compile(r"(.*?)(\d+)\D*")


@dataclass(frozen=True, slots=True)
class Filled:
    labels: dict[Path, Labels]
    unpaired: int


class CarryCommands:
    def __init__(self, workspace: "LabelWorkspace") -> None:
        self._workspace, self._desk = workspace, workspace.desk
        self._worker = workspace.worker("Interpolating")
        workspace.bind(track=self._track, interpolate=self._interpolate)

    def _track(self) -> None:
        """The selected boxes, or all of them."""
        desk, which = self._desk, self._workspace.boxes.selected()
        annotations = [item for index, item in enumerate(desk.labels().annotations) if index in which or not which]
        if not annotations:
            raise UserError("There are no boxes here to track.")
        here, there = desk.page, desk.pager.page(desk.editor, desk.beside(1)).result()
        assert here and here.picture is not None
        if there.picture is None:
            raise UserError(str(there.fault))
        if here.origin and there.origin and here.origin.clip != there.origin.clip:
            raise UserError("The next image is from another video.")
        carried = tracked(annotations, here.picture, there.picture)
        desk.go(desk.tally.rows[there.image])
        new = not_yet_boxed(carried, desk.labels().annotations, ALREADY_BOXED)
        self._workspace.boxes.add(f"Track {boxes_text(len(new))}", new, select=bool(which))
        self._workspace.shell.messages.say(f"Tracked {boxes_text(len(new))} from {here.image.name}.")

    def _interpolate(self) -> None:
        editor, images = self._desk.editor, self._gap()
        self._worker.run(
            lambda job: interpolated(editor, images, job.report), partial(self._workspace.attempt, self._fill, editor)
        )

    def _gap(self) -> list[Path]:
        """The run of images to do that the user is in or beside, with the labelled one at each end."""
        tally, row = self._desk.tally, self._desk.row
        before, after = (tally.nearest(row, step, lambda state: state is not State.TO_DO) for step in (-1, 1))
        for first, last in [(before, after)] if tally.states[row] is State.TO_DO else [(before, row), (row, after)]:
            if first is not None and last is not None and tally.nearest(first, 1) != last:
                return [tally.images[each] for each in range(first, last + 1) if tally.states[each]]
        raise UserError(NO_GAP)

    def _fill(self, editor: Editor, filled: Filled) -> None:
        if not self._desk.is_open or editor is not self._desk.editor:
            return
        still_to_do = {image: new for image, new in filled.labels.items() if editor.sheet(image).state is State.TO_DO}
        self._desk.change_all("Interpolate", still_to_do)
        news, messages = f"Interpolated {len(still_to_do):,} of the images between.", self._workspace.shell.messages
        if filled.unpaired:
            messages.warn(f"{news} {boxes_text(filled.unpaired)} had no match at the other end: draw those by hand.")
        else:
            messages.say(news)


def interpolated(editor: Editor, images: Sequence[Path], progress: Progress) -> Filled:
    """Labels for every image between the first and the last."""
    sheets = []
    for image in counted(images, len(images), progress):
        sheets.append(sheet := editor.reread(image))
        if sheet.fault:
            raise sheet.fault
    frames = _frame_numbers(images)
    if len({sheet.document.size for sheet in sheets if sheet.document}) > 1:
        raise UserError(f"The images from {images[0].name} to {images[-1].name} are not all of one size.")
    span = frames[-1] - frames[0]
    pairing = paired(sheets[0].labels.annotations, sheets[-1].labels.annotations, span)
    if not pairing.pairs:
        raise UserError(f"{images[0].name} and {images[-1].name} have no object in common.")
    between = zip(images[1:-1], frames[1:-1], strict=True)
    labels = {image: Labels().adding(pairing.at((frame - frames[0]) / span)) for image, frame in between}
    return Filled(labels, pairing.unpaired)


def _frame_numbers(images: Sequence[Path]) -> list[int]:
    """As recorded in the frames, or else as in their names, or else evenly spaced."""
    origins = [origin for image in images if (origin := read_origin(image))]
    if len({origin.clip for origin in origins}) > 1 or len({image.parent for image in images}) > 1:
        raise UserError(f"{images[0].name} and {images[-1].name} are not from one video.")
    names = [name for image in images if (name := LAST_NUMBER.fullmatch(image.stem))]
    numbered = [int(name[2]) for name in names] if len({name[1] for name in names}) == 1 else []
    for numbers in ([origin.frame for origin in origins], numbered):
        if len(numbers) == len(images) and all(earlier < later for earlier, later in pairwise(numbers)):
            return numbers
    return list(range(len(images)))
