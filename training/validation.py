"""Scores checkpoints on a fixed set of crops from the validation images, in a time that no dataset can stretch."""

import numpy as np
import torch

from core.detections import Detections
from inference.coco import Precision, Truth, average_precision
from inference.settings import Settings
from inference.suppression import decode
from training.device import fast_arithmetic
from training.mosaic import make_batch
from training.network import Network
from training.sources import NativeScale

PIXELS_PER_BATCH = 500_000
MOST_BATCHES = 16


class Validation:
    def __init__(self, source: NativeScale, side: int) -> None:
        rng = np.random.default_rng(0)
        batches = int(np.clip(len(source.images) // 3, 1, MOST_BATCHES))
        count = max(1, PIXELS_PER_BATCH // side**2)
        self.batches = [make_batch(source, rng, count, side) for _ in range(batches)]
        self.crops = self.batches[0].pixels
        self.truths = [
            Truth(b.boxes[b.crops == crop], b.classes[b.crops == crop], b.ignored[b.ignored_crops == crop])
            for b in self.batches
            for crop in range(count)
        ]

    @torch.no_grad()
    def detect(self, network: Network, device: torch.device) -> list[Detections]:
        found = []
        for batch in self.batches:
            with fast_arithmetic(device):
                predictions = network.predict(torch.from_numpy(batch.pixels).to(device))
            found += [decode(each, Settings(floor=0.01)) for each in predictions.cpu().numpy()]
        return found

    def score(self, found: list[Detections]) -> Precision:
        return average_precision(self.truths, found)
