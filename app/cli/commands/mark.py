from typing import Annotated

import typer

from app.cli.console import say
from app.cli.scans import ScanFolder


def command(
    folder: ScanFolder,
    events: Annotated[list[int], typer.Argument(metavar="EVENT...", help="Ids from `farwatch events`.")],
    confirm: Annotated[bool, typer.Option("--confirm", help="They are real.")] = False,
    dismiss: Annotated[bool, typer.Option("--dismiss", help="They are false alarms, or of no interest.")] = False,
    repeats: Annotated[bool, typer.Option("--dismiss-repeats", help="So are their like in the same place.")] = False,
    reset: Annotated[bool, typer.Option("--reset", help="Take the verdict back.")] = False,
    note: Annotated[str | None, typer.Option(help="Replaces their note.")] = None,
) -> None:
    """Confirm or dismiss events, or add a note. Marks survive a new scan."""
    from footage.events import Verdict
    from footage.query import EventList
    from footage.store import Store

    choices = {Verdict.CONFIRMED: confirm, Verdict.DISMISSED: dismiss or repeats, Verdict.NEW: reset}
    chosen = [verdict for verdict, given in choices.items() if given]
    if len(chosen) > 1 or (not chosen and note is None):
        raise typer.BadParameter("give one of --confirm, --dismiss, --dismiss-repeats and --reset, or a --note")
    with Store(folder) as store:
        store.mark(events, chosen[0] if chosen else None, note)
        if repeats:
            say(f"Repeats dismissed: {sum(map(EventList(store).dismiss_repeats, events))}.")
