"""One loss for every architecture: CIoU and NWD for boxes, cross-entropy for objectness and classes."""

import math
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from training.assignment import assign
from training.batch import Batch
from training.network import FIRST_CLASS, OBJECTNESS, Network

BOX_GAIN = 3.0
LEAST_TOLERANCE, TOLERANCE_SHARE = 12.8, 0.35  # In pixels, and of an object's size.
cross_entropy = partial(functional.binary_cross_entropy_with_logits, reduction="sum")


def complete_iou(first: Tensor, second: Tensor) -> tuple[Tensor, Tensor]:
    """CIoU and IoU of paired boxes, given as centre and size."""
    lows = torch.stack([box[:, :2] - box[:, 2:] / 2 for box in (first, second)])
    highs = torch.stack([box[:, :2] + box[:, 2:] / 2 for box in (first, second)])
    shared = (highs.amin(0) - lows.amax(0)).clamp(min=0).prod(1)
    overlap = shared / (first[:, 2] * first[:, 3] + second[:, 2] * second[:, 3] - shared + 1e-7)
    distance = (first[:, :2] - second[:, :2]).square().sum(1) / ((highs.amax(0) - lows.amin(0)).square().sum(1) + 1e-7)
    slants = [torch.atan(box[:, 2] / (box[:, 3] + 1e-4)) for box in (first, second)]
    shape = 4 / math.pi**2 * (slants[0] - slants[1]).square()
    return overlap - distance - shape * (shape / (1 - overlap + shape + 1e-7)).detach(), overlap


def nearness(found: Tensor, truths: Tensor) -> Tensor:
    """NWD of paired boxes. A pixel's error ruins a tiny box's IoU, but costs this little."""
    errors = (found - truths) * found.new_tensor([1, 1, 0.5, 0.5])
    tolerance = (TOLERANCE_SHARE * truths[:, 2:].prod(1).sqrt()).clamp(min=LEAST_TOLERANCE)
    return torch.exp(-(errors.square().sum(1) + 1e-6).sqrt() / tolerance)


def detection_loss(network: Network, heads: list[Tensor], batch: Batch, spared: list[Tensor] | None = None) -> Tensor:
    """The box, objectness and class terms, each per assigned prediction so that crop size does not matter.

    `spared` marks, for each head, predictions that are not to be taken for background.
    """
    tensor = partial(torch.as_tensor, device=heads[0].device)
    corners = tensor(batch.boxes)
    truths = torch.cat([(corners[:, :2] + corners[:, 2:]) / 2, corners[:, 2:] - corners[:, :2]], 1)
    classes = functional.one_hot(tensor(batch.classes), len(network.classes)).float()
    terms, assigned = [], 0
    for level, (head, assignment) in enumerate(zip(heads, assign(batch, network), strict=True)):
        logits = head.float().reshape(-1, network.fields)
        positions, objects = tensor(assignment.positions), tensor(assignment.objects)
        chosen = logits[positions]
        anchors = logits.new_tensor(network.head_anchors(level))[tensor(assignment.anchors)]
        boxes = network.decode(chosen, tensor(assignment.cells), network.strides[level], anchors)
        near = nearness(boxes, truths[objects])
        fit, overlap = ((each + near) / 2 for each in complete_iou(boxes, truths[objects]))

        wanted = logits.new_zeros(len(logits))
        wanted[positions] = overlap.detach()
        counted = tensor(assignment.counted).flatten().repeat_interleave(head.shape[3]).float()
        if spared:
            counted[spared[level].flatten()] = 0
        counted[positions] = 1
        objectness = cross_entropy(logits[:, OBJECTNESS], wanted, counted)
        naming = cross_entropy(chosen[:, FIRST_CLASS:], classes[objects])
        terms.append(torch.stack([BOX_GAIN * (1 - fit).sum(), objectness, naming]))
        assigned += len(positions)
    return torch.stack(terms).sum(0) / max(assigned, len(batch.pixels))
