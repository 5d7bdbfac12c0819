"""A network while it learns: its optimisers, and the running average of its weights that is saved."""

import copy
from typing import Any

import torch

from core.errors import UserError
from training import team
from training.batch import Batch
from training.device import best_device, fast_arithmetic
from training.dreams import dream
from training.loss import detection_loss
from training.network import Network
from training.optimisers import make_optimisers
from training.recipe import Optimiser
from training.rehearsal import Rehearsal

LARGEST_GRADIENT = 10.0


class Learner:
    def __init__(self, network: Network, optimiser: Optimiser, labelled_classes: int) -> None:
        """The network's classes after the first `labelled_classes` have no labels, and are to be kept as they are."""
        self.device = best_device()
        self.network = network.to(self.device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
        self.average = copy.deepcopy(network).eval().requires_grad_(False)
        self.optimisers = make_optimisers(network, optimiser)
        self.steps = 0
        self._rehearsal = None
        if labelled_classes < len(network.classes):
            self._rehearsal = Rehearsal(copy.deepcopy(self.average), labelled_classes, torch.empty(0))
        self._forward = team.sharing_gradients(self.network)
        self._live, self._averaged = (
            [tensor for tensor in each.state_dict().values() if tensor.is_floating_point()]
            for each in (network, self.average)
        )

    def prepare(self, dreaming_steps: int) -> None:
        """Before the first step of a run."""
        if rehearsal := self._rehearsal:
            kept = range(rehearsal.labelled_classes, len(self.network.classes))
            rehearsal.dreams = dream(rehearsal.parent, kept, dreaming_steps)

    def learn(self, batch: Batch, rate_factor: float) -> list[float]:
        """Take one step. Returns the box, objectness and class losses."""
        pixels = torch.from_numpy(batch.pixels).to(self.device)
        if self._rehearsal:
            pixels = self._rehearsal.with_dreams(pixels, self.steps)
        with fast_arithmetic(self.device):
            heads = self._forward(pixels)
        forgetting, spared = self._rehearsal.loss(pixels, heads, batch) if self._rehearsal else (0, None)
        losses = detection_loss(self.network, [head[: len(batch.pixels)] for head in heads], batch, spared)
        torch.autograd.backward(losses.sum() + forgetting)
        gradient = torch.nn.utils.clip_grad_norm_(self.network.parameters(), LARGEST_GRADIENT)
        if not torch.isfinite(gradient + losses.sum()):
            advice = "The best model so far is kept; try another optimiser, or less augmentation"
            raise UserError(f"training stopped because its numbers grew without limit (a non-finite loss). {advice}")
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = group["full_lr"] * rate_factor
            optimiser.step()
            optimiser.zero_grad()
        self.steps += 1
        # The average looks back over about a twentieth of the steps so far, so it suits a budget of any length.
        torch._foreach_lerp_(self._averaged, self._live, max(20 / (self.steps + 19), 1e-3))
        return losses.tolist()

    def state(self) -> dict[str, Any]:
        rehearsal = self._rehearsal
        return {
            "steps": self.steps,
            "network": self.network.state_dict(),
            "average": self.average.state_dict(),
            "optimisers": [optimiser.state_dict() for optimiser in self.optimisers],
            **({"parent": rehearsal.parent.state_dict(), "dreams": rehearsal.dreams} if rehearsal else {}),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.steps = state["steps"]
        self.network.load_state_dict(state["network"])
        self.average.load_state_dict(state["average"])
        for optimiser, saved in zip(self.optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)
        if self._rehearsal:
            self._rehearsal.parent.load_state_dict(state["parent"])
            self._rehearsal.dreams = state["dreams"].to(self.device)
