from pathlib import Path
from typing import Annotated

import typer

from app.cli.console import say
from core.errors import FileError


def command(bundle: Annotated[Path, typer.Argument(help="A folder that `farwatch export` wrote.")]) -> None:
    """Check an evidence bundle, and name every file that has changed."""
    from footage.evidence.manifest import verify

    result = verify(bundle)
    if result.problems:
        raise FileError(bundle, "; ".join(result.problems))
    for source in result.absent:
        say(f"Not on this computer, so not checked: {source}")
    print(f"All {result.checked} files are as they were exported. SHA-256 of the manifest: {result.manifest_sha256}")
