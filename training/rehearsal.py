"""Keeps a tuned model from forgetting the classes that its new labels leave out.

The learner must go on answering as its parent does: on the parent's dreams of those classes, and wherever the parent
sees one in the user's own pictures, where it would otherwise be learnt as background.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from training import dreams
from training.assignment import cells_outside
from training.batch import Batch
from training.device import fast_arithmetic
from training.loss import cross_entropy
from training.network import FIRST_CLASS, OBJECTNESS, Network

DREAM_SHARE = 0.25  # Crops of dreams added to a batch, for each real one.
SEEN = 0.2  # The score from which the parent's sighting in a real picture is kept.


@dataclass
class Rehearsal:
    parent: Network
    labelled_classes: int  # The classes after these are rehearsed.
    dreams: Tensor

    def with_dreams(self, pixels: Tensor, step: int) -> Tensor:
        """The batch, followed by dreams side by side, varied so that they cannot be learnt by heart."""
        rng = np.random.default_rng(step)
        count, side = max(1, round(DREAM_SHARE * len(pixels))), pixels.shape[1]
        window = int(side / rng.uniform(0.7, 1.3))
        across = window // dreams.SIDE + 2
        chosen = self.dreams[rng.integers(len(self.dreams), size=count * across**2).tolist()]
        grids = chosen.reshape(count, across, across, *chosen.shape[1:])
        sheets = grids.permute(0, 3, 1, 4, 2, 5).flatten(4).flatten(2, 3)
        x, y = rng.integers(dreams.SIDE, size=2)
        crops = functional.interpolate(sheets[..., y : y + window, x : x + window].float(), side, mode="bilinear")
        crops = crops.flip(3) if rng.random() < 0.5 else crops
        crops *= crops.new_tensor(rng.uniform(0.8, 1.2, (count, 3, 1, 1)))
        return torch.cat([pixels, crops.clamp(0, 255).permute(0, 2, 3, 1).to(torch.uint8)])

    def loss(self, pixels: Tensor, heads: list[Tensor], batch: Batch) -> tuple[Tensor, list[Tensor]]:
        """How far the heads have strayed, and the real crops' predictions that this loss answers for."""
        with torch.no_grad(), fast_arithmetic(pixels.device):
            answers = self.parent(pixels)
        real, terms, spared = len(batch.pixels), [], []
        for head, answer, stride in zip(heads, answers, self.parent.strides, strict=True):
            presence = answer[..., OBJECTNESS].float().sigmoid()
            kept = answer[..., FIRST_CLASS + self.labelled_classes :].amax(-1).float().sigmoid()
            unlabelled = cells_outside(batch.boxes, batch.crops, batch, stride)
            rehearsed = presence * kept > SEEN
            rehearsed[:real] &= torch.as_tensor(unlabelled, device=head.device)[..., None]
            rehearsed[real:] = True
            spared.append(rehearsed[:real])

            ours, theirs, presence = head[rehearsed].float(), answer[rehearsed].float(), presence[rehearsed]
            strayed = cross_entropy(ours[:, OBJECTNESS], presence)
            strayed += cross_entropy(ours[:, FIRST_CLASS:], theirs[:, FIRST_CLASS:].sigmoid(), presence[:, None])
            strayed += ((ours - theirs)[:, :OBJECTNESS].square().sum(1) * presence).sum()
            terms.append(torch.stack([strayed, presence.sum()]))
        total, objects = torch.stack(terms).sum(0)
        return total / (objects + 1), spared
