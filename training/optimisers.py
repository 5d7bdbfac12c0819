"""The optimisers, and the schedule that their learning rates follow."""

import math
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from training.network import Network
from training.recipe import Optimiser

WARM_UP = 0.03  # Share of the budget.
BLOCK_ROWS = 64  # Blocks learn as well as whole kernels do, for a tenth of the arithmetic.


class Muon(torch.optim.Optimizer):
    """Momentum, orthogonalised. Torch's own takes no convolutions, and insists on bfloat16 where that is slow."""

    def __init__(self, kernels: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(kernels, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for kernel in group["params"]:
                gradient = kernel.grad.permute(0, 2, 3, 1).flatten(1)  # No copy when channels come last.
                if not self.state[kernel]:
                    self.state[kernel]["momentum"] = torch.zeros_like(gradient)
                momentum = self.state[kernel]["momentum"].lerp_(gradient, 0.1)
                update = _orthogonalised(gradient.lerp(momentum, 0.9))
                rate = group["lr"] * max(1, update.shape[0] / update.shape[1]) ** 0.5
                weights = kernel.mul_(1 - group["lr"] * group["weight_decay"]).permute(0, 2, 3, 1)
                weights.add_(update.reshape(weights.shape), alpha=-rate)


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Newton-Schulz steps that bring every singular value near one, in each block of rows."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    blocks = matrix.reshape(-1, math.gcd(len(matrix), BLOCK_ROWS), matrix.shape[1])
    blocks = blocks / (torch.linalg.matrix_norm(blocks, keepdim=True) + 1e-12)
    # Kernels are much wider than tall, so stepping on the small Gram matrix halves the work.
    gram = blocks @ blocks.mT
    step = whole = _newton_schulz(gram)
    for _ in range(3):
        gram = step @ gram @ step
        step = _newton_schulz(gram)
        whole = step @ whole
    return torch.flatten(whole @ blocks, 0, 1)


def _newton_schulz(gram: Tensor) -> Tensor:
    step = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
    step.diagonal(dim1=1, dim2=2).add_(3.4445)
    return step


def make_optimisers(network: Network, kind: Optimiser) -> list[torch.optim.Optimizer]:
    convolutions = (module for module in network.body.modules() if isinstance(module, nn.Conv2d))
    # The first layer, CBAM's gates and the heads are too thin to orthogonalise.
    kernels = [conv.weight for conv in convolutions if conv.bias is None and conv.in_channels > 3]
    taken = set(kernels)
    others = [parameter for parameter in network.parameters() if parameter not in taken]
    groups: list[dict[str, Any]] = [{"params": kernels}, {"params": others, "weight_decay": 0}]
    optimisers: list[torch.optim.Optimizer]
    if kind is Optimiser.SGD:
        optimisers = [torch.optim.SGD(groups, lr=0.01, momentum=0.937, weight_decay=5e-4, nesterov=True)]
    elif kind is Optimiser.ADAMW:
        optimisers = [torch.optim.AdamW(groups, lr=0.002, weight_decay=0.05, fused=True)]
    else:
        adam = torch.optim.AdamW(groups[1:], lr=0.006, betas=(0.9, 0.99), fused=True)
        optimisers = [Muon(kernels, lr=0.016, weight_decay=0.04), adam]
    for optimiser in optimisers:
        for group in optimiser.param_groups:
            group["full_lr"] = group["lr"]
    return optimisers


def rate_factor(step: int, progress: float) -> float:
    """Up quickly, level for a while, then down in a straight line."""
    warming = min(1.0, max(progress / WARM_UP, (step + 1) / 100))
    cooling = min(1.0, max(0.02, (1 - progress) / 0.7))
    return warming * cooling
