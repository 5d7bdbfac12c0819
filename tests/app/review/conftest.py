from pathlib import Path

import pytest

from app.review import analysis
from app.workspace import Request
from footage.evidence import bundle
from footage.scan import run
from tests.footage.conftest import ColourModel, Yard, yard  # noqa: F401  A fixture.

SLOW = 20_000
WALKER = ("person", (0, 30, 200), (4, 290, 200))
LATE_CAR = ("car", (2, 40, 80), (4, 200, 80))


class Stand(ColourModel):
    """The baseline is blind to cars, which gives the two something to disagree on."""

    passes = 0

    def run(self, canvas):
        Stand.passes += 1
        found = super().run(canvas)
        found[4:] *= 0.7  # Well within the confidence slider's range.
        return found[:, found[5] == 0] if self.name == "baseline" else found


@pytest.fixture
def models(monkeypatch):
    monkeypatch.setattr(analysis, "load_model", lambda name: Stand(Path(name)))
    monkeypatch.setattr(bundle, "Model", ColourModel)
    return Stand


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """Four seconds at 10 frames a second. The walker's middle is at x = 30 + 6.5 × the frame number."""
    made = Yard(tmp_path_factory.mktemp("clip"))
    with made.store:
        return made.film(4, WALKER, LATE_CAR, name="walk.mp4")


@pytest.fixture(scope="session")
def night(tmp_path_factory):
    """A scan of two files across midnight, with a gap between: a person, a car, and another person."""
    made = Yard(tmp_path_factory.mktemp("night"))
    with made.store, pytest.MonkeyPatch.context() as patch:
        patch.setattr(run, "Model", ColourModel)
        visits = ("person", (4, 30, 200), (6, 130, 200)), ("car", (13, 150, 80), (15, 280, 80))
        made.film(20, *visits, name="gate_20240601_235930.mp4")
        made.film(8, ("person", (3, 200, 220), (5, 300, 220)), name="gate_20240602_000020.mp4")
        made.scan()
    return made.store.folder


@pytest.fixture
def review(window, models):
    return window.visit("review")


@pytest.fixture
def settled(qtbot, review):
    """Waits until the frame asked for is on screen with its overlays, and returns the shot."""

    def wait():
        player = review.player

        def ready():
            shot = player.shot
            return bool(shot and shot.frame.index == player.index and None not in shot.marks)

        qtbot.waitUntil(ready, timeout=SLOW)
        return player.shot

    return wait


@pytest.fixture
def paused(qtbot, review, clip, settled):
    """Opens the clip with these models, stopped on its first frame."""

    def open_with(*names):
        with qtbot.waitSignal(review.player.playing_changed, timeout=SLOW):
            review.shell.open_in("review", Request(clip, models=names))
        review.player.pause()
        review.player.seek_frame(0)
        return settled()

    return open_with
