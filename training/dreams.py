"""Pictures that a model invents of what it knows: noise, changed until the model sees objects in it."""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from core.boxes import as_boxes
from training.batch import Batch
from training.device import fast_arithmetic
from training.loss import detection_loss
from training.network import Network

SIDE = 96
FEWEST, MOST = 32, 80
MOST_STEPS = 50
STATISTICS_GAIN = 8.0
# Brightness, and two weaker axes of colour, as in photographs.
COLOUR_AXES = [[1.0, 0.3, 0.12], [1.0, 0.0, -0.2], [1.0, -0.3, 0.12]]


def dream(network: Network, classes: range, steps: int) -> Tensor:
    """(dream, 3, SIDE, SIDE) uint8 pictures, each of one of these classes."""
    rng = np.random.default_rng(0)
    wish = _wish(rng, classes)
    like = network.heads[0].get_parameter("weight")
    # Coarse and fine layers are summed, so that shapes form as quickly as textures.
    shapes = [(len(wish.pixels), 3, SIDE // cell, SIDE // cell) for cell in (16, 8, 4, 2)]
    layers = [like.new_tensor(rng.normal(0, 0.2, shape)).requires_grad_() for shape in shapes]
    optimiser = torch.optim.Adam(layers, lr=0.12, betas=(0.5, 0.9))

    def pictures() -> Tensor:
        summed = torch.stack([functional.interpolate(layer, (SIDE, SIDE), mode="bilinear") for layer in layers]).sum(0)
        return 255 * torch.einsum("ca,nahw->nchw", like.new_tensor(COLOUR_AXES), summed).sigmoid()

    mismatches: list[Tensor] = []
    norms = (module for module in network.modules() if isinstance(module, nn.BatchNorm2d))
    hooks = [norm.register_forward_pre_hook(lambda m, x: mismatches.append(_mismatch(m, x[0]))) for norm in norms]
    for _ in range(min(steps, MOST_STEPS)):
        mismatches.clear()
        shaken = pictures().roll(rng.integers(-2, 3, 2).tolist(), (2, 3))
        with fast_arithmetic(like.device):
            heads = network(shaken.permute(0, 2, 3, 1).contiguous())
        optimiser.zero_grad()
        loss = detection_loss(network, heads, wish).sum() + STATISTICS_GAIN * torch.stack(mismatches).mean()
        torch.autograd.backward(loss)
        optimiser.step()
    for hook in hooks:
        hook.remove()
    return pictures().detach().to(torch.uint8)


def _mismatch(norm: nn.Module, features: Tensor) -> Tensor:
    """Real pictures left their statistics in each BatchNorm. Dreams that match them are more like real ones."""
    rows = features.permute(0, 2, 3, 1).flatten(0, 2)
    mean = rows.mean(0, dtype=torch.float32)
    variance = (rows.square().mean(0, dtype=torch.float32) - mean**2).clamp(min=0) + 1e-4
    usual_mean, usual_variance = norm.get_buffer("running_mean"), norm.get_buffer("running_var") + 1e-4
    return ((mean - usual_mean).square() / usual_variance + (variance / usual_variance).log().square() / 4).mean()


def _wish(rng: Generator, classes: range) -> Batch:
    count = int(np.clip(len(classes), FEWEST, MOST))
    lengths = np.exp(rng.uniform(np.log(24), np.log(SIDE - 8), (count, 1)))
    aspects = np.exp(rng.uniform(-0.5, 0.8, (count, 1)))
    sizes = lengths * np.minimum(1, np.hstack([aspects, 1 / aspects]))
    corners = rng.random((count, 2)) * (SIDE - sizes)
    boxes, crops = as_boxes(np.hstack([corners, corners + sizes])), np.arange(count)
    pixels = np.empty((count, SIDE, SIDE, 3), np.uint8)
    return Batch(pixels, boxes, np.resize(classes, count), crops, boxes[:0], crops[:0])
