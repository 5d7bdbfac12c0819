from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from core.errors import FileError, require_file

if TYPE_CHECKING:
    from app.window import MainWindow


def command(
    path: Annotated[Path | None, typer.Argument(help="An image, a video, or a folder of either.")] = None,
    class_file: Annotated[Path | None, typer.Argument(help="Class names for Label, one a line.")] = None,
    save_dir: Annotated[Path | None, typer.Argument(help="The folder for Label's XML files.")] = None,
) -> None:
    """Open the window: images in Label, video in Review."""
    from app.launch import run_window

    if path and not path.exists():
        raise FileError(path, "no such file, folder or command (see farwatch --help)")
    if path and not path.is_dir():
        require_file(path)

    def start(window: "MainWindow") -> None:
        from app.workspace import Request

        if path is None:
            window.commands["welcome"].trigger()
        elif class_file:
            window.open_in("label", Request(path, class_file=class_file, save_dir=save_dir))
        else:
            window.open_path(path)

    run_window(start)
