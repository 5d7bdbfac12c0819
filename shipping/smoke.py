"""Tries a build as a user would meet it: moved to another folder, with nothing of Python's in its environment.

    python -m shipping.smoke dist/Farwatch

On Linux it also looks at the window, so it needs an X display: run it under xvfb-run.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from io import BytesIO
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageGrab

from footage.encode import write_video
from footage.store import Store
from footage.video import Video
from resources import DEMO_CLIP
from widgets.review.cards import CROP_SIDE

PROGRAM = {"win32": "farwatch-cli.exe", "darwin": "Contents/MacOS/farwatch"}.get(sys.platform, "farwatch")
PASSED_ON = ("DISPLAY", "XAUTHORITY", "SYSTEMROOT", "TEMP", "USERNAME", "USERPROFILE")
QT_LIBRARY = re.compile(r"(?:lib)?Qt\d?([A-Z]\w*)(?:-\w+)?\.(?:so|dll|framework)")
QT_LIBRARIES = {"Core", "DBus", "Gui", "OpenGL", "OpenGLWidgets", "Svg", "WaylandClient", "Widgets", "XcbQpa"}
PATIENCE = 300  # Seconds for any one step.
LEAST_MATCHES = 30  # Features of the clip that must be found on the screen, all in their places.
CARD_CORNER = 6  # Pixels of a card's picture that its rounded corners may hide.


class Build:
    def __init__(self, folder: Path) -> None:
        self.folder, self.scratch = folder, folder.parent
        self.clip = next(folder.rglob(DEMO_CLIP.name))
        kept = {name: os.environ[name] for name in PASSED_ON if name in os.environ}
        self._environment = kept | {"HOME": str(self.scratch), "FARWATCH_HOME": str(self.scratch)}

    @contextmanager
    def running(self, *arguments: object) -> Iterator["subprocess.Popen[str]"]:
        command = [str(each) for each in (self.folder / PROGRAM, *arguments)]
        with subprocess.Popen(
            command, cwd=self.scratch, env=self._environment, stdout=subprocess.PIPE, encoding="utf-8"
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    def run(self, *arguments: object) -> str:
        with self.running(*arguments) as process:
            output = process.communicate(timeout=PATIENCE)[0]
        require(process.returncode == 0, f"farwatch {arguments[0]} ended with status {process.returncode}")
        return output

    def detect(self, *options: object) -> list[list[str]]:
        """The labels found in frames 0 and 100 of the demo clip."""
        found = self.scratch / "found.jsonl"
        self.run("detect", self.clip, "--mode", "tiled", "--every", 100, "--out", found, *options)
        lines = map(json.loads, found.read_text("utf-8").splitlines())
        return [[each["label"] for each in line["objects"]] for line in lines]

    def watch(self, *arguments: object, until: Callable[[np.ndarray], bool], fault: str) -> None:
        """Open the window, look at the screen in grey until it is as wanted, and close the window."""
        deadline = time.monotonic() + PATIENCE
        with self.running(*arguments) as window:
            while not until(np.asarray(ImageGrab.grab().convert("L"))):
                require(window.poll() is None, f"the window ended with status {window.returncode}")
                require(time.monotonic() < deadline, fault)
                time.sleep(1)
            window.terminate()
            require(window.wait(PATIENCE) == 0, f"the window closed with status {window.returncode}")
        for log in self.scratch.glob("data/errors.log"):
            require(False, f"the window logged an error:\n{log.read_text('utf-8')}")


def require(condition: object, fault: str) -> None:
    if not condition:
        sys.exit(f"The packaged build failed its check: {fault}")


def check_contents(build: Build) -> None:
    require(build.run("--version").split() == ["Farwatch", version("farwatch")], "it states another version")
    notices = next(build.folder.rglob("notices.txt")).read_text("utf-8")
    for name in ("av", "onnxruntime", "torch"):
        require(f"{name} {version(name)}: " in notices, f"the notices leave out {name}")
    names = (path.name for path in build.folder.rglob("*Qt*") if not path.is_symlink())
    modules = [found[1] for name in names if (found := QT_LIBRARY.match(name))]
    require(modules.count("Core") == 1, f"it should hold one Qt, but holds {modules}")
    require(set(modules) <= QT_LIBRARIES, f"it holds unused parts of Qt: {set(modules) - QT_LIBRARIES}")


def check_detection(build: Build) -> None:
    frames = build.detect()
    require(len(frames) == 2 and all("person" in labels for labels in frames), f"detect found only {frames}")


def check_training(build: Build) -> None:
    (images := build.scratch / "images").mkdir()
    (labels := build.scratch / "labels").mkdir()
    (labels / "classes.txt").write_text("crate\n")
    noise = np.random.default_rng(0)
    for number in range(10):
        picture = noise.integers(0, 160, (96, 96, 3), np.uint8)
        picture[24:72, 36:60] = 255
        Image.fromarray(picture).save(images / f"{number}.png")
        (labels / f"{number}.txt").write_text("0 0.5 0.5 0.25 0.5\n")
    options = "--images", images, "--steps", 2, "--batch", 2, "--crop", 64
    events = build.run("train", labels, "--out", build.scratch / "run", "--json", *options).splitlines()
    last = json.loads(events[-1])
    require(last["event"] == "finished", f"training ended with {last}")
    require(len(build.detect("--model", last["model"])) == 2, "the trained model does not run")


def check_demo(build: Build) -> None:
    """The clip must be on the screen, and be seen to play."""
    with Video(build.clip) as video:
        scene = cv2.cvtColor(video.frame(0).rgb, cv2.COLOR_RGB2GRAY)
    views = set[bytes]()

    def has_played(screen: np.ndarray) -> bool:
        if view := _view_of(scene, screen):
            views.add(view)
        return len(views) >= 3

    build.watch("demo", until=has_played, fault="the demo's clip was not seen to play")


def check_cards(build: Build) -> None:
    """An event's picture must be on the screen. Its footage is gone by then, so only its card can show it."""
    clip, scan = build.scratch / "walk.mp4", build.scratch / "scan"
    with Video(build.clip) as video:
        write_video(clip, (video.frame(index).rgb for index in range(95, 110)), video.fps)
    build.run("scan", clip, "--out", scan)
    events = json.loads(build.run("events", scan, "--json"))
    require(events, "the scan found no events")
    clip.unlink()
    with Store(scan) as store:
        crop = Image.open(BytesIO(store.crop(events[0]["id"]))).convert("L").resize((CROP_SIDE, CROP_SIDE))
    picture = np.asarray(crop)[CARD_CORNER:-CARD_CORNER, CARD_CORNER:-CARD_CORNER]

    def shows_picture(screen: np.ndarray) -> bool:
        """A blank patch differs from it by its variance at least."""
        return bool(cv2.matchTemplate(screen, picture, cv2.TM_SQDIFF).min() / picture.size < picture.var() / 4)

    build.watch(scan, until=shows_picture, fault="an event's card was not seen to get its picture")


