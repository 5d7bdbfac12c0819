"""Fills one of Farwatch's own networks with imported weights."""

from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor, nn

from core.boxes import Floats
from training.blocks import Conv
from training.importing.job import USUAL_CONFIDENCE, ImportJob
from training.model_file import card_of, save_model
from training.network import Network


def convolutions(module: nn.Module) -> list[Conv]:
    """In the order of the released weight files."""
    return [each for each in module.modules() if isinstance(each, Conv)]


def fill(tensor: Tensor | None, values: Floats) -> None:
    assert tensor is not None
    tensor.detach().copy_(torch.tensor(values).reshape(tensor.shape))


def fill_norm(norm: nn.BatchNorm2d, scale: Floats, shift: Floats, mean: Floats, variance: Floats) -> None:
    fill(norm.weight, scale)
    fill(norm.bias, shift)
    fill(norm.running_mean, mean)
    fill(norm.running_var, variance)


def save_imported(job: ImportJob, network: Network, kind: str, path: Path) -> None:
    largest = torch.finfo(torch.float16).max  # The model file stores kernels as float16.
    for name, tensor in network.state_dict().items():
        if not tensor.isfinite().all() or (tensor.dim() == 4 and tensor.abs().max() > largest):
            raise job.refusal(f"the weights are damaged: those of {name} are not numbers, or are far too large")
    card = replace(card_of(network), confidence=USUAL_CONFIDENCE, provenance=job.provenance(kind))
    save_model(network.eval(), card, path)
