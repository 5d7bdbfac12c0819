"""The theme's colours and icons, for widgets that paint themselves."""

from functools import cache
from html import escape
from pathlib import Path
from typing import Any

import qtawesome
from PySide6.QtGui import QColor, QFont, QIcon

SCHEMES = {
    "dark": {
        "window": "#14171d",
        "panel": "#1b1f27",
        "raised": "#262b36",
        "hover": "#303745",
        "border": "#2f3542",
        "text": "#e7eaf0",
        "muted": "#9aa3b5",
        "faint": "#5d6678",
        "accent": "#62a8ff",
        "primary": "#2f74e0",
        "on_primary": "#ffffff",
        "selected": "#21385c",
        "good": "#4cd08d",
        "warning": "#f5b94a",
        "danger": "#ff7a76",
        "stage": "#0a0c10",
        "rail": "#0f1116",
    },
    "light": {
        "window": "#f3f5f8",
        "panel": "#ffffff",
        "raised": "#eceff4",
        "hover": "#dfe4ec",
        "border": "#d5dae3",
        "text": "#1a202c",
        "muted": "#586274",
        "faint": "#a0a8b7",
        "accent": "#1a5fd0",
        "primary": "#2568d8",
        "on_primary": "#ffffff",
        "selected": "#dbe8fd",
        "good": "#12804a",
        "warning": "#9a6400",
        "danger": "#c9302c",
        "stage": "#1b1f27",
        "rail": "#e6eaf1",
    },
}

# These objects are recoloured in place, so that icons made earlier follow a change of theme.
_COLOURS = {name: QColor(value) for name, value in SCHEMES["dark"].items()}


def use_scheme(scheme: str) -> None:
    for name, value in SCHEMES[scheme].items():
        _COLOURS[name].setRgba(QColor(value).rgba())


def colour(name: str, alpha: int = 255) -> QColor:
    """A colour of the current theme. Ask while painting, as the theme can change."""
    copy = QColor(_COLOURS[name])
    copy.setAlpha(alpha)
    return copy


@cache
def icon(name: str, tone: str = "text") -> QIcon:
    """A Material Design icon in one of the theme's colours."""
    plain, checked = _COLOURS[tone], _COLOURS["accent" if tone == "text" else tone]
    disabled = dict.fromkeys(("color_disabled", "color_on_disabled", "color_off_disabled"), _COLOURS["faint"])
    on = dict.fromkeys(("color_on", "color_on_active", "color_on_selected"), checked)
    made: QIcon = _icon_font().icon(f"mdi6.{name}", color=plain, **on, **disabled)
    return made


@cache
def _icon_font() -> Any:
    """Left to itself, QtAwesome loads every one of its dozen fonts, which takes 16 MB."""
    folder = Path(qtawesome.__file__).with_name("fonts")
    glyphs, names = (next(folder.glob(f"materialdesignicons6-*.{suffix}")).name for suffix in ("ttf", "json"))
    return qtawesome.IconicFont(("mdi6", glyphs, names))


def font(pixels: int, bold: bool = False) -> QFont:
    made = QFont()
    made.setPixelSize(pixels)
    made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return made


def plain_tip(text: str) -> str:
    """A tooltip that shows `text` as it stands. Qt would otherwise guess whether it is HTML."""
    return f"<p style='white-space:{'pre' if len(text) < 70 else 'pre-wrap'}'>{escape(text)}</p>"


def plain_title(text: str) -> str:
    """A window title that shows `text` as it stands. Qt would take [*] for the place of its "modified" mark."""
    return text.replace("[*]", "[*][*]")
