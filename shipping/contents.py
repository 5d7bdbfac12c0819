"""What the package holds that PyInstaller cannot see, and what it would take that Farwatch never loads."""

import pkgutil
import re
import tomllib
from collections.abc import Iterable
from importlib.metadata import Distribution, packages_distributions, requires
from pathlib import Path

import PySide6
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from PyInstaller.utils.hooks import collect_data_files

from shipping import ROOT, Entry

QT_MODULES = ["QtCore", "QtGui", "QtWidgets", "QtOpenGL", "QtOpenGLWidgets"]  # pyqtgraph imports the last two.
NEVER_LOADED = [
    *("_curses", "curses", "readline", "tkinter"),
    *("fsspec", "hf_xet", "networkx", "setuptools"),  # Optional in torch and in the hub's client.
    *("markdown_it", "mdurl", "pygments"),  # For parts of rich that the progress bar does not use.
    *(f"scipy.{name}" for name in ("integrate", "interpolate", "io", "ndimage", "signal", "stats")),
]
SURPLUS = re.compile(
    r"""
    \.dist-info/ | \.egg-info/        # They name the builder's folders. metadata_files puts back what is read.
    | ^PySide6/(Qt/)?translations/
    | libonnxruntime\.(so|[\d.]*dylib)  # For C programs. The Python module has its own copy within.
    | opencv_videoio_ffmpeg           # PyAV reads all video.
    | ^libmvec\.                      # Part of glibc, so it must be the user's own.
    | opengl32sw\.dll
    """,
    re.VERBOSE,
)


def hidden_imports() -> list[str]:
    """Commands and workspaces are imported by name, and so are pyqtgraph's Qt modules."""
    own = [module_name(path.relative_to(ROOT)) for path in (ROOT / "app").rglob("*.py")]
    return own + [f"PySide6.{name}" for name in QT_MODULES]


def module_name(source: Path) -> str:
    return ".".join(source.with_suffix("").parts).removesuffix(".__init__")


def data_files() -> list[tuple[str, str]]:
    """Those of a wheel, and the icon fonts. The notices are added once the contents are known."""
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    own = [
        (str(path), str(path.parent.relative_to(ROOT)))
        for package in settings["packages"]["find"]["include"]
        for pattern in settings["package-data"]["*"]
        for path in (ROOT / package.removesuffix("*")).rglob(pattern)
        if path.name != "notices.txt"
    ]
    return [*own, *collect_data_files("qtawesome")]


def excluded_modules() -> list[str]:
    """Includes whatever is installed but not required, so that development tools never leak into the package."""
    required = required_distributions("farwatch", "train")
    strangers = [
        module
        for module, owners in packages_distributions().items()
        if module.isidentifier() and required.isdisjoint(map(canonicalize_name, owners))
    ]
    qt_modules = (each.name for each in pkgutil.iter_modules(PySide6.__path__) if each.name.startswith("Qt"))
    return [*NEVER_LOADED, *strangers, *(f"PySide6.{name}" for name in qt_modules if name not in QT_MODULES)]


def required_distributions(name: str, *extras: str) -> set[str]:
    found: set[str] = {canonicalize_name(name)}
    for needed in map(Requirement, requires(name) or []):
        if not needed.marker or any(needed.marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            found |= required_distributions(needed.name, *needed.extras)
    return found


def without_surplus(entries: Iterable[Entry]) -> list[Entry]:
    return [entry for entry in entries if not SURPLUS.search(Path(entry[0]).as_posix())]


def metadata_files(distributions: Iterable[Distribution], work: Path) -> list[Entry]:
    """Farwatch reads its version from these, and some libraries read each other's."""
    entries = []
    for each in distributions:
        name = f"{canonicalize_name(each.name).replace('-', '_')}-{each.version}.dist-info/METADATA"
        (work / name).parent.mkdir(exist_ok=True)
        (work / name).write_text(f"Metadata-Version: 2.1\nName: {each.name}\nVersion: {each.version}\n", "utf-8")
        entries.append((name, str(work / name), "DATA"))
    return entries
