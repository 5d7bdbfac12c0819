"""The labelling window, beside labelme and X-AnyLabeling: python -m benchmarks.label [--labelme PYTHON] [--x PYTHON]

Each PYTHON is that of an environment with that program. It needs an X display with a window manager.
Every program is started as its users start it, and label_probe.py then works it with real key and mouse events.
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

import numpy as np

from benchmarks.reference import DATA
from converters.voc import VocDocument
from core.dataset import Annotation
from core.images import save_image
from footage.video import Video

SIZE = (1920, 1080)
FRAMES, MANY_IMAGES, MANY_BOXES = 30, 50_000, 1000
DRAGGED = (900, 500, 1020, 580)  # Large enough for every program to take a press at its middle as a move.
PATIENCE = 50  # seconds for one run


def boxes(count: int, seed: int) -> list[Annotation]:
    corners = np.random.default_rng(seed).integers(0, (SIZE[0] - 20, SIZE[1] - 40), (2 * count, 2)).tolist()
    clear = [(x, y) for x, y in corners if not (860 < x < 1060 and 440 < y < 620)]
    return [Annotation("person", (x, y, x + 10, y + 24)) for x, y in clear[: count - 1]] + [Annotation("car", DRAGGED)]


def write_labels(image: Path, annotations: list[Annotation]) -> None:
    """As VOC for Farwatch, and as the JSON that both of the others use."""
    image.with_suffix(".xml").write_bytes(VocDocument(image.with_suffix(".xml"), image, SIZE).render(annotations))
    common = {"group_id": None, "shape_type": "rectangle", "flags": {}}
    shapes = [{"label": item.label, "points": [item.box[:2], item.box[2:]], **common} for item in annotations]
    about = {"imagePath": image.name, "imageData": None, "imageWidth": SIZE[0], "imageHeight": SIZE[1]}
    image.with_suffix(".json").write_text(json.dumps({"version": "4.0.0", "flags": {}, "shapes": shapes, **about}))


def make_folders(root: Path) -> None:
    """Street scenes with 8 boxes each: 30 of them, and 50,000 links to those, half labelled. And one with 1,000."""
    for name in ("few", "many", "crowd"):
        (root / name).mkdir(parents=True)
    with Video(DATA / "data" / "clips" / "street_night.mp4") as video:
        for index in range(FRAMES):
            save_image(root / "few" / f"f{index}.jpg", video.frame(index).rgb)
            write_labels(root / "few" / f"f{index}.jpg", boxes(8, index))
    for index in range(MANY_IMAGES):
        for suffix in (".jpg", ".xml", ".json") if index < MANY_IMAGES // 2 else (".jpg",):
            os.link(root / "few" / f"f{index % FRAMES}{suffix}", root / "many" / f"f{index}{suffix}")
    shutil.copyfile(root / "few" / "f0.jpg", root / "crowd" / "f0.jpg")


def probe(program: str, python: str, task: str, root: Path) -> dict[str, float]:
    """Empty if the program took too long."""
    if task == "crowd":
        write_labels(root / "crowd" / "f0.jpg", boxes(MANY_BOXES, 0))
    with tempfile.TemporaryDirectory() as home:  # No program finds the settings of an earlier run.
        places = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "FARWATCH_HOME"), home)
        environment = os.environ | places | {"RESOURCE_NAME": program}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        command = [python, Path(__file__).with_name("label_probe.py"), program, root / task, str(time.time())]
        try:
            done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=PATIENCE)
        except subprocess.TimeoutExpired:
            return {}
    if done.returncode:
        sys.exit(f"{program} failed:\n{done.stderr[-2000:]}")
    return dict(json.loads(done.stdout.splitlines()[-1]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labelme", metavar="PYTHON")
    parser.add_argument("--x", metavar="PYTHON")
    parser.add_argument("--runs", type=int, default=3, help="of Farwatch, whose median is shown; the others get one")
    parser.add_argument("--tasks", nargs="+", default=["few", "many", "crowd"])
    parser.add_argument("--folder", type=Path, help="keep the images here, and use them again")
    options = parser.parse_args()
    programs = {"farwatch": sys.executable, "labelme": options.labelme, "x-anylabeling": options.x}
    with tempfile.TemporaryDirectory() as scratch:
        root = options.folder or Path(scratch)
        if not (root / "crowd").exists():
            make_folders(root)
        for program, python in programs.items():
            count = options.runs if program == "farwatch" else 1
            if python and count:
                probe(program, python, "warm-up", root)
                for task in options.tasks:
                    runs = [probe(program, python, task, root) for _ in range(count)]
                    figures = [f"{name} {np.median([run[name] for run in runs]):.3g}" for name in runs[0]]
                    print(f"{program:14}{task:6}", "; ".join(figures) or f"over {PATIENCE} s", flush=True)


if __name__ == "__main__":
    main()
