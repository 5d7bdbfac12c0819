import json
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from app import library
from app.cli.console import say, warn
from core.errors import FileError

command = typer.Typer(help="List the model library, import into it, and choose its default.", rich_markup_mode=None)
Name = Annotated[str, typer.Argument(metavar="NAME", help="A model of the library.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@command.callback(invoke_without_command=True)
def list_models(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand:
        return
    from app.catalogue import entries
    from app.evaluation.listing import library_table
    from app.evaluation.tables import plain_text

    found = entries()
    print(json.dumps([entry.record() for entry in found], indent=2) if as_json else plain_text(library_table(found)))


@command.command("import")
def import_file(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A .onnx, .pt or .weights file, or a run's folder.")],
    name: Annotated[str | None, typer.Option(help="Its name in the library: the file's by default.")] = None,
    names: Annotated[Path | None, typer.Option(metavar="FILE", help="Class names: a .txt, .names or .yaml.")] = None,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="The .cfg or .yaml it was trained with.")] = None,
    as_json: AsJson = False,
) -> None:
    """Add a model to the library. No code in the file is run."""
    from app.catalogue import add_import, entry
    from training.importing import import_model

    source = file / library.MODEL_NAME if (file / library.MODEL_NAME).is_file() else file
    wish = name or (source.resolve().parent.name if source.name == library.MODEL_NAME else source.stem)
    with tempfile.TemporaryDirectory(prefix="farwatch-") as folder:
        converted = Path(folder, library.MODEL_NAME)
        imported = import_model(source, converted, names, config)
        added = add_import(converted, wish, source)
    for note in imported.notes:
        warn(note)
    if name and added != name:
        warn(f"the name {name} is taken, or is not allowed for a folder")
    done = f"Imported as {added}: {imported.card.network}, {len(imported.card.classes)} classes. Use it with --model."
    print(json.dumps(entry(added).record() | {"notes": imported.notes}) if as_json else done)


@command.command()
def show(name: Name, as_json: AsJson = False) -> None:
    """Print a model's data, settings and scores."""
    from app.catalogue import entry
    from app.evaluation.listing import facts, scores_table
    from app.evaluation.tables import plain_text

    found = entry(library.known_name(name))
    lines = [f"{title}: {value}" for title, value in facts(found)]
    lines += ["", plain_text(scores_table(found))] if found.scores else []
    print(json.dumps(found.record(), indent=2) if as_json else "\n".join(lines))


@command.command()
def default(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="The model to use from now on.")] = None,
    back: Annotated[bool, typer.Option("--back", help="Change back to the default before this one.")] = False,
) -> None:
    """Print or change the model that is used when none is named."""
    if name and back:
        raise typer.BadParameter("give a name or --back, not both")
    if back:
        library.restore_default()
    elif name:
        from app.catalogue import make_default

        make_default(name)
    print(library.default_model())


@command.command()
def rename(name: Name, new: Annotated[str, typer.Argument(metavar="NEW")]) -> None:
    """Give a model another name."""
    print(library.rename(name, new))


@command.command()
def export(name: Name, out: Annotated[Path, typer.Argument(metavar="FILE.onnx")]) -> None:
    """Copy a model out, to import on another computer."""
    if out.exists():
        raise FileError(out, "it already exists")
    library.export(name, out)
    say(f"Written to {out}")


@command.command()
def remove(name: Name) -> None:
    """Delete a model from the library. The run or file that it came from is left alone."""
    library.remove(name)
    say(f"Removed {name}")
