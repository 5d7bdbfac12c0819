"""How the panes draw: which overlays, which classes, and from what confidence."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from app.review.analysis import Analysis
from widgets.review.scene import Look

if TYPE_CHECKING:
    from app.review.workspace import ReviewWorkspace

SWITCHES = ("boxes", "tags", "trails", "insets", "brighten")


class Styling:
    def __init__(self, review: "ReviewWorkspace", redraw: Callable[[], object]) -> None:
        self._review, self._player, self._bar, self._redraw = review, review.player, review.transport, redraw
        self.look = Look()
        self._confidence_chosen = False
        for name in SWITCHES:
            remembered = name in ("tags", "trails", "insets")
            on = review.preferences.get(f"review.{name}", True) if remembered else getattr(self.look, name)
            review.commands[name].setChecked(on)
            self.look = self.look.switched(name, on)
            review.bind(**{name: partial(self._switch, name)})
        self._bar.classes.choices.aboutToShow.connect(self._offer_classes)
        self._bar.confidence.setValue(round(self.look.confidence * 100))
        self._bar.confidence.valueChanged.connect(self._set_confidence)

    def follow_model(self, live: Analysis) -> None:
        """Each model is shown from its own confidence, until the user moves the slider."""
        if live.confidence and not self._confidence_chosen:
            self._bar.confidence.setValue(round(live.confidence * 100))
            self._confidence_chosen = False  # The slider took that for the user's doing.
            if isinstance(rival := self._player.sources[0], Analysis):
                self.look = replace(self.look, rival_confidence=rival.confidence)

    def _offer_classes(self) -> None:
        button, hidden = self._bar.classes, self.look.hidden
        button.choices.clear()
        button.offer("Show all", partial(self._hide, frozenset()))
        button.choices.addSeparator()
        for name in dict.fromkeys([*(name for source in self._player.sources for name in source.classes), *hidden]):
            button.offer(name, partial(self._hide, hidden ^ {name}), name not in hidden)

    def _hide(self, hidden: frozenset[str]) -> None:
        self._bar.classes.set_choice(f"{len(hidden)} hidden" if hidden else "All classes")
        self._restyle(replace(self.look, hidden=hidden))

    def _switch(self, name: str, on: bool) -> None:
        self._review.preferences.set(f"review.{name}", on)
        self._restyle(self.look.switched(name, on))

    def _set_confidence(self, percent: int) -> None:
        self._confidence_chosen = True
        self._restyle(replace(self.look, confidence=percent / 100, rival_confidence=None))

    def _restyle(self, look: Look) -> None:
        self.look = look
        self._redraw()
