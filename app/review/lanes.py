"""What the timeline's lanes show."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from app.review.analysis import LONGEST_BRIDGE, Analysis
from core.overlay import class_colour
from footage.coverage import gaps_between
from footage.events import SpanKind
from footage.query import Selection
from footage.recordings import Recording
from footage.spans import Span
from footage.store import Store
from footage.trail import MOTION
from widgets.review.timeline import Lane

Spans = NDArray[np.float64]
MOST_CLASS_LANES = 4
LEVELS = 12  # of height in the activity lane
CONDITIONS = {
    SpanKind.MOTION: ("any motion", (122, 134, 158)),
    SpanKind.GAP: ("no footage", (245, 185, 74)),
    SpanKind.DAMAGE: ("damaged", (255, 110, 105)),
    SpanKind.BLIND: ("blinded", (190, 150, 255)),
}


def as_spans(spans: ArrayLike) -> Spans:
    return np.asarray(spans, np.float64).reshape(-1, 2)


def condition_lanes(store: Store, recordings: Sequence[Recording]) -> list[Lane]:
    """Motion, and whatever kept part of one camera's time from being examined."""
    found: dict[SpanKind, list[Span]] = defaultdict(list)
    playable = [each for each in recordings if each.duration]
    for recording in recordings:
        for kind, spans in store.spans(recording).items():
            found[kind] += [(recording.start + start, recording.start + end) for start, end in spans]
        if recording.problem and playable and playable[0].start <= recording.start <= playable[-1].end:
            found[SpanKind.DAMAGE].append((recording.start + recording.scanned, recording.end))
    found[SpanKind.GAP] += gaps_between(playable)
    return [
        Lane(name, colour, as_spans(found[kind]), hatched=kind is not SpanKind.MOTION)
        for kind, (name, colour) in CONDITIONS.items()
        if found[kind]
    ]


def event_lanes(selection: Selection, rows: NDArray[np.bool_]) -> list[Lane]:
    """A lane for each of the commonest classes among these rows, and one for the rest."""
    spans, labels = np.column_stack([selection.starts, selection.ends])[rows], selection.labels[rows]
    counts = np.bincount(labels, minlength=1)
    common = [int(label) for label in np.argsort(-counts, kind="stable")[:MOST_CLASS_LANES] if counts[label]]
    names = {label: selection.label_names[label] for label in common}
    lanes = [
        Lane("unexplained" if name == MOTION else name, class_colour(name), spans[labels == label])
        for label, name in sorted(names.items(), key=lambda item: (item[1] == MOTION, item[1] != "person", item[1]))
    ]
    rest = spans[~np.isin(labels, common)]
    return [*lanes, Lane("other", (236, 232, 130), rest)] if len(rest) else lanes


def activity_lane(analysis: Analysis, start: float) -> tuple[Lane, Spans]:
    """How much the model in the pane has seen moving, and the time it has looked at."""
    analysed = np.flatnonzero(analysis.activity >= 0)
    times = analysis.times
    following = times[np.minimum(analysed + 1, len(times) - 1)]
    steps = np.diff(times[analysed], append=np.inf)
    seen = start + np.column_stack(
        [times[analysed], np.where(steps <= LONGEST_BRIDGE, times[analysed] + steps, following)]
    )
    counts = analysis.activity[analysed]
    levels = np.ceil(LEVELS * counts[counts > 0] / counts.max(initial=2)) / LEVELS
    return Lane("activity", (66, 126, 214), seen[counts > 0], levels=levels), seen
