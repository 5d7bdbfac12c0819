"""How long work tells its caller how far it has come. The caller may raise from the callback to cancel."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Progress = Callable[[float, float | None], None]  # done, total if known
Item = TypeVar("Item")


def unwatched(done: float, total: float | None) -> None:
    pass


def counted(items: Iterable[Item], total: int, progress: Progress) -> Iterator[Item]:
    """The items, with a report now and then."""
    step = min(total // 100 + 1, 50)
    for done, item in enumerate(items):
        if done % step == 0:
            progress(done, total)
        yield item
