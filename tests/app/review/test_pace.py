"""Pacing, against a clock that only the pretended model advances."""

from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest

from app.review import shots
from app.review.analysis import Analysis, Choice
from app.review.navigator import next_busy
from app.review.reel import Reel
from footage.video import Video


@pytest.fixture
def play(clip, models, monkeypatch):
    def at(speed, cost):
        clock = SimpleNamespace(now=0.0)
        monkeypatch.setattr(shots, "time", SimpleNamespace(perf_counter=lambda: clock.now))

        class Slow(Analysis):
            def analyse(self, frame, check):
                clock.now += cost * (not self.has(frame.index))
                super().analyse(frame, check)

        with Video(clip) as video:
            reel = Reel(video)
            analysis = Slow(Choice("improved"), reel.times)
            cues = list(shots.Pace(reel, [analysis], speed, lambda: None).shots(0, 39))
        return [shot for shot, _ in cues], sum(wait for _, wait in cues), np.flatnonzero(analysis.activity >= 0)

    return at


def test_a_quick_model_sees_every_frame(play):
    shown, seconds, analysed = play(speed=1, cost=0.05)
    assert len(shown) == len(analysed) == 40 and seconds == pytest.approx(3.9)


def test_a_slower_model_sees_fewer_and_the_frames_between_get_their_own_boxes(play):
    shown, seconds, analysed = play(speed=1, cost=0.15)
    assert len(shown) == 40 and len(analysed) < 24 and seconds == pytest.approx(3.9)
    for shot in shown:
        (person,) = [mark for mark in shot.marks[0] if mark.label == "person"]
        assert person.box[0] == pytest.approx(25 + 6.5 * shot.frame.index, abs=2)


def test_a_very_slow_model_slows_playback_instead_of_leaving_seconds_unseen(play):
    _, seconds, analysed = play(speed=1, cost=2)
    assert max(later - earlier for earlier, later in pairwise(analysed)) <= 4
    assert seconds > 15


def test_high_speed_drops_frames_and_keeps_time(play):
    shown, seconds, _ = play(speed=16, cost=0.05)
    assert len(shown) < 10 and seconds == pytest.approx(3.9 / 16)
    assert all(shot.marks[0] is not None for shot in shown)


@pytest.mark.parametrize(
    ("moment", "busy"), [(0, (9, 34)), (15, (15, 34)), (34, (49, 52)), (52, None)], ids=["before", "in", "after", "end"]
)
def test_overlapping_events_play_as_one_run(moment, busy):
    assert next_busy(np.array([(10, 30), (12, 14), (31, 33), (50, 51)], float), moment) == busy
