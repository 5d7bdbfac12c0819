"""What the commands that read a scan have in common."""

import math
from contextlib import suppress
from datetime import datetime, time
from pathlib import Path
from typing import Annotated

import typer

ScanFolder = Annotated[Path, typer.Argument(metavar="DIR", help="The folder that `farwatch scan` wrote.")]
TIME_HELP = "seconds into each file, a time of day (22:00), or a date and time (2024-06-01T22:00)."
Since = Annotated[str | None, typer.Option("--from", metavar="T", help=f"From: {TIME_HELP}")]
Until = Annotated[str | None, typer.Option("--to", metavar="T", help="Until, written in the same ways.")]


def moment(text: str | None) -> float | time | datetime | None:
    if text is None:
        return None
    with suppress(ValueError):
        if math.isfinite(seconds := float(text)):
            return seconds
    with suppress(ValueError):
        return time.fromisoformat(f"0{text}" if text[1:2] == ":" else text)
    with suppress(ValueError):
        if 1971 <= (dated := datetime.fromisoformat(text)).year < 3000:
            return dated
    raise typer.BadParameter(f'"{text}" is not a time. Give {TIME_HELP}')
