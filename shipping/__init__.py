"""Builds and checks the packaged application. build.spec puts these parts together; none of them is shipped."""

from pathlib import Path

ROOT = Path(__file__).parents[1]
Entry = tuple[str, str, str]  # As PyInstaller lists a file or module: its name in the package, its source, its kind.
