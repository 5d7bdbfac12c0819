"""Replaces PyInstaller's hook, which takes every plugin, and with them GTK, Qt Network and Qt's embedded platforms."""

import re
from pathlib import Path

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

# Pillow reads the pictures, so of the image formats only the icons' SVG is needed.
PLUGINS = re.compile(
    r"""
    /platforms/(lib)?q(cocoa|offscreen|wayland|windows|xcb) | /wayland-decoration-client/ | xdg-shell
    | qsvg | qxdgdesktopportal | (compose|ibus)platforminputcontext
    """,
    re.VERBOSE,
)

hiddenimports, every_binary, datas = add_qt6_dependencies(__file__)
binaries = [(source, folder) for source, folder in every_binary if PLUGINS.search(Path(source).as_posix())]
