"""Which Farwatch this is."""

from importlib.metadata import PackageNotFoundError, version


def farwatch_version() -> str:
    try:
        return version("farwatch")
    except PackageNotFoundError:
        return "(not installed)"
