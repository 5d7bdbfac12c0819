"""A network while it learns: its optimisers, and the running average of its weights that is saved."""

import copy
from typing import Any

import torch

from core.errors import UserError
from training import team
from training.batch import Batch
from training.device import best_device, best_precision
from training.loss import detection_loss
from training.network import Network
from training.optimisers import make_optimisers
from training.recipe import Optimiser

LARGEST_GRADIENT = 10.0
FINE_TUNING_RATE = 0.3  # Of the rate for training from nothing.


class Learner:
    def __init__(self, network: Network, optimiser: Optimiser, labelled_classes: int, fine_tuning: bool) -> None:
        self.labelled_classes, self.fine_tuning = labelled_classes, fine_tuning
        self.device = best_device()
        self.precision = best_precision(self.device)
        self.network = network.to(self.device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
        self.average = copy.deepcopy(network).eval().requires_grad_(False)
        self.optimisers = make_optimisers(network, optimiser, self.precision)
        self.steps = 0
        self._forward = team.sharing_gradients(self.network)
        self._live, self._averaged = (
            [tensor for tensor in each.state_dict().values() if tensor.is_floating_point()]
            for each in (network, self.average)
        )

    def learn(self, batch: Batch, rate_factor: float) -> list[float]:
        """Take one step. Returns the box, objectness and class losses."""
        with torch.autocast(self.device.type, self.precision, enabled=self.precision is not torch.float32):
            heads = self._forward(torch.from_numpy(batch.pixels).to(self.device))
        losses = detection_loss(self.network, heads, batch)
        torch.autograd.backward(losses.sum())
        gradient = torch.nn.utils.clip_grad_norm_(self.network.parameters(), LARGEST_GRADIENT)
        if not torch.isfinite(gradient + losses.sum()):
            raise UserError("training stopped because its numbers grew without limit (a non-finite loss)")
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = group["full_lr"] * rate_factor * (FINE_TUNING_RATE if self.fine_tuning else 1)
            optimiser.step()
            optimiser.zero_grad()
        self.steps += 1
        # The average looks back over about a twentieth of the steps so far, so it suits a budget of any length.
        torch._foreach_lerp_(self._averaged, self._live, max(20 / (self.steps + 19), 1e-3))
        return losses.tolist()

    def state(self) -> dict[str, Any]:
        return {
            "steps": self.steps,
            "network": self.network.state_dict(),
            "average": self.average.state_dict(),
            "optimisers": [optimiser.state_dict() for optimiser in self.optimisers],
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.steps = state["steps"]
        self.network.load_state_dict(state["network"])
        self.average.load_state_dict(state["average"])
        for optimiser, saved in zip(self.optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)
