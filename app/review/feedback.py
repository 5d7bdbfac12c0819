"""From Review back to training: one key for a miss, one for a false alarm, and teaching a camera."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from app.label.inbox import send_frame
from app.review.captions import model_title
from app.review.scanned import Scanned
from app.workspace import Request
from core.annotations import Proposal
from core.dataset import Annotation
from footage.events import Verdict
from footage.recordings import Recording
from footage.spans import Span
from footage.trail import MOTION

if TYPE_CHECKING:
    from app.review.workspace import ReviewWorkspace

AROUND_MISTAKE = 5.0  # seconds


class Feedback:
    def __init__(self, review: "ReviewWorkspace") -> None:
        self._review = review
        review.bind(missed=self._send_shown, false_alarm=self._false_alarm, teach=self._teach)

    def last_mistake(self, recordings: Sequence[Recording]) -> tuple[Recording, Span] | None:
        """The stretch around the frame last sent, if it came from one of these."""
        video = self._review.preferences.get("review.mistake.video", "")
        seconds = self._review.preferences.get("review.mistake.seconds", 0.0)
        around = max(seconds - AROUND_MISTAKE, 0), seconds + AROUND_MISTAKE
        return next(((each, around) for each in recordings if str(each.path) == video), None)

    def _false_alarm(self) -> None:
        """The box that the user clicked is the false one; failing that, the current event."""
        review, event, picked = self._review, self._review.triage.event, self._review.viewing.picked
        if picked or event is None or review.viewing.live or review.browser.row is None:
            self._send_shown(leave_out=picked.track if picked else None)
            return
        if event.id in {mark.track for mark in review.viewing.shown_marks}:
            self._send_shown(leave_out=event.id)
        else:  # It has played to its end, and is out of sight.
            self._send(event.recording, event.trail.best.frame, event.trail.best.time, [])
        review.triage.judge(Verdict.DISMISSED)

    def _send_shown(self, leave_out: int | None = None) -> None:
        """The other boxes go with the frame as proposals, so that only the mistake is left to deal with."""
        review, live = self._review, self._review.viewing.live
        shot, recording = review.player.shot, review.navigator.recording
        if shot is None or recording is None:
            return
        model = model_title(live.choice.model) if live else recording.model
        marks, source = review.viewing.shown_marks, review.player.sources[-1]
        if isinstance(source, Scanned):  # A parked car left out would be learnt as background.
            marks += source.unshown(shot.frame.index)
        proposals = [
            Proposal(Annotation(mark.label, mark.box, model=model), mark.score)
            for mark in marks
            if mark.label != MOTION and mark.track != leave_out
        ]
        self._send(recording, shot.frame.index, shot.frame.time, proposals)

    def _send(self, recording: Recording, index: int, seconds: float, proposals: list[Proposal]) -> None:
        self._review.preferences.set("review.mistake.video", str(recording.path))
        self._review.preferences.set("review.mistake.seconds", seconds)
        send_frame(self._review, recording.path, index, proposals, recording.camera.pixel_aspect)

    def _teach(self) -> None:
        if recording := self._review.navigator.recording:
            self._review.shell.open_in("train", Request(recording.path, pixel_aspect=recording.camera.pixel_aspect))
