"""The `farwatch` command. Command modules import their heavy libraries inside the command, so --help stays quick."""

import io
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from core.errors import UserError, describe

COMMANDS = [
    *("open", "demo", "detect", "scan", "events", "cameras", "mark", "export", "verify"),
    *("frames", "check", "convert", "split", "train", "teach", "evaluate", "models", "propose"),
]
HIDDEN = ["propose"]  # Run by the window.
WINDOW_COMMAND = "open"


def _show_version(asked: bool) -> None:
    if asked:
        from app.version import farwatch_version

        print(f"Farwatch {farwatch_version()}")
        raise typer.Exit


def build(names: list[str]) -> typer.Typer:
    cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

    @cli.callback()
    def farwatch(
        _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
    ) -> None:
        """Find small, distant people and vehicles in surveillance video.

        With no command, `farwatch [PATH [CLASS_FILE [SAVE_DIR]]]` opens the window.
        """

    for name in names:
        command = import_module(f"app.cli.commands.{name}").command
        if isinstance(command, typer.Typer):
            cli.add_typer(command, name=name)
        else:
            cli.command(name, hidden=name in HIDDEN)(command)
    return cli


def main(arguments: list[str] | None = None) -> None:
    if "FARWATCH_PARENT" in os.environ:
        from app.children import serve_parent

        serve_parent()
    if isinstance(sys.stdout, io.TextIOWrapper):  # A pipe on Windows takes only the letters of one code page.
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or (arguments[0] not in COMMANDS and not arguments[0].startswith("-")):
        arguments = [WINDOW_COMMAND, *arguments]
    names = [arguments[0]] if arguments[0] in COMMANDS else COMMANDS
    try:
        build(names)(arguments, prog_name="farwatch")
    except (UserError, OSError) as error:
        if sys.stderr is None:  # The windowed program on Windows has no console.
            from app.launch import show_refusal

            show_refusal(describe(error))
        else:
            print(f"farwatch: {describe(error)}", file=sys.stderr)
        sys.exit(1)
