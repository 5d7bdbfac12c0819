"""Each reader either reads a damaged file or refuses it with a message, within a cap on time and memory.

FARWATCH_MUTATIONS multiplies the number of seeds.
"""

import os
import random
import resource
import shutil
import signal
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
from PIL import Image

from app import catalogue
from app.evaluation.result import read_result
from app.label import places
from app.label.editor import Editor
from app.settings import Preferences
from app.train.jobs import stored_jobs
from converters.check import check_dataset
from converters.choices import Images, Target
from converters.discover import read_dataset
from converters.export import write_dataset
from converters.ledger import read_record
from core.errors import UserError
from core.images import inspect_image, load_image
from core.origin import read_origin
from footage.evidence.manifest import verify
from footage.query import EventList
from footage.store import Store
from footage.video import Video
from inference.card import METADATA_KEY, Card
from inference.model import Model
from tests.converters.making import picture, write
from tests.faults.mutating import mutated
from training.checkpoint import load_checkpoint
from training.plan import Plan

CPU_SECONDS, MORE_MEMORY = 5, 2**30
CVAT = """<annotations><meta><labels><label><name>car</name></label></labels></meta>
<image name="a.png" width="64" height="48"><box label="car" xtl="4" ytl="4" xbr="12" ybr="24" rotation="10"/>
<polygon label="car" points="1,1;9,2;5,9"/><ellipse label="car" cx="20" cy="20" rx="4" ry="3"/></image></annotations>"""


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    """The stored samples, and one of each format that Farwatch reads but does not own."""
    top = Path(shutil.copytree(Path(__file__).parents[1] / "stored" / "1", tmp_path_factory.mktemp("samples") / "1"))
    write_dataset(read_dataset(top / "labels"), top / "coco", Target.COCO)
    for name, text in {"cvat/annotations.xml": CVAT, "visdrone/a.txt": "4,4,8,20,1,1,0,0\n9,9,5,5,0,0,0,0\n"}.items():
        shutil.copy(top / "labels/a.png", write(top / name, text).parent)
    pixels, turned = Image.fromarray(picture(0, (32, 24))), Image.Exif()
    turned[0x112] = 6
    for suffix in ("jpg", "png", "bmp", "tif", "webp", "ppm"):
        pixels.save(top / f"image.{suffix}", exif=turned)
    (top / "split/classes.txt").unlink()
    write(top / "card.json", Model(top / "data/models/tiny/model.onnx").card.metadata()[METADATA_KEY])
    shutil.copytree(top / "run", top / "data/runs/yard-1")
    return top


def dataset(top, path):
    checked = check_dataset(read_dataset(top / path.relative_to(top).parts[0]))
    with tempfile.TemporaryDirectory(dir=top) as out:
        for target in Target:
            write_dataset(checked, Path(out, target), target, Images.NONE)


def labels(top, path):
    dataset(top, path)
    editor = Editor.open(top / path.relative_to(top).parts[0])
    for sheet in map(editor.sheet, editor.layout.images):
        if sheet.document:
            sheet.document.render(sheet.labels.annotations[::-1], verified=True)


def image(top, path):
    read_origin(path)
    assert inspect_image(path).size == load_image(path).shape[1::-1]


def video(top, path):
    with Video(path, threads=1) as opened:
        opened.frame(opened.frame_count - 1).rgb  # noqa: B018
        opened.frame(0).rgb  # noqa: B018


def scan(top, path):
    with Store(path.parent) as store:
        for event in EventList(store).events():
            event.summary()
            store.spans(event.recording)


def settings(top, path):
    preferences = Preferences()
    places.remember(preferences, places.recall(preferences, places.last_folder(preferences) or top))
    preferences.save()


READERS = [  # a file, what reads it, and how many seeds its speed allows
    ("labels/a.xml", labels, 20),
    ("split/labels/train/a.txt", labels, 15),
    ("split/data.yaml", labels, 15),
    ("split/farwatch-marks.json", dataset, 20),
    ("coco/annotations/instances_default.json", dataset, 25),
    ("cvat/annotations.xml", dataset, 20),
    ("visdrone/a.txt", dataset, 15),
    ("split/farwatch-split.json", lambda _, path: read_record(path), 40),
    *((name, image, 40) for name in ["frame.jpg", *(f"image.{each}" for each in ("jpg", "png", "bmp", "tif", "webp"))]),
    ("image.ppm", image, 40),
    ("bundle/event-1/original.mp4", video, 25),
    ("bundle/manifest.json", lambda _, path: verify(path.parent), 30),
    ("scan/scan.sqlite", scan, 60),
    ("card.json", lambda _, path: Card.from_metadata({METADATA_KEY: path.read_text(errors="replace")}, path), 60),
    ("data/models/tiny/model.onnx", lambda _, path: Model(path, threads=1), 40),
    ("data/models/tiny/entry.json", lambda *_: catalogue.entry("tiny").record(), 15),
    ("data/models/.default.json", lambda *_: catalogue.entry("tiny").record(), 15),
    ("data/settings.json", settings, 30),
    ("data/runs/yard-1/job.json", lambda *_: stored_jobs(), 40),
    ("run/run.json", lambda _, path: Plan.load(path.parent), 60),
    ("run/result.json", lambda _, path: read_result(path), 40),
    ("run/checkpoint.pt", lambda _, path: load_checkpoint(path), 8),
]

FAILED_ONCE = {
    "split/farwatch-marks.json": [156, 169],
    "image.jpg": [250],
    "image.webp": [379],
    "bundle/event-1/original.mp4": [152],
    "scan/scan.sqlite": [100, 101, 277, 538],
}


@contextmanager
def capped():
    def too_slow(*_):
        pytest.fail(f"it took over {CPU_SECONDS} s of CPU")

    usual = resource.getrlimit(resource.RLIMIT_AS)
    handler = signal.signal(signal.SIGPROF, too_slow)
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + MORE_MEMORY, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, usual)
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, handler)


@pytest.mark.filterwarnings("ignore::UserWarning")  # Pillow's and torch's remarks on the damage.
@pytest.mark.parametrize(("name", "read", "seeds"), READERS, ids=[name for name, *_ in READERS])
def test_a_damaged_file_is_read_or_refused(samples, monkeypatch, name, read, seeds):
    monkeypatch.setenv("FARWATCH_HOME", str(samples))
    path, crashes = samples / name, {}
    sound = path.read_bytes()
    read(samples, path)
    for seed in [*range(seeds * int(os.environ.get("FARWATCH_MUTATIONS", 1))), *FAILED_ONCE.get(name, ())]:
        path.write_bytes(mutated(sound, random.Random(f"{name} {seed}")))
        try:
            with capped(), suppress(UserError):
                read(samples, path)
        except Exception as error:
            crashes[f"{error!r:.200}"] = seed
    path.write_bytes(sound)
    assert not crashes, "\n".join(f"seed {seed}: {error}" for error, seed in crashes.items())


def test_the_caps_hold(monkeypatch):
    monkeypatch.setattr(sys.modules[__name__], "CPU_SECONDS", 0.02)
    with pytest.raises(MemoryError), capped():
        bytes(2 * MORE_MEMORY)
    with pytest.raises(pytest.fail.Exception), capped():
        while True:
            pass
