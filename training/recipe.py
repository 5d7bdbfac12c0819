"""Everything that decides how a model is trained. Free of torch, so that the window can fill one in."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any


class Architecture(StrEnum):
    IMPROVED = "improved"
    BASELINE = "baseline"
    CBAM = "cbam"
    P2 = "p2"
    V4_TINY = "v4-tiny"

    @property
    def has_attention(self) -> bool:
        return self in (Architecture.CBAM, Architecture.IMPROVED)

    @property
    def strides(self) -> tuple[int, ...]:
        if self is Architecture.V4_TINY:
            return (16, 32)
        return (4, 8, 16, 32) if self in (Architecture.P2, Architecture.IMPROVED) else (8, 16, 32)


class Activation(StrEnum):
    LEAKY_RELU = "leaky-relu"
    SILU = "silu"
    MISH = "mish"


class Optimiser(StrEnum):
    MUON = "muon"
    ADAMW = "adamw"
    SGD = "sgd"


@dataclass(frozen=True)
class NetworkOptions:
    activation: Activation = Activation.LEAKY_RELU
    cbam_reduction: int = 16
    cbam_kernel: int = 7
    drop_block: float = 0.0

    @staticmethod
    def from_record(record: dict[str, Any]) -> "NetworkOptions":
        return replace(NetworkOptions(**record), activation=Activation(record["activation"]))


@dataclass(frozen=True)
class Recipe:
    """The budget is `steps`, else `epochs`, else `minutes`."""

    architecture: Architecture = Architecture.IMPROVED
    options: NetworkOptions = field(default_factory=NetworkOptions)
    minutes: float = 5.0
    epochs: int | None = None
    steps: int | None = None
    batch: int = 16
    crop: int = 128  # The usual side; batches vary around it.
    scale: float = 1.0  # Pictures are resized by this, in training and whenever the model is used.
    whole_images: bool = False  # Shrink each image to `crop` instead of cutting from it.
    optimiser: Optimiser = Optimiser.MUON
    tuning_rate: float = 0.12  # When starting from a model: the share of the rate for training from nothing.
    augmentation: float = 1.0  # 0 turns it off.
    seed: int = 0

    @staticmethod
    def from_record(record: dict[str, Any]) -> "Recipe":
        typed: dict[str, Any] = {
            "architecture": Architecture(record["architecture"]),
            "options": NetworkOptions.from_record(record["options"]),
            "optimiser": Optimiser(record["optimiser"]),
        }
        return Recipe(**record | typed)


class Preset(StrEnum):
    DEFAULT = "default"
    PAPER = "paper"


PRESETS = {
    Preset.DEFAULT: Recipe(),
    # Wang and Wang, Frontiers in Computing and Intelligent Systems 7(2), 2024.
    Preset.PAPER: Recipe(epochs=300, batch=16, crop=640, whole_images=True, optimiser=Optimiser.SGD),
}
