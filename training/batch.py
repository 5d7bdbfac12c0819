"""Crops and their labels, as the loss takes them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.boxes import Boxes
from core.picture import Pixels


@dataclass(frozen=True)
class Batch:
    pixels: Pixels  # (crop, height, width, 3)
    boxes: Boxes
    classes: NDArray[np.int64]
    crops: NDArray[np.int64]  # The crop that each box is in.
    ignored: Boxes  # Regions where finding something is neither right nor wrong.
    ignored_crops: NDArray[np.int64]
