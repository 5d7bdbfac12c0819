# pyinstaller build.spec  makes dist/Farwatch, and on macOS dist/Farwatch.app as well. See docs/installing.md.

import shutil
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.config import CONF

sys.path.insert(0, SPECPATH)

from shipping import contents, identity, notices, pytorch

ROOT, WORK = Path(SPECPATH), Path(workpath)
WINDOWS = sys.platform == "win32"

torch = pytorch.gather()
analysis = Analysis(
    [str(ROOT / "main.py")],
    pathex=[str(ROOT)],
    binaries=torch.binaries,
    datas=contents.data_files(),
    hiddenimports=contents.hidden_imports() + torch.imports,
    excludes=contents.excluded_modules() + torch.packages,
    hookspath=[str(ROOT / "shipping" / "hooks")],
    runtime_hooks=[str(ROOT / "shipping" / "hooks" / "before_qt.py")] if WINDOWS else [],
)
binaries = contents.without_surplus(analysis.binaries)
datas = contents.without_surplus(analysis.datas) + torch.files
CONF["code_cache"][id(torch.modules)] = torch.compiled()
modules = PYZ(analysis.pure, torch.modules)

shipped = notices.distributions_of([*analysis.pure, *binaries, *datas])
notices_file = notices.write(shipped, binaries, WORK / "notices.txt")
datas += [("resources/notices.txt", str(notices_file), "DATA"), ("LICENSE", str(ROOT / "LICENSE"), "DATA")]
datas += contents.metadata_files(shipped, WORK)
icon = identity.render_icon(WORK / "farwatch.png")


def program(name, console):
    return EXE(
        modules,
        analysis.scripts,
        [("X utf8", None, "OPTION")],  # A frozen Python ignores PYTHONIOENCODING, and children report in UTF-8.
        exclude_binaries=True,
        name=name,
        console=console,
        icon=None if sys.platform == "linux" else str(icon),
        version=identity.windows_version(name) if WINDOWS else None,
    )


# On Windows a program either opens a console or cannot write to one, so there are two.
programs = [program("farwatch-cli", True), program("Farwatch", False)] if WINDOWS else [program("farwatch", False)]
folder = COLLECT(*programs, binaries, datas, name="Farwatch")
for source, name in ((ROOT / "LICENSE", "LICENSE.txt"), (notices_file, "NOTICES.txt"), (icon, icon.name)):
    shutil.copyfile(source, Path(folder.name, name))
if sys.platform == "darwin":
    BUNDLE(folder, name="Farwatch.app", icon=str(icon), version=version("farwatch"))
