"""Where, and in what precision, training runs fastest."""

from functools import cache

import torch


def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


@cache
def best_precision(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it. Never float16, whose range gives non-finite losses on some cards."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if native else torch.float32


def fast_arithmetic(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=best_precision(device) is torch.bfloat16)
