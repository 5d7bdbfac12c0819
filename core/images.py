"""The one image loader. The canvas, export and training all see the same upright, 8-bit RGB pixels."""

from __future__ import annotations

import io
import os
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageFile, UnidentifiedImageError

from core.atomic import write_bytes
from core.boxes import Size
from core.errors import FileError, require_file

if TYPE_CHECKING:
    from core.picture import Pixels

IMAGE_SUFFIXES = frozenset({".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm"})
MAX_PIXELS = 400_000_000
UPRIGHT = 1  # The EXIF orientation of pixels stored as they are displayed.

Image.MAX_IMAGE_PIXELS = None  # `_opened` applies our own limit, with a message that names the file.
_FORMATS = ("JPEG", "PNG", "BMP", "WEBP", "TIFF", "PPM", "GIF")
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_HEAD_BYTES = 8192
_JPEG_END, _PNG_END = b"\xff\xd9", b"IEND\xaeB`\x82"
_JPEG_SEGMENT = struct.Struct(">BBHBHH")


class Header(NamedTuple):
    """What is known of an image without decoding it."""

    size: Size  # as displayed
    orientation: int = UPRIGHT

    @property
    def stored_size(self) -> Size:
        return self.size[::-1] if self.orientation >= 5 else self.size


def read_header(path: Path) -> Header:
    with _opened(path) as image:
        orientation = _orientation(image)
        return Header(image.size[::-1] if orientation >= 5 else image.size, orientation)


def inspect_image(path: Path) -> Header:
    """The header of an image that is not cut short. A missing end marker is only a hint: decoding is the judge."""
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (quicker, and this runs for every image)
            head = file.read(_HEAD_BYTES)
            length = file.seek(-len(_PNG_END), os.SEEK_END) + len(_PNG_END)
            tail = file.read(len(_PNG_END))
    except OSError:
        head, tail, length = b"", b"", 0
    stated = head[2:6] if head.startswith(b"BM") else b""
    if not (tail.endswith((_JPEG_END, _PNG_END)) or int.from_bytes(stated, "little") == length > 0):
        load_image(path, at_least=(1, 1))
    return _plain_jpeg_header(head) or read_header(path)


def _plain_jpeg_header(head: bytes) -> Header | None:
    """Far quicker than Pillow for what most datasets hold: an 8-bit JPEG with no EXIF block."""
    at, size = 2, None
    while head.startswith(b"\xff\xd8") and at + 9 <= len(head):
        lead, marker, length, depth, height, width = _JPEG_SEGMENT.unpack_from(head, at)
        if lead != 0xFF or marker in (0xE1, 0xFF):
            return None
        if marker in (0xC0, 0xC1, 0xC2) and depth == 8 and 0 < width * height <= MAX_PIXELS:
            size = width, height
        if marker == 0xDA:
            return Header(size) if size else None
        at += 2 + length
    return None


def image_size(path: Path) -> Size:
    """Width and height as displayed, from the header alone."""
    return read_header(path).size


def load_image(path: Path, at_least: Size | None = None) -> Pixels:
    """Upright RGB. With `at_least`, a JPEG may come at a half, quarter or eighth of its size, which is much quicker."""
    with _opened(path) as image:
        orientation = _orientation(image)
        if image.format == "PNG":
            _require_checksums(path)
        if at_least:
            image.draft(None, at_least[::-1] if orientation >= 5 else at_least)
        rgb = _as_rgb(image, path)
        return np.array(rgb.transpose(_TURNS[orientation]) if orientation in _TURNS else rgb)


def save_image(path: Path, rgb: Pixels, comment: bytes = b"") -> None:
    """Atomic. The suffix gives the format; JPEG keeps full colour resolution, for the sake of tiny objects."""
    kind = Image.registered_extensions().get(path.suffix.lower())
    if kind not in _FORMATS:
        raise FileError(path, "the name must end in .jpg, .png or another image suffix")
    encoded = io.BytesIO()  # Writing to a file, Pillow does not notice when a full disk cuts it short.
    options = {"quality": 95, "subsampling": 0, "comment": comment} if kind == "JPEG" else {}
    Image.fromarray(rgb).save(encoded, kind, **options)
    write_bytes(path, encoded.getvalue())


def is_image_name(name: str) -> bool:
    return name[name.rfind(".") :].lower() in IMAGE_SUFFIXES


@contextmanager
def _opened(path: Path) -> Iterator[ImageFile.ImageFile]:
    try:
        with Image.open(path, formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                limit = f"{MAX_PIXELS // 10**6} megapixels"
                raise FileError(path, f"the image is {image.width}×{image.height}, above the limit of {limit}")
            yield image
    except (OSError, SyntaxError, ValueError, EOFError, struct.error) as error:
        require_file(path)
        if isinstance(error, UnidentifiedImageError):
            raise FileError(path, "not an image, or its header is truncated or damaged") from error
        if isinstance(error, OSError) and error.strerror:
            raise FileError(path, f"cannot be read ({error.strerror})") from error
        fault = "truncated: part of the picture is missing" if "truncated" in str(error).lower() else "damaged"
        raise FileError(path, f"the image is {fault}") from error


def _require_checksums(path: Path) -> None:
    """A PNG with a hole in it can decode, to nonsense. One that only lacks its last chunk is left to the decoder."""
    with Image.open(path) as image, suppress(OSError):
        image.verify()


def _orientation(image: Image.Image) -> int:
    # Pillow turns TIFF files itself, and would decode a whole PNG to look for a late EXIF block.
    if "exif" not in image.info or image.format == "TIFF":
        return UPRIGHT
    try:
        orientation = image.getexif().get(ExifTags.Base.Orientation)
    except (SyntaxError, IndexError, struct.error):  # Broken camera notes do not spoil the picture.
        return UPRIGHT
    return int(orientation) if orientation in _TURNS else UPRIGHT


def _as_rgb(opened: ImageFile.ImageFile, path: Path) -> Image.Image:
    image: Image.Image = opened
    if opened.mode.startswith(("I", "F")):
        image = Image.fromarray(_stretched(np.asarray(opened)))
    elif opened.mode.startswith("RGB") and any(re.search(";16[BLN]", str(tile.args)) for tile in opened.tile):
        image = _deep_colour(opened, path)
    elif opened.mode == "P":
        image = opened.convert("RGBA")
    image.load()
    return image if image.mode == "RGB" else image.convert("RGB")


def _deep_colour(image: Image.Image, path: Path) -> Image.Image:
    """Pillow keeps only the high byte of 16-bit colour, which is nearly black for a 12-bit sensor."""
    import cv2

    image.load()  # It does name the fault in a damaged file.
    turn = 0 if image.format == "TIFF" else cv2.IMREAD_IGNORE_ORIENTATION
    deep = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR_RGB | cv2.IMREAD_ANYDEPTH | turn)
    return image if deep is None else Image.fromarray(_stretched(deep))


def _stretched(deep: NDArray[np.generic]) -> Pixels:
    values = np.nan_to_num(deep.astype(np.float32), posinf=0, neginf=0)
    darkest, brightest = float(values.min()), float(values.max())
    values -= darkest
    values *= 255 / ((brightest - darkest) or 1)
    return values.round().astype(np.uint8)
