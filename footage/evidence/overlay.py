"""Drawing an event on its footage: the box, a zoom inset that follows it, and a caption under the picture."""

import cv2
import numpy as np

from core.boxes import Box, centres
from core.insets import Follower, magnified, moved_inside
from core.overlay import Colour, class_colour
from core.picture import Pixels, Still, resized
from footage.events import Event

WIDTHS = (800, 1920)  # Narrower footage is enlarged, and wider footage reduced.
INSET_SHARE = 0.36  # of the picture's shorter side
ZOOM_SIDE = 512
BAR, INK = (18, 20, 24), (240, 242, 246)


class Overlay:
    def __init__(self, part: Event, number: int) -> None:
        self._part, self._name = part, f"{part.label} {number}"
        self._colour, self._follower, self._font = class_colour(part.label), Follower(), cv2.FontFace("sans")
        width, height = part.trail.size
        scale = min(max(width, height, WIDTHS[0]), WIDTHS[1]) / max(width, height)
        self._size = width, height = 2 * max(1, round(width * scale / 2)), 2 * max(1, round(height * scale / 2))
        self._text = max(13, width // 64)
        self._side = side = round(INSET_SHARE * min(width, height))
        margin = min(self._text, min(width, height) - side)
        across, down = centres(part.trail.boxes).mean(0) / part.trail.size
        self._corner = (
            margin if across > 0.5 else width - side - margin,
            margin if down > 0.5 else height - side - margin,
        )

    def draw(self, rgb: Pixels, time: float) -> Pixels:
        picture, (width, height) = Still(rgb), self._size
        canvas = np.empty((height + 2 * self._text, width, 3), np.uint8)
        canvas[:height], canvas[height:] = resized(rgb, self._size), BAR
        box = self._box(picture, time)
        if self._part.start - 1e-6 <= time <= self._part.end + 1e-6 and not self._part.trail.is_hidden(time):
            x1, y1, x2, y2 = (
                (np.array(box) * (self._size * 2) / (picture.size * 2) + [-3, -3, 3, 3]).astype(int).tolist()
            )
            cv2.rectangle(canvas, (x1, y1), (x2, y2), self._colour, 2)
            self._tag(canvas, self._name, (x1 - 1, y1 - 2), self._colour)
        window, side = moved_inside(self._follower.step(box, time), picture.size), self._side
        left, top = self._corner
        canvas[top : top + side, left : left + side] = magnified(picture, window, (side, side))
        cv2.rectangle(canvas, (left, top), (left + side, top + side), self._colour, 2)
        self._tag(canvas, f"×{side / (window[2] - window[0]):.1f}", (left, top + side), self._colour)
        recording = self._part.recording
        when = f"{recording.local(time):%Y-%m-%d %H:%M:%S %z}{' (time guessed)' * recording.guessed}"
        caption = f"{when}    {recording.camera.name}"
        cv2.putText(canvas, caption, (self._text // 2, height + round(1.4 * self._text)), INK, self._font, self._text)
        return canvas

    def zoom(self, rgb: Pixels, time: float) -> Pixels:
        """With nothing drawn on it."""
        picture = Still(rgb)
        window = moved_inside(Follower().step(self._box(picture, time), time), picture.size)
        return magnified(picture, window, (ZOOM_SIDE, ZOOM_SIDE))

    def _box(self, picture: Still, time: float) -> Box:
        x1, y1, x2, y2 = self._part.trail.fitted(picture.size).boxes_at([time])[0].tolist()
        return x1, y1, x2, y2

    def _tag(self, canvas: Pixels, text: str, bottom_left: tuple[int, int], colour: Colour) -> None:
        size = round(0.75 * self._text) + 2
        width = cv2.getTextSize(self._size, text, (0, size), self._font, size)[2] + 8
        left, bottom = max(0, min(bottom_left[0], self._size[0] - width)), max(bottom_left[1], size + 6)
        cv2.rectangle(canvas, (left, bottom - size - 6), (left + width, bottom), colour, cv2.FILLED)
        cv2.putText(canvas, text, (left + 4, bottom - 5), BAR, self._font, size)