def _view_of(scene: np.ndarray, screen: np.ndarray) -> bytes | None:
    """The pixels of the screen that show the scene, if any do."""
    finder = cv2.SIFT.create()
    (scene_points, wanted), (screen_points, shown) = (finder.detectAndCompute(each, None) for each in (scene, screen))
    if len(screen_points) < LEAST_MATCHES:
        return None
    matches = cv2.BFMatcher(crossCheck=True).match(wanted, shown)
    sources = np.array([scene_points[match.queryIdx].pt for match in matches])
    places = np.array([screen_points[match.trainIdx].pt for match in matches])
    placing, agreed = cv2.estimateAffinePartial2D(sources, places)
    if agreed.sum() < LEAST_MATCHES:
        return None
    return cv2.warpAffine(screen, placing, scene.shape[::-1], flags=cv2.WARP_INVERSE_MAP).tobytes()


def main(built: Path) -> None:
    on_screen = [check_demo, check_cards] if sys.platform == "linux" else []
    checks = [check_contents, check_detection, check_training, *on_screen]
    with tempfile.TemporaryDirectory(prefix="moved café ", dir=built.parent) as scratch:
        moved = built.rename(Path(scratch, built.name))
        try:
            for check in checks:
                started = time.monotonic()
                check(Build(moved))
                print(f"{check.__name__} passed in {time.monotonic() - started:.0f} s", flush=True)
        finally:
            moved.rename(built)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
