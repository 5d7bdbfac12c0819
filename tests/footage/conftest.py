"""Small synthetic scenes, and a detector for them that is never wrong, so that the tests are of the scan alone."""

from datetime import datetime

import cv2
import numpy as np
import pytest

from footage.encode import write_video
from footage.evidence import bundle
from footage.query import EventList, Filter
from footage.scan import run, stretch
from footage.store import Store
from inference.card import Card
from inference.model import Model

FPS = 10
LOOKS = {"person": ((250, 10, 10), (10, 26)), "car": ((10, 10, 250), (50, 24)), "fox": ((20, 20, 20), (18, 12))}


class ColourModel(Model):
    """Red things are people and blue things are cars. It knows nothing of foxes."""

    def __init__(self, path, threads=None):
        self.path, self.name, self.classes = path, path.stem, ("person", "car")
        self.card = Card(self.classes, "colours")

    def run(self, canvas):
        columns = []
        for scores, (low, high) in {
            (0.9, 0): ((150, 0, 0), (255, 80, 80)),
            (0, 0.9): ((0, 0, 150), (80, 80, 255)),
        }.items():
            for outline in cv2.findContours(cv2.inRange(canvas, low, high), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[
                0
            ]:
                x, y, width, height = cv2.boundingRect(outline)
                if width * height > 30:
                    columns.append((x + width / 2, y + height / 2, width, height, *scores))
        return np.array(columns, np.float32).reshape(-1, 6).T


class Yard:
    """Films a textured yard of 320 x 240, and scans it."""

    def __init__(self, folder):
        self.footage, self.model = folder / "export", folder / "colours.onnx"
        self.footage.mkdir()
        self.model.write_bytes(b"one")
        self.store = Store(folder / "scan", create=True)
        self.listing = EventList(self.store)
        blotches = np.random.default_rng(0).integers(125, 200, (30, 40), np.uint8)
        self.ground = cv2.cvtColor(cv2.resize(blotches, (320, 240), interpolation=cv2.INTER_CUBIC), cv2.COLOR_GRAY2RGB)

    def film(self, seconds, *things, name="gate_20240601_220000.mp4", weather=None, since=0):
        """A thing is its kind, and then the (time, x, y) of its feet at each turn of its way."""

        def picture(time):
            rgb = self.ground.copy()
            for kind, *way in things:
                (colour, (width, height)), (times, xs, ys) = LOOKS[kind], zip(*way, strict=True)
                if times[0] <= time <= times[-1]:
                    x, y = round(np.interp(time, times, xs)) - width // 2, round(np.interp(time, times, ys))
                    cv2.rectangle(rgb, (x, y - height), (x + width - 1, y - 1), colour, cv2.FILLED)
                    cv2.line(rgb, (x + 3, y - 5), (x + width - 4, y - 5), (255, 255, 255))
            return weather(rgb, time) if weather else rgb

        path = self.footage / name
        path.parent.mkdir(exist_ok=True, parents=True)
        write_video(path, (picture(since + n / FPS) for n in range(round(seconds * FPS))), FPS, key_interval=20)
        return path

    def steps(self):
        return run.scan([self.footage], self.store, self.model)

    def scan(self):
        list(self.steps())
        return self.events()

    def events(self, **wanted):
        return list(self.listing.events(Filter(**wanted)))

    @property
    def camera(self):
        return self.store.recordings()[0].camera

    @staticmethod
    def at(text):
        return datetime.fromisoformat(f"2024-06-01T{text}")


@pytest.fixture
def yard(tmp_path, monkeypatch):
    monkeypatch.setattr(stretch, "STRETCH_SECONDS", 10)
    monkeypatch.setattr(run, "Model", ColourModel)
    monkeypatch.setattr(bundle, "Model", ColourModel)
    made = Yard(tmp_path)
    with made.store:
        yield made
