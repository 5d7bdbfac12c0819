from PySide6.QtCore import QObject

from app.review.analysis import Analysis, Choice
from app.review.player import Player
from app.review.reel import Reel
from app.workers import Worker
from footage.video import Video


def test_a_paused_frame_gets_boxes_that_a_cancelled_job_finishes_just_after_its_picture(qtbot, clip, models):
    class Overtaken(Analysis):
        """The frame's analysis ends in the instant after its marks were asked for in vain."""

        def marks(self, index):
            known = super().marks(index)
            if known is None:
                self.analyse(reel.frame(index, lambda: None), lambda: None)
            return known

    owner, shots = QObject(), []
    player = Player(owner)
    player.shown.connect(shots.append)
    with Video(clip) as video:
        reel = Reel(video)
        player.load(reel, [Overtaken(Choice("improved"), reel.times)])
        qtbot.waitUntil(lambda: not player.findChild(Worker).busy, timeout=20_000)
    assert shots[0].marks == (None,)
    assert [mark.label for mark in shots[-1].marks[0] or ()] == ["person"]
