"""The labels of one image as an immutable value, and the history that undoes edits to any number of images."""

from collections import deque
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from core.dataset import Annotation

UNDO_STEPS = 10_000


class State(StrEnum):
    TO_DO = "To do"
    DONE = "Done"
    EMPTY = "Checked and empty"
    VERIFIED = "Verified"
    TROUBLE = "Needs attention"


@dataclass(frozen=True, slots=True)
class Labels:
    """`checked` says that someone has looked: without it, no annotations means "to do", not "empty"."""

    annotations: tuple[Annotation, ...] = ()
    verified: bool = False
    checked: bool = False

    @property
    def state(self) -> State:
        if self.verified:
            return State.VERIFIED
        if self.annotations:
            return State.DONE
        return State.EMPTY if self.checked else State.TO_DO

    def adding(self, annotations: Iterable[Annotation]) -> "Labels":
        """The new boxes go last, cut loose from any file they were copied out of."""
        return replace(self, annotations=(*self.annotations, *(replace(new, key=None) for new in annotations)))

    def changing(self, which: Collection[int], change: Callable[[Annotation], Annotation]) -> "Labels":
        chosen = set(which)
        changed = (change(old) if index in chosen else old for index, old in enumerate(self.annotations))
        return replace(self, annotations=tuple(changed))

    def removing(self, which: Collection[int]) -> "Labels":
        chosen = set(which)
        kept = tuple(old for index, old in enumerate(self.annotations) if index not in chosen)
        return replace(self, annotations=kept)


@dataclass(frozen=True, slots=True)
class Proposal:
    """A box that a model suggests. It is no part of the labels until someone accepts it."""

    annotation: Annotation
    score: float


@dataclass(frozen=True, slots=True)
class Effect:
    """The part of a step that is not a change of labels, such as deleting an image."""

    do: Callable[[], None]
    undo: Callable[[], None]
    image: Path | None = None  # the one to show afterwards


@dataclass(slots=True)
class Step:
    """One thing the user did. `run` names a series, such as nudges to one box, that is undone as a whole."""

    title: str
    before: dict[Path, Labels] = field(default_factory=dict)
    after: dict[Path, Labels] = field(default_factory=dict)
    effect: Effect | None = None
    run: object = None


class History:
    def __init__(self) -> None:
        self.done: deque[Step] = deque(maxlen=UNDO_STEPS)
        self.undone: list[Step] = []

    def record(self, step: Step) -> None:
        last = self.done[-1] if self.done and not self.undone else None
        if last and step.run is not None and step.run == last.run and step.before == last.after:
            last.after = step.after
        else:
            self.done.append(step)
        self.undone.clear()

    def step_back(self, show: Callable[[dict[Path, Labels]], None]) -> Step | None:
        """If the step's effect cannot be undone, it raises and the history is as it was."""
        if not self.done:
            return None
        step = self.done[-1]
        if step.effect:
            step.effect.undo()
        show(step.before)
        self.undone.append(self.done.pop())
        return step

    def step_forward(self, show: Callable[[dict[Path, Labels]], None]) -> Step | None:
        if not self.undone:
            return None
        step = self.undone[-1]
        if step.effect:
            step.effect.do()
        show(step.after)
        self.done.append(self.undone.pop())
        return step

    def forget(self, image: Path) -> None:
        """For an image that someone else has relabelled, whose work an undo would wipe out."""
        for steps in (self.done, self.undone):
            for step in steps:
                step.before.pop(image, None)
                step.after.pop(image, None)
            kept = [step for step in steps if step.after or step.effect]
            steps.clear()
            steps.extend(kept)
