"""Cuts the pictures for a wall of crops out of their images."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QImage

from app.workers import Worker
from core.boxes import Box
from core.errors import FileError
from core.images import image_size, load_image
from widgets.viewport import to_image
from widgets.wall import SIDE, Crop, Wall, window_around


def keep_supplied(wall: Wall, worker: Worker) -> None:
    """From now on, `worker` makes whatever pictures the wall asks for."""

    def cut(crops: list[Crop]) -> None:
        side = round(SIDE * wall.devicePixelRatioF())
        worker.stream(lambda _: _pictures(crops, side), wall.add_pictures)

    wall.wanted.connect(cut)


def _pictures(crops: list[Crop], side: int) -> Iterator[dict[tuple[Path, Box], QImage]]:
    for path, boxes in _by_image(crops).items():
        windows = [window_around(box) for box in boxes]
        try:
            width, height = image_size(path)
            needed = min(side / min(window.width() for window in windows), 1)
            image = to_image(load_image(path, at_least=(max(round(width * needed), 1), max(round(height * needed), 1))))
        except FileError:
            yield {(path, box): QImage() for box in boxes}
        else:
            scale = image.width() / width
            yield {
                (path, box): _cut_out(image, window, scale, side) for box, window in zip(boxes, windows, strict=True)
            }


def _by_image(crops: list[Crop]) -> dict[Path, list[Box]]:
    boxes = defaultdict(list)
    for image, annotation in crops:
        boxes[image].append(annotation.box)
    return boxes


def _cut_out(image: QImage, window: QRect, scale: float, side: int) -> QImage:
    """Tiny objects keep their square pixels. A box far larger than its image gets no picture of that size."""
    if window.width() * scale > 4 * max(image.width(), image.height(), side):
        return image.scaled(side, side)
    part = image.copy(QRect(window.topLeft() * scale, window.size() * scale))
    crisp = part.width() * 3 <= side
    mode = Qt.TransformationMode.FastTransformation if crisp else Qt.TransformationMode.SmoothTransformation
    return part.scaled(side, side, mode=mode)
