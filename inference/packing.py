"""Fits rectangles into as few pixels as it can, since the network's cost follows its input's area."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from core.boxes import Size
from inference.card import SIZE_STEP

COLUMN = 4  # Pieces start at multiples of this many pixels from the left.


@dataclass
class Sheet:
    """One canvas. Each piece drops to the lowest place on the skyline of those before it."""

    width: int
    corners: dict[int, tuple[int, int]] = field(default_factory=dict)  # Index of a piece -> its top left.
    _skyline: list[int] = field(init=False)

    def __post_init__(self) -> None:
        self._skyline = [0] * math.ceil(self.width / COLUMN)

    @property
    def height(self) -> int:
        return max(self._skyline)

    def place(self, index: int, size: Size, tallest: int) -> bool:
        skyline, columns = self._skyline, math.ceil(size[0] / COLUMN)
        steps = (x for x in range((self.width - size[0]) // COLUMN + 1) if x == 0 or skyline[x] != skyline[x - 1])
        top, left = min(((max(skyline[x : x + columns]), x) for x in steps), default=(tallest, 0))
        if top + size[1] > tallest:
            return False
        skyline[left : left + columns] = [top + size[1]] * columns
        self.corners[index] = (left * COLUMN, top)
        return True


def pack(sizes: Sequence[Size], side: int) -> list[Sheet]:
    """Sheets no larger than `side` square, which every piece must fit."""
    waiting = sorted(range(len(sizes)), key=lambda index: -sizes[index][1])
    sheets = []
    while waiting:
        square = math.sqrt(sum(sizes[index][0] * sizes[index][1] for index in waiting))
        narrowest = math.ceil(max(sizes[waiting[0]][0], square - SIZE_STEP) / SIZE_STEP) * SIZE_STEP
        widths = {min(side, narrowest + extra * SIZE_STEP) for extra in range(3)}
        # The tallest piece alone is a choice too: a tile gains nothing from a wider sheet that stays empty.
        widths.add(min(side, math.ceil(sizes[waiting[0]][0] / SIZE_STEP) * SIZE_STEP))
        sheet = max((_filled(width, waiting, sizes, side) for width in sorted(widths)), key=lambda s: _use(s, sizes))
        sheets.append(sheet)
        waiting = [index for index in waiting if index not in sheet.corners]
    return sheets


def _filled(width: int, waiting: list[int], sizes: Sequence[Size], side: int) -> Sheet:
    sheet = Sheet(width)
    for index in waiting:
        sheet.place(index, sizes[index], side)
    return sheet


def _use(sheet: Sheet, sizes: Sequence[Size]) -> float:
    """Pixels of pieces for each pixel paid, counting a pass's fixed cost as so many pixels more."""
    paid = sheet.width * math.ceil(sheet.height / SIZE_STEP) * SIZE_STEP + 128 * 128
    return sum(sizes[index][0] * sizes[index][1] for index in sheet.corners) / paid
