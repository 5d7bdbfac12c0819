"""Sets Farwatch up in .venv, the first time, and runs it. It needs nothing but Python.

python bootstrap.py demo       or any other farwatch command line; none opens the window
python bootstrap.py test       the tests; further arguments go to pytest
python bootstrap.py package    the packaged application, in dist/; further arguments go to PyInstaller
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TOOLS = {"test": ["pytest"], "package": ["PyInstaller", "--noconfirm", "build.spec"]}


def install(extra: str) -> None:
    """Does nothing while pyproject.toml is what it was at the last install."""
    stamp = ENVIRONMENT / f"installed-{extra}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing Farwatch in {ENVIRONMENT}. This takes a few minutes, once.", file=sys.stderr)
    try:
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    except (subprocess.CalledProcessError, SystemExit):
        sys.exit("Python cannot make an environment. On Debian or Ubuntu, run: sudo apt-get install python3-venv")
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "--editable", f".[train,{extra}]"], cwd=ROOT):
        sys.exit("pip could not install Farwatch; its message is above.")
    stamp.write_text(wanted)


def install_qt_libraries(with_screen: bool) -> None:
    """Only root installs them. Anyone else is told the line to run when the window fails to open."""
    from app.launch import missing_packages

    missing = missing_packages(with_screen) if sys.platform == "linux" else []
    if not missing:
        return
    if os.geteuid() != 0 or not shutil.which("apt-get"):
        print(f"Qt needs system libraries. Run: sudo apt-get install {' '.join(missing)}", file=sys.stderr)
        return
    unattended = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    for arguments in (["update"], ["install", "--yes", "--no-install-recommends", *missing]):
        subprocess.call(["apt-get", "-qq", *arguments], env=unattended, stdout=sys.stderr)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Farwatch needs Python 3.11 or later.")
    task = arguments[0] if arguments else ""
    install("dev,package" if task in TOOLS else "train")
    install_qt_libraries(with_screen=task != "test")
    if task in TOOLS:
        return subprocess.call([PYTHON, "-m", *TOOLS[task], *arguments[1:]], cwd=ROOT)
    return subprocess.call([PYTHON, ROOT / "main.py", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
