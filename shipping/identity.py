"""The icon and version that the system shows for the program."""

from importlib.metadata import version
from pathlib import Path

from packaging.version import Version
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from resources import FOLDER

ICON_SIDE = 1024


def render_icon(target: Path) -> Path:
    """A PNG, from which PyInstaller makes each system's own kind."""
    image = QImage(ICON_SIDE, ICON_SIDE, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(FOLDER / "icons" / "farwatch.svg")).render(painter)
    image.save(str(target))
    return target


def windows_version(program: str) -> object:
    from PyInstaller.utils.win32 import versioninfo  # It loads only on Windows.

    release = version("farwatch")
    numbers = (*Version(release).release, 0, 0, 0)[:4]
    fields = {
        "FileDescription": "Farwatch",
        "FileVersion": release,
        "OriginalFilename": f"{program}.exe",
        "ProductName": "Farwatch",
        "ProductVersion": release,
    }
    english_unicode = versioninfo.StringTable("040904B0", [versioninfo.StringStruct(*each) for each in fields.items()])
    translation = versioninfo.VarStruct("Translation", [0x0409, 0x04B0])
    kids = [versioninfo.StringFileInfo([english_unicode]), versioninfo.VarFileInfo([translation])]
    return versioninfo.VSVersionInfo(versioninfo.FixedFileInfo(filevers=numbers, prodvers=numbers), kids)
