"""Decodes the image in hand, and its neighbours before they are asked for."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from app.label.editor import Editor
from core.errors import FileError
from core.images import load_image
from core.origin import Origin, read_origin
from core.picture import Pixels

LARGEST_READ_AHEAD = 25_000_000  # pixels; the neighbours of anything larger wait until they are asked for


@dataclass(frozen=True, slots=True, eq=False)
class Page:
    image: Path
    picture: Pixels | None
    origin: Origin | None = None
    fault: FileError | None = None


class Pager:
    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(1, "label-pager")  # A second would take the core that paints.
        self._pages: dict[Path, Future[Page]] = {}

    def page(self, editor: Editor, image: Path) -> Future[Page]:
        if image not in self._pages:
            self._pages[image] = self._pool.submit(_load, editor, image)
        return self._pages[image]

    def keep_only(self, images: Sequence[Path]) -> None:
        for image in self._pages.keys() - set(images):
            self._pages.pop(image).cancel()

    def read_ahead(self, editor: Editor, shown: Page, neighbours: Sequence[Path]) -> None:
        if shown.fault:
            self._pages.pop(shown.image, None)  # It may have been copied in full by the next visit.
        if shown.picture is None or shown.picture.size <= 3 * LARGEST_READ_AHEAD:
            for image in neighbours:
                self.page(editor, image)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
        self._pages.clear()


def _load(editor: Editor, image: Path) -> Page:
    editor.sheet(image)
    try:
        return Page(image, load_image(image), read_origin(image))
    except FileError as error:
        return Page(image, None, fault=error)
