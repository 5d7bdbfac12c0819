"""Overlaps making items with using them."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")


@contextmanager
def read_ahead(items: Iterator[Item], depth: int = 2) -> Iterator[Iterator[Item]]:
    """The same items, none of them None, made up to `depth` early on a thread that ends with the block."""

    def take() -> Item | None:
        return next(items, None)

    def in_order() -> Iterator[Item]:
        coming = deque(maker.submit(take) for _ in range(depth))
        while (item := coming.popleft().result()) is not None:
            coming.append(maker.submit(take))
            yield item

    with ThreadPoolExecutor(1, "read-ahead") as maker:
        yield in_order()
