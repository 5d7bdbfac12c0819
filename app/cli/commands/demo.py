from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from app.window import MainWindow


def command() -> None:
    """Open the window, comparing both starter models on the bundled clip."""
    from app.launch import run_window

    def start(window: "MainWindow") -> None:
        window.commands["demo"].trigger()

    run_window(start)
