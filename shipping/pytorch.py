"""Takes torch whole, outside PyInstaller's analysis.

Analysing it is most of a build, and gains nothing: it imports its own modules by name, and reads their source.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.machinery import SourceFileLoader
from importlib.metadata import files
from importlib.util import find_spec
from pathlib import Path
from types import CodeType

from shipping import Entry
from shipping.contents import module_name, required_distributions

DISTRIBUTIONS = ("torch", "sympy", "mpmath")  # Every optimiser loads torch._dynamo, which loads sympy.
LIBRARIES_IMPORTED = ["filelock", "typing_extensions"]
SURPLUS = re.compile(
    r"""
    ^\.\. | \.dist-info/ | __pycache__ | /tests?[/-] | /benchmarks/ | ^isympy
    | ^torch/(include|share)/ | ^torchgen/packaged/ | \.(a|cpp|cuh|h|hpp|lib|pyi)$
    | ^torch/bin/(?!torch_shm_manager|.*\.dll$)
    | ^torch/lib/.*(_test\.|aoti_custom_ops|backend_with_compiler)
    | ^torch/testing/_internal/(?!(__init__|common_dtype|logging_tensor|distributed/(__init__|fake_pg))\.py)
    """,
    re.VERBOSE,
)
BINARY = re.compile(r"\.(dll|dylib|pyd|so[.\d]*)$|^torch/bin/")
IMPORT = re.compile(rb"^\s*(?:import|from) (\w+)", re.MULTILINE)


@dataclass
class Gathered:
    modules: list[Entry] = field(default_factory=list)
    files: list[Entry] = field(default_factory=list)
    binaries: list[tuple[str, str]] = field(default_factory=list)

    @property
    def packages(self) -> list[str]:
        return sorted({name.partition(".")[0] for name, _, _ in self.modules})

    @property
    def imports(self) -> list[str]:
        """What the analysis must still find for these modules."""
        named = {name.decode() for _, source, _ in self.modules for name in IMPORT.findall(Path(source).read_bytes())}
        standard = sorted(named & sys.stdlib_module_names - {"distutils", "lib2to3"})
        return [*LIBRARIES_IMPORTED, *(module for name in standard for module in _with_submodules(name))]

    def compiled(self) -> dict[str, CodeType | None]:
        """From the bytecode that pip left, which saves compiling it all again."""
        return {name: SourceFileLoader(name, source).get_code(name) for name, source, _ in self.modules}


def gather() -> Gathered:
    if any(name.startswith("nvidia-") for name in required_distributions("torch")):
        sys.exit("The package takes the CPU build of PyTorch, and this is a CUDA build. See docs/installing.md.")
    gathered = Gathered()
    for file in (file for name in DISTRIBUTIONS for file in files(name) or [] if not SURPLUS.search(file.as_posix())):
        source = str(file.locate())
        if BINARY.search(file.as_posix()):
            gathered.binaries.append((source, str(file.parent)))
            continue
        gathered.files.append((str(file), source, "DATA"))
        if file.suffix == ".py":
            gathered.modules.append((module_name(Path(file)), source, "PYMODULE"))
    return gathered


def _with_submodules(name: str) -> Iterator[str]:
    if spec := find_spec(name):  # Some belong to other systems.
        yield name
        for folder in map(Path, spec.submodule_search_locations or []):
            sources = (path.relative_to(folder.parent) for path in folder.rglob("*.py"))
            yield from (module_name(path) for path in sources if {"test", "__main__.py"}.isdisjoint(path.parts))
