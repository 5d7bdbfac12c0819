"""The headline measurements, one after another: python -m benchmarks

It takes about a quarter of an hour on two cores, which must have nothing else to do.
"""

import subprocess
import sys

from benchmarks.reference import scene

# Nothing was tuned on these seeds and scales.
MEASUREMENTS = (
    "detection wide --seed 7",
    "detection wide --seed 8 --scale 0.4 --modes auto",
    "detection night --every 5",
    "detection stills --every 3 --modes auto",
    "scan quiet",
    "scan smallest",
    "starters",
    "tracking",
)

for name, *arguments in (*map(str.split, MEASUREMENTS), ("playback", str(scene("wide", 7)))):
    print("\n#", name, *arguments, flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments], check=True)
