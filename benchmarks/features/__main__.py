"""Every feature at its usual size and at ten times that: python -m benchmarks.features [NAME...]

It makes its own inputs and prints a Markdown table. Each job is a new process with empty caches. Linux only.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.features.inputs import linked
from benchmarks.features.jobs import JOBS, ON_REQUEST, Job, arguments
from benchmarks.features.probe import REPORT

HEADINGS = "Feature", "Usual size", "Usual, s", "Ten times, s", "Ratio", "Peak memory, MB", "Longest stall, ms"


def measure(job: Job, count: int, root: Path, cpu: bool) -> list[dict]:
    """A record for each step."""
    source = job.source(root, count)
    with tempfile.TemporaryDirectory(dir=root) as name:
        scratch = Path(name)
        if job.home:
            linked(source, scratch / "home")
        elif job.edits:  # SQLite writes into its file, so a scan cannot be linked.
            source = (shutil.copytree if (source / "scan.sqlite").exists() else linked)(source, scratch / source.name)
        return [
            record | {"step": step or record["step"]}
            for step, command in ({"": job.command} | job.then).items()
            for record in probe(arguments(command, source, scratch / "out", count), scratch, cpu)
        ]


def probe(words: list[str], scratch: Path, cpu: bool) -> list[dict]:
    environment = os.environ | {"FARWATCH_HOME": str(scratch / "home"), "QT_QPA_PLATFORM": "offscreen"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    start = "cpu" if cpu else str(time.monotonic())
    command = [sys.executable, "-m", "benchmarks.features.probe", start, *words]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(words)} failed:\n{done.stderr[-2000:]}")
    return [json.loads(line.removeprefix(REPORT)) for line in done.stdout.splitlines() if line.startswith(REPORT)]


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="only jobs of this name, or that begin with it")
    parser.add_argument("--folder", type=Path, help="keep the inputs here, and use them again")
    parser.add_argument("--cpu", action="store_true", help="count processor time, for a computer that is busy")
    options = parser.parse_args()
    jobs, known = [] if options.names else list(JOBS), JOBS + ON_REQUEST
    for name in options.names:
        found = [job for job in known if job.name == name] or [job for job in known if job.name.startswith(name)]
        jobs += found or parser.error(f"no job is named {name}. There are: {'; '.join(job.name for job in known)}")
    print_row(*HEADINGS)
    print("|---" * len(HEADINGS) + "|")
    with tempfile.TemporaryDirectory() as scratch:
        root = (options.folder or Path(scratch)).absolute()
        for job in jobs:
            usual, large = (measure(job, job.usual * scale, root, options.cpu) for scale in (1, 10))
            for one, ten in zip(usual, large, strict=True):
                name = f"{job.name}: {one['step']}" if one["step"] else job.name
                times = f"{one['seconds']:.2f}", f"{ten['seconds']:.2f}", f"{ten['seconds'] / one['seconds']:.1f}"
                stalls = f"{1000 * one['stall']:.0f}, {1000 * ten['stall']:.0f}" if one["stall"] else ""
                print_row(name, f"{job.usual:,} {job.unit}", *times, f"{one['peak']:.0f}, {ten['peak']:.0f}", stalls)


if __name__ == "__main__":
    main()
