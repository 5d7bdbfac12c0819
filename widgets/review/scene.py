"""What one pane shows."""

from dataclasses import dataclass, replace
from typing import Any

from core.overlay import Mark
from core.picture import Picture


@dataclass(frozen=True, slots=True)
class Look:
    """The user's choices of what to draw."""

    confidence: float = 0.3
    rival_confidence: float | None = None  # the left model's own, until the user sets one for both
    hidden: frozenset[str] = frozenset()  # class names
    boxes: bool = True
    tags: bool = True
    trails: bool = True
    insets: bool = True
    brighten: bool = False

    def switched(self, name: str, on: bool) -> "Look":
        change: dict[str, Any] = {name: on}
        return replace(self, **change)

    def of_panes(self, count: int) -> list["Look"]:
        return [replace(self, confidence=self.rival_confidence or self.confidence), self] if count == 2 else [self]

    def shows(self, mark: Mark) -> bool:
        return mark.score >= self.confidence and mark.label not in self.hidden


@dataclass(frozen=True, slots=True)
class Caption:
    """Where a pane's marks come from."""

    model: str
    mode: str
    waiting: str  # said while there are none


@dataclass(frozen=True, slots=True)
class Scene:
    picture: Picture
    time: float
    marks: tuple[Mark, ...] | None  # None until the frame has been analysed
    alone: tuple[Mark, ...] = ()  # those of `marks` that the other pane lacks
    missed: tuple[Mark, ...] = ()  # what only the other pane has
