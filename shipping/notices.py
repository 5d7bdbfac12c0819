"""The package's notices: resources/notices.txt, then the licence of everything that was collected."""

import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distribution, distributions
from pathlib import Path

from resources import FOLDER
from shipping import Entry

LICENCE_FILE = re.compile(r"\.dist-info/licenses/|(^|/)(licen[cs]e|copying|notice|thirdpartynotices)[^/]*$", re.I)
RULE = "=" * 100


def distributions_of(entries: Iterable[Entry]) -> list[Distribution]:
    """Those that own any of these files, with Farwatch itself and PyInstaller, whose loader starts it."""
    sources = {Path(source) for _, source, _ in entries}
    owners = {
        each.name
        for each in distributions()
        if any(Path(str(each.locate_file(file))) in sources for file in each.files or [])
    }
    return [distribution(name) for name in sorted(owners | {"farwatch", "pyinstaller"}, key=str.lower)]


def write(shipped: Iterable[Distribution], binaries: Iterable[Entry], target: Path) -> Path:
    others = [each for each in shipped if each.name != "farwatch"]
    sections = [
        ("Python packages in this build", "\n".join(f"{each.name} {each.version}: {_terms(each)}" for each in others)),
        (f"Python {platform.python_version()}", _python_licence()),
        *(section for each in others for section in _licence_files(each)),
        *_system_libraries(binaries),
    ]
    texts = (f"{RULE}\n{title}\n{RULE}\n\n{text.strip()}\n" for title, text in sections)
    target.write_text("\n\n".join([_read(FOLDER / "notices.txt"), *texts]), "utf-8")
    return target


def _terms(package: Distribution) -> str:
    fields = package.metadata.json
    classified = [line.rpartition(" :: ")[2] for line in fields.get("classifier", []) if line.startswith("License")]
    stated = fields.get("license_expression") or ", ".join(classified) or fields.get("license") or "see its text below"
    return str(stated).splitlines()[0]


def _licence_files(package: Distribution) -> Iterator[tuple[str, str]]:
    for file in package.files or []:
        if LICENCE_FILE.search(file.as_posix()) and file.suffix not in (".py", ".pyc"):
            yield f"{package.name} {package.version}: {file}", _read(Path(str(file.locate())))


def _python_licence() -> str:
    return _read(Path(sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib"), "LICENSE.txt"))


def _system_libraries(binaries: Iterable[Entry]) -> Iterator[tuple[str, str]]:
    """On Linux, PyInstaller takes the libraries that Python and Qt need from the machine that builds."""
    names = sorted(Path(source).name for _, source, _ in binaries if source.startswith(("/lib", "/usr/lib")))
    if not names:
        return
    yield "Libraries from the system that made this build", "\n".join(names)
    if shutil.which("dpkg-query"):
        found = subprocess.run(["dpkg-query", "--search", *(f"*/{name}" for name in names)], capture_output=True)
        for package in sorted({line.partition(":")[0] for line in found.stdout.decode().splitlines()}):
            if (terms := Path("/usr/share/doc", package, "copyright")).exists():
                yield f"System library: {package}", _read(terms)


def _read(path: Path) -> str:
    return path.read_text("utf-8", errors="replace")
