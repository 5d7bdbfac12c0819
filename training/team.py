"""The processes that train one model together under torchrun. Alone, a process is a team of one."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import torch
from torch import distributed, nn

from core.errors import UserError

Shared = TypeVar("Shared")


@contextmanager
def assembled() -> Iterator[None]:
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield
        return
    if torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", 0)))
    distributed.init_process_group("nccl" if torch.cuda.is_available() and distributed.is_nccl_available() else "gloo")
    try:
        yield
    finally:
        distributed.destroy_process_group()


def size() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def rank() -> int:
    """The process of rank 0 leads: it alone keeps the clock, reports and writes files."""
    return distributed.get_rank() if distributed.is_initialized() else 0


def from_leader(make: Callable[[], Shared]) -> Shared:
    """The leader's result, or its failure, in every process."""
    if size() == 1:
        return make()
    parcel: list[Any] = [None]
    if rank() == 0:
        try:
            parcel = [make()]
        except (UserError, OSError) as error:
            parcel = [error]
    distributed.broadcast_object_list(parcel)
    if isinstance(parcel[0], Exception):
        raise parcel[0]
    result: Shared = parcel[0]
    return result


def sharing_gradients(network: nn.Module) -> nn.Module:
    return nn.parallel.DistributedDataParallel(network) if size() > 1 else network
