"""10,000 VOC files to YOLO, beside globox and supervision: python -m benchmarks.convert PEERS_PYTHON

PEERS_PYTHON is the interpreter of an environment that has both. Times are of whole processes, start-up included.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from benchmarks.reference import DATA

GLOBOX = """
import shutil, sys
from globox import AnnotationSet
source, out, images = sys.argv[1:]
labels = AnnotationSet.from_pascal_voc(f"{source}/Annotations")
ids = {name: index for index, name in enumerate(sorted({box.label for box in labels.all_boxes}))}
labels.save_yolo_darknet(f"{out}/labels", label_to_id=ids)
if images == "copy":  # globox has no part in this, but its user has to do it.
    shutil.copytree(f"{source}/JPEGImages", f"{out}/images", copy_function=shutil.copyfile)
"""
SUPERVISION = """
import sys
import supervision
source, out, images = sys.argv[1:]
dataset = supervision.DetectionDataset.from_pascal_voc(f"{source}/JPEGImages", f"{source}/Annotations")
dataset.as_yolo(f"{out}/images" if images == "copy" else None, f"{out}/labels", f"{out}/data.yaml")
"""


def make_dataset(folder: Path, count: int) -> None:
    """VOC 2007's files, over and over under new names."""
    voc = DATA / "data" / "voc2007"
    for part in ("Annotations", "JPEGImages"):
        (folder / part).mkdir(parents=True)
    for number, label in enumerate(islice(cycle(sorted(voc.glob("Annotations/*.xml"))), count)):
        name = f"{number:06}"
        text = label.read_text("utf-8").replace(f"{label.stem}.jpg", f"{name}.jpg")
        (folder / "Annotations" / f"{name}.xml").write_text(text, "utf-8")
        shutil.copyfile(voc / "JPEGImages" / f"{label.stem}.jpg", folder / "JPEGImages" / f"{name}.jpg")


def command(tool: str, peers: Path, source: Path, out: Path, images: str) -> list[str | Path]:
    if tool == "farwatch":
        return [sys.executable, "main.py", "convert", source, out, "--to", "yolo", "--image-files", images]
    return [peers, "-c", GLOBOX if tool == "globox" else SUPERVISION, source, out, images]


def timed(arguments: list[str | Path]) -> float:
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
    start = time.perf_counter()
    subprocess.run(arguments, check=True, capture_output=True, env=environment)
    return time.perf_counter() - start


def rows_in(out: Path) -> np.ndarray:
    text = " ".join(path.read_text() for path in sorted(out.glob("labels/*.txt")))
    return np.array(text.split(), float).reshape(-1, 5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path)
    parser.add_argument("--files", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--tools", nargs="+", default=["globox", "supervision"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "voc")
        make_dataset(source, options.files)
        for images in ("none", "copy"):
            seconds: dict[str, float] = {}
            for tool in ("farwatch", *options.tools):
                runs = 1 if tool == "supervision" else options.runs  # It decodes every image, and is far behind.
                outs = [Path(scratch, f"{tool}-{images}-{run}") for run in range(runs)]
                for out in outs:
                    out.mkdir()
                seconds[tool] = np.median([timed(command(tool, options.peers, source, out, images)) for out in outs])
                rows, ours = rows_in(outs[0]), rows_in(Path(scratch, f"farwatch-{images}-0"))
                apart = np.abs(rows - ours).max() if rows.shape == ours.shape else np.inf
                print(
                    f"images: {images}  {tool:12} {seconds[tool]:6.2f} s  {seconds[tool] / seconds['farwatch']:5.2f}×"
                    f"  {len(rows):,} boxes, at most {apart:.1g} from ours",
                    flush=True,
                )


if __name__ == "__main__":
    main()
