"""A decoded picture, converted only as far as it is looked at."""

from dataclasses import dataclass
from functools import cache

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange
from numpy.typing import NDArray

from core.boxes import Size
from core.picture import Pixels, resized

BT601 = (0.299, 0.114)  # weights of red and blue in luma
LUMA_WEIGHTS = {1: (0.2126, 0.0722), 9: (0.2627, 0.0593)}  # BT.709 and BT.2020, by FFmpeg's number
TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}
PLANAR = {"yuv420p", "yuvj420p"}


@dataclass(frozen=True, slots=True)
class Geometry:
    """How stored pixels are displayed."""

    pixel_aspect: float = 1.0
    turns: int = 0  # quarters, anticlockwise

    def stretched(self, size: Size) -> Size:
        return max(1, round(size[0] * self.pixel_aspect)), size[1]

    def displayed(self, size: Size) -> Size:
        width, height = self.stretched(size)
        return (height, width) if self.turns % 2 else (width, height)

    def apply(self, pixels: Pixels) -> Pixels:
        pixels = resized(pixels, self.stretched((pixels.shape[1], pixels.shape[0])))
        return np.asarray(cv2.rotate(pixels, TURNS[self.turns]), np.uint8) if self.turns else pixels


class Frame:
    """A core.picture.Picture. Its arrays are shared and may be views of the decoder's memory: copy before drawing."""

    def __init__(self, picture: av.VideoFrame, geometry: Geometry, index: int, time: float, damaged: bool) -> None:
        self.index, self.time, self.damaged = index, time, damaged
        self._picture, self._geometry = picture, geometry
        stored = (picture.width, picture.height)
        self.size = geometry.displayed(stored)
        self._planar = picture.format.name in PLANAR and not (stored[0] | stored[1]) & 1
        self._as_stored = self.size == stored and not geometry.turns
        # Not cached_property: before Python 3.12 it takes one lock for all frames in all threads.
        self._rgb: Pixels | None = None
        self._grey: Pixels | None = None

    @property
    def packet(self) -> int:
        """The number of the packet that it was decoded from."""
        return self._picture.pts or 0

    @property
    def rgb(self) -> Pixels:
        if self._rgb is None:
            if self._planar:
                stored = self._convert(0, 0, self._picture.width, self._picture.height)
            else:
                stored = self._progressive(np.asarray(self._picture.to_ndarray(format="rgb24"), np.uint8))
            self._rgb = np.ascontiguousarray(self._geometry.apply(stored))
        return self._rgb

    @property
    def grey(self) -> Pixels:
        """The luma plane as it is, so black is usually 16 and white 235."""
        if self._grey is None:
            if self._planar:
                self._grey = self._geometry.apply(self._progressive(self._plane(0)))
            else:
                self._grey = np.asarray(cv2.cvtColor(self.rgb, cv2.COLOR_RGB2GRAY), np.uint8)
        return self._grey

    def crop(self, x1: int, y1: int, x2: int, y2: int) -> Pixels:
        direct = self._planar and self._as_stored and not self._picture.interlaced_frame
        if self._rgb is not None or not direct or x2 <= x1 or y2 <= y1:
            return self.rgb[y1:y2, x1:x2]
        left, top = x1 & ~1, y1 & ~1  # Colour is stored for each two by two pixels.
        return self._convert(left, top, x2 + 1 & ~1, y2 + 1 & ~1)[y1 - top : y2 - top, x1 - left : x2 - left]

    def _plane(self, number: int) -> Pixels:
        plane = self._picture.planes[number]
        pixels: Pixels = np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1)[:, : plane.width]
        pixels.flags.writeable = False  # The decoder predicts later frames from it.
        return pixels

    def _progressive(self, pixels: Pixels) -> Pixels:
        """Keep one field and fill in the other. It needs no neighbouring frame, so a seek gives the same picture."""
        if not self._picture.interlaced_frame or len(pixels) < 3:
            return pixels
        whole = pixels.copy()
        whole[1:-1:2] = cv2.addWeighted(pixels[:-2:2], 0.5, pixels[2::2], 0.5, 0)
        if len(whole) % 2 == 0:
            whole[-1] = whole[-2]
        return whole

    def _convert(self, x1: int, y1: int, x2: int, y2: int) -> Pixels:
        picture = self._picture
        luma = self._progressive(self._plane(0))[y1:y2, x1:x2]
        u, v = (self._progressive(self._plane(number))[y1 // 2 : y2 // 2, x1 // 2 : x2 // 2] for number in (1, 2))
        weights = LUMA_WEIGHTS.get(picture.colorspace, BT601)
        full_range = picture.color_range == ColorRange.JPEG or picture.format.name == "yuvj420p"
        if weights == BT601 and not full_range:
            return np.asarray(cv2.cvtColorTwoPlane(luma, cv2.merge([u, v]), cv2.COLOR_YUV2RGB_NV12), np.uint8)
        colour = [cv2.resize(plane, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST) for plane in (u, v)]
        return np.asarray(cv2.transform(cv2.merge([luma, *colour]), _rgb_matrix(weights, full_range)), np.uint8)


@cache
def _rgb_matrix(weights: tuple[float, float], full_range: bool) -> NDArray[np.float32]:
    red, blue = weights
    green = 1 - red - blue
    from_u, from_v = 2 * (1 - blue), 2 * (1 - red)
    matrix = np.array([[1, 0, from_v], [1, -from_u * blue / green, -from_v * red / green], [1, from_u, 0]])
    if not full_range:
        matrix *= [255 / 219, 255 / 224, 255 / 224]
    return np.column_stack([matrix, -matrix @ [0 if full_range else 16, 128, 128]]).astype(np.float32)
