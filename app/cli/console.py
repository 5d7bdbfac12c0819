"""What commands show while they work. All of it goes to stderr, and users' text is never read as markup."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from core.progress import Progress


def say(message: str) -> None:
    print(message, file=sys.stderr)


def warn(message: object) -> None:
    say(f"warning: {message}")


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    from rich.console import Console
    from rich.progress import BarColumn, TaskProgressColumn, TextColumn, TimeRemainingColumn
    from rich.progress import Progress as Bars

    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    with Bars(*columns, console=console, transient=True, disable=not console.is_terminal, refresh_per_second=4) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
