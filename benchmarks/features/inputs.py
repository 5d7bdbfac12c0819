"""Made-up datasets, scans, libraries and runs. Each is made once for a size, and is never changed afterwards."""

import json
import os
import shutil
from datetime import datetime, timedelta
from functools import wraps
from pathlib import Path

import cv2
import numpy as np

from app.train.jobs import OUTPUT_NAME, Job, Kind, State
from converters.voc import VocDocument
from core.atomic import new_folder
from core.dataset import Annotation
from footage.encode import write_video
from footage.recordings import fingerprint
from footage.scan.writer import Writer
from footage.store import Store, trail_facts
from footage.trail import Trail, View
from resources import STARTER_MODELS

CLASSES = ("person", "car", "bicycle", "bus")
PICTURE, FILM = (96, 64), (640, 360)
BOXES, LABEL_FILES = 8, 100  # in an image, and how many different label files there are
FPS, KEY_INTERVAL, CLIP_SECONDS = 10, 10, 10
FIRST_NIGHT = datetime(2024, 6, 1, 22)
EVENTS_PER_RECORDING = 4


def kept(make):
    """`make(folder, count)` becomes `made(root, count)`, which returns the folder."""

    @wraps(make)
    def made(root: Path, count: int) -> Path:
        folder = root / f"{make.__name__}-{count}"
        if not folder.exists():
            with new_folder(folder) as draft:
                make(draft, count)
        return folder

    return made


def linked(source: Path, target: Path) -> Path:
    """A copy that may be edited, since Farwatch replaces a file and never writes into one."""
    return shutil.copytree(source, target, copy_function=os.link, dirs_exist_ok=True)


def picture(rng, size):
    return cv2.resize(rng.integers(0, 256, (8, 12, 3), np.uint8), size)


def annotations(rng, count, size):
    corners = rng.integers(0, (size[0] - 10, size[1] - 24), (count, 2)).tolist()
    return [Annotation(CLASSES[at % len(CLASSES)], (x, y, x + 10, y + 24)) for at, (x, y) in enumerate(corners)]


def write_labels(image, size, boxes):
    image.with_suffix(".xml").write_bytes(VocDocument(image.with_suffix(".xml"), image, size).render(boxes))


@kept
def dataset(folder, count):
    """Pictures that are all different, each with VOC labels of every class."""
    rng = np.random.default_rng(0)
    for number in range(count):
        image = folder / f"{number:06}.jpg"
        image.write_bytes(cv2.imencode(".jpg", picture(rng, PICTURE))[1])
        if number < LABEL_FILES:
            write_labels(image, PICTURE, annotations(rng, BOXES, PICTURE))
        else:
            os.link(folder / f"{number % LABEL_FILES:06}.xml", image.with_suffix(".xml"))


@kept
def crowd(folder, count):
    """One 1080p image with this many boxes."""
    rng, size = np.random.default_rng(0), (1920, 1080)
    cv2.imwrite(folder / "crowd.jpg", picture(rng, size))
    write_labels(folder / "crowd.jpg", size, annotations(rng, count, size))


@kept
def film(folder, seconds):
    scene = picture(np.random.default_rng(0), FILM)
    frames = (np.roll(scene, index, axis=1) for index in range(seconds * FPS))
    write_video(folder / "film.mp4", frames, FPS, key_interval=KEY_INTERVAL)


def clip_name(number):
    """A recorder that starts on motion: a short clip each minute."""
    return f"gate_{FIRST_NIGHT + timedelta(minutes=number):%Y%m%d_%H%M%S}.mp4"


@kept
def recordings(folder, count):
    """One clip of a still scene, each time with another number in an MP4 box that players pass over."""
    write_video(folder / clip_name(0), [picture(np.random.default_rng(0), FILM)] * (CLIP_SECONDS * FPS), FPS)
    clip = (folder / clip_name(0)).read_bytes()
    for number in range(count):
        (folder / clip_name(number)).write_bytes(clip + b"\0\0\0\x10free%08d" % number)


@kept
def scan(folder, count):
    """A finished scan of this many recordings, written straight into its store."""
    footage = recordings(folder.parent, count)
    crop = cv2.imencode(".jpg", picture(np.random.default_rng(0), (64, 64)))[1].tobytes()
    alike = "camera, bytes, modified_ns, clock, duration, width, height, scanned"
    first = f"SELECT ?, ?, ?, {alike} FROM recordings WHERE id = 1"
    copy = f"INSERT INTO recordings (path, stated, fingerprint, {alike}) {first}"
    with Store(folder, create=True) as store, store.database.transaction():
        database = store.database
        Writer(store).register(footage / clip_name(0), "gate")
        database.rows("UPDATE recordings SET scanned = duration")
        for number in range(count):
            if number:
                path, start = footage / clip_name(number), FIRST_NIGHT + timedelta(minutes=number)
                database.rows(copy, (bytes(path), start.isoformat(), fingerprint(path)))
            for at in range(EVENTS_PER_RECORDING):
                _add_event(database, number + 1, CLASSES[at], 2.0 * at + 1, crop)


def _add_event(database, recording, label, start, crop):
    path = np.array([[start, 10, 10, 20, 40], [start + 1, 90, 10, 100, 40]], "<f8")
    trail = Trail(path, FILM, View(round(start * FPS), start, (10, 10, 20, 40), 0.9, 1), votes={label: 1})
    when = {"recording": recording, "start": trail.start, "stop": trail.end}
    looks = {"label": label, "score": 0.9, "height": 30, "picture_height": FILM[1], "route": trail.route.tobytes()}
    event = database.insert("events", {**when, **looks, "still": 0})
    database.insert("trails", {"event": event, "facts": trail_facts(trail), "path": path.tobytes(), "crop": crop})
    database.insert("spans", {**when, "kind": "motion"})


@kept
def library(folder, count):
    """A home whose library holds this many models: a starter model, each time with another doc_string field."""
    content = STARTER_MODELS["improved"].read_bytes()
    for number in range(count):
        (place := folder / "data" / "models" / f"yard-{number}").mkdir(parents=True)
        (place / "model.onnx").write_bytes(content + b"\x32\x06" + b"%06d" % number)


@kept
def runs(folder, count):
    """A home with this many stopped runs, each with the output of 3,000 steps."""
    steps = ({"event": "step", "progress": at / 3000, "losses": [1, 2, 3], "seconds_left": 9} for at in range(3000))
    output = "".join(f"{json.dumps(step)}\n" for step in steps)
    for number in range(count):
        (place := folder / "data" / "runs" / f"run-{number}").mkdir(parents=True)
        Job(place, Kind.TRAIN, "yard", [], created=f"{FIRST_NIGHT + timedelta(number)}", state=State.STOPPED).save()
        (place / OUTPUT_NAME).write_text(output)
