"""Farwatch beside its peers, one measurement after another: python -m benchmarks [--training]

It takes about a quarter of an hour on two cores, which must have nothing else to do.
"""

import argparse
import subprocess
import sys

from benchmarks.reference import scene

# Nothing was tuned on these seeds and scales.
MEASUREMENTS = (
    "detection wide --seed 9 --scale 0.42",
    "detection wide --seed 10 --modes auto",
    "detection night --every 5",
    "detection stills --every 3 --modes auto",
    "scan quiet",
    "scan long",
    "scan smallest",
    "starters",
    "tracking",
)
TRAINING = ("from_nothing", "tuning", "teach")

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("--training", action="store_true", help="also measure training, which takes 75 minutes more")
training = TRAINING if parser.parse_args().training else ()
for name, *arguments in (
    *map(str.split, MEASUREMENTS),
    ("playback", str(scene("wide", 10))),
    *map(str.split, training),
):
    print("\n#", name, *arguments, flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments], check=True)
