"""What the panes show: which models in which modes, or the results of the scan."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from app.library import DEFAULT_MODEL, default_model, model_names
from app.review.analysis import Analysis, Choice, Overlays
from app.review.captions import MODES, captions_of, model_title
from app.review.comparison import next_disagreement, scenes_of
from app.review.reel import Reel
from app.review.scanned import Scanned
from app.review.shots import Shot
from app.review.styling import Styling
from core.detections import NO_TRACK
from core.overlay import Mark
from footage.recordings import Recording
from footage.store import Store
from inference.settings import Mode
from widgets.review.scene import Look

if TYPE_CHECKING:
    from app.review.workspace import ReviewWorkspace

BASELINE = "baseline"
ANALYSES_KEPT = 8


class Viewing:
    def __init__(self, review: "ReviewWorkspace") -> None:
        self._review, self._player, self._stage, self._bar = review, review.player, review.stage, review.transport
        self.main = Choice(DEFAULT_MODEL)
        self.rival: Choice | None = None  # in the left pane, when side by side
        self.from_scan = False  # for a single pane
        self.picked: Mark | None = None
        self._styling = Styling(review, lambda: self.show(self._player.shot))
        self._usual_mode = Mode.AUTO  # to go back to after comparing modes
        self._model_chosen = self._had_events = False
        self._scanned: Scanned | None = None
        self._analyses: OrderedDict[object, Analysis] = OrderedDict()
        self._reported: set[str] = set()
        self._search = review.worker("Looking for a disagreement")
        self._connect()

    @property
    def live(self) -> Analysis | None:
        """The main model's analysis, unless the scan's results are on show."""
        source = self._player.sources[-1] if self._player.sources else None
        return source if isinstance(source, Analysis) else None

    @property
    def model_in_use(self) -> str:
        """For a new scan. One that was only compared is not used unless it is on show."""
        return self.main.model if self.live or self._model_chosen else default_model()

    def reset(self, models: Sequence[str], from_scan: bool) -> None:
        """For newly opened footage."""
        self._analyses.clear()
        self._reported.clear()
        self.main = Choice(models[-1] if models else default_model())
        self.rival = Choice(models[0]) if len(models) > 1 else None
        self.from_scan, self._model_chosen = from_scan and not models, False
        self._stage.screens[0].fit()
        self._rearrange()

    def sources_for(self, reel: Reel, recording: Recording, store: Store) -> list[Overlays]:
        """For a recording that is about to be played."""
        self._scanned = Scanned(store, recording, reel)
        self._scanned.still = self._review.browser.filter.still
        self._forget_tracks()
        return self._sources(reel)

    def follow_scan(self) -> None:
        """After the scan has found more, or another part of it is listed."""
        recording = self._review.navigator.recording
        if self._scanned and recording:
            self._scanned.recording, self._scanned.still = recording, self._review.browser.filter.still
            if self._scanned in self._player.sources and not self._player.playing:
                self._player.set_sources(self._player.sources)

    def show_scan(self) -> None:
        if not self.from_scan and not self.rival:
            self.from_scan = True
            self._rearrange()

    def show(self, shot: Shot | None) -> None:
        if live := self.live:
            self._styling.follow_model(live)
        self._report_failures()
        look = self.shown_look
        self._stage.present(scenes_of(shot, look) if shot else (), captions_of(self._player.sources), look)

    @property
    def shown_look(self) -> Look:
        """Everything that a scan listed is drawn, however sure it was."""
        return self._styling.look if self.live else replace(self._styling.look, confidence=0)

    @property
    def shown_marks(self) -> tuple[Mark, ...]:
        """In the main model's pane."""
        scene = self._stage.screens[bool(self.rival)].scene
        return (scene.marks or ()) if scene else ()

    def release_pins(self) -> None:
        self.picked = None
        for screen in self._stage.screens:
            screen.set_pinned(set())

    def _connect(self) -> None:
        review, commands = self._review, self._review.commands
        screen = self._stage.screens[0]
        review.bind(disagreement=self._find_disagreement, pin_next=self._pin_next, fit=screen.fit)
        review.bind(zoom_in=lambda: screen.zoom_by(1.5), zoom_out=lambda: screen.zoom_by(1 / 1.5))
        commands["compare"].triggered.connect(self._compare_models)
        commands["compare_modes"].triggered.connect(self._compare_modes)
        for side, pane in enumerate(self._stage.panes):
            pane.model_button.choices.aboutToShow.connect(partial(self._offer_models, side))
            pane.mode_button.choices.aboutToShow.connect(partial(self._offer_modes, side))
            pane.screen_view.picked.connect(partial(self._pick, side))
        self._player.shown.connect(self.show)
        review.shell.models_changed.connect(self._analyses.clear)

    def _sources(self, reel: Reel) -> list[Overlays]:
        if self.from_scan and self._scanned and not self.rival:
            return [self._scanned]
        return [self._analysis(choice, reel) for choice in (self.rival, self.main) if choice]

    def _analysis(self, choice: Choice, reel: Reel) -> Analysis:
        key = choice, reel.video.path, reel.video.size, reel.video.frame_count, reel.video.fps
        if key not in self._analyses or self._analyses[key].failure:
            self._analyses[key] = Analysis(choice, reel.times)
        self._analyses.move_to_end(key)
        if len(self._analyses) > ANALYSES_KEPT:
            self._analyses.popitem(last=False)
        return self._analyses[key]

    def _rearrange(self) -> None:
        rival, commands = self.rival, self._review.commands
        modes = rival is not None and (rival.model, rival.mode, self.main.mode) == (
            self.main.model,
            Mode.WHOLE,
            Mode.TILED,
        )
        commands["compare"].setChecked(rival is not None and not modes)
        commands["compare_modes"].setChecked(modes)
        commands["disagreement"].setVisible(rival is not None)
        self._stage.set_side_by_side(rival is not None)
        self._bar.confidence.setEnabled(rival is not None or not self.from_scan)
        self._forget_tracks()
        self._reported.clear()
        reel, shot = self._player.reel, self._player.shot
        if reel:
            self._player.set_sources(self._sources(reel))
            self._player.shot = shot and Shot(shot.frame, (None,) * len(self._player.sources))
            self.show(self._player.shot)

    def _forget_tracks(self) -> None:
        self._search.cancel()
        self.picked = None
        for screen in self._stage.screens:
            screen.forget_tracks()

    def _compare_models(self, wanted: bool) -> None:
        self._make_room(wanted)
        self._leave_mode_comparison()
        self.rival = (
            replace(self.main, model=DEFAULT_MODEL if self.main.model == BASELINE else BASELINE) if wanted else None
        )
        self._rearrange()

    def _compare_modes(self, wanted: bool) -> None:
        self._make_room(wanted)
        if wanted:
            self._usual_mode = self.main.mode
            self.rival, self.main = replace(self.main, mode=Mode.WHOLE), replace(self.main, mode=Mode.TILED)
        else:
            self._leave_mode_comparison()
            self.rival = None
        self._rearrange()

    def _make_room(self, comparing: bool) -> None:
        """Two panes need the event list's width. It comes back afterwards."""
        events = self._review.commands["events"]
        if comparing and not self.rival:
            self._had_events = events.isChecked()
        events.setChecked(not comparing and (self._had_events or events.isChecked()))

    def _leave_mode_comparison(self) -> None:
        if self.rival and self.rival.mode is not self.main.mode:
            self.main = replace(self.main, mode=self._usual_mode)

    def _choice(self, side: int) -> Choice:
        return self.rival if self.rival and side == 0 else self.main

    def choose(self, side: int, model: str | None = None, mode: Mode | None = None) -> None:
        choice = Choice(model or self._choice(side).model, mode or self._choice(side).mode)
        if self.rival and side == 0:
            self.rival = choice
        else:
            self.main, self._usual_mode = choice, mode or self._usual_mode
            self._model_chosen |= model is not None
        self.from_scan = False
        self._rearrange()

    def _offer_models(self, side: int) -> None:
        button = self._stage.panes[side].model_button
        button.choices.clear()
        if not self.rival:
            button.offer("Scan results", self.show_scan, self.from_scan)
            button.choices.addSeparator()
        current = self._choice(side).model
        for name in dict.fromkeys([*model_names(), current]):
            button.offer(model_title(name), partial(self.choose, side, name), bool(self.live) and name == current)
        button.offer("A model file…", partial(self._choose_file, side))

    def _choose_file(self, side: int) -> None:
        if path := self._review.ask_file("Choose a model", "Models (*.onnx)"):
            self.choose(side, str(path))

    def _offer_modes(self, side: int) -> None:
        button = self._stage.panes[side].mode_button
        button.choices.clear()
        for mode, (title, purpose) in MODES.items():
            button.offer(f"{title}: {purpose}", partial(self.choose, side, mode=mode), mode is self._choice(side).mode)

    def _report_failures(self) -> None:
        for failure in {source.failure for source in self._player.sources} - self._reported - {""}:
            self._reported.add(failure)
            self._review.shell.messages.fail(failure)

    def _pick(self, side: int, mark: Mark | None) -> None:
        """Only in the main pane: the rival's track ids stand for other objects."""
        self.picked = mark if side == bool(self.rival) else None

    def _pin_next(self) -> None:
        screen = self._stage.screens[bool(self.rival)]
        marks = [mark for mark in self.shown_marks if mark.track != NO_TRACK]
        marks.sort(key=lambda mark: (mark.track <= max(screen.pinned, default=0), mark.track))
        self.picked = marks[0] if marks else None
        screen.set_pinned({mark.track for mark in marks[:1]})

    def _find_disagreement(self) -> None:
        player = self._player
        reel, sources, look, start = player.reel, player.sources, self._styling.look, player.index
        if reel is None or len(sources) < 2:
            return
        player.pause()

        def arrive(index: int | None) -> None:
            if index is None:
                self._review.shell.messages.say("There is no new disagreement between here and the end of this video.")
            elif (player.reel, player.index, player.playing) == (reel, start, False):
                player.seek_frame(index)

        self._search.run(lambda job: next_disagreement(reel, sources, look, start, job), arrive)
