from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from app.cli.console import progress_bar, say, warn
from app.cli.options import ModelOption
from app.cli.scans import ScanFolder, Since, Until, moment


def command(
    folder: ScanFolder,
    out: Annotated[Path, typer.Option(help="The bundle: a new or empty folder.")],
    events: Annotated[
        list[int] | None, typer.Argument(metavar="[EVENT]...", help="Ids from `farwatch events`.")
    ] = None,
    operator: Annotated[str, typer.Option(help="Who prepared it. Your login name by default.")] = "",
    blur: Annotated[bool, typer.Option("--blur", help="Blur everyone else in the overlay clips and stills.")] = False,
    model: ModelOption = None,
    originals: Annotated[
        bool | None, typer.Option(help="Include the original streams, which cannot be blurred. On unless --blur.")
    ] = None,
    roll: Annotated[float, typer.Option(min=0, max=600, help="Seconds to include before and after each event.")] = 3,
    since: Since = None,
    until: Until = None,
) -> None:
    """Write an evidence bundle that opens without Farwatch. With no EVENT, write the coverage report alone."""
    from app.library import resolve_model
    from footage.evidence.bundle import Options, export
    from footage.evidence.manifest import MANIFEST, file_sha256
    from footage.store import Store

    originals = not blur if originals is None else originals
    options = Options(operator, resolve_model(model) if blur else None, originals, roll, moment(since), moment(until))
    with (
        Store(folder) as store,
        closing(export(store, events or [], out, options)) as steps,
        progress_bar("Exporting") as report,
    ):
        for share in steps:
            report(share, 1)
    if blur and originals and events:
        warn("the original clips are not blurred")
    say(f"Wrote {out / 'report.html'}. Keep the SHA-256 of its manifest elsewhere: {file_sha256(out / MANIFEST)}")
