"""Stretches of time, as (start, end) in seconds."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from operator import itemgetter

Span = tuple[float, float]


def merged(spans: Iterable[Span], within: float = 0.0) -> list[Span]:
    """In order, with those that overlap or lie no more than `within` apart joined."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1] + within:
            joined[-1] = (joined[-1][0], max(joined[-1][1], end))
        else:
            joined.append((start, end))
    return joined


def limited(spans: Iterable[Span], to: Span) -> list[Span]:
    return [(max(start, to[0]), min(end, to[1])) for start, end in spans if end > to[0] and start < to[1]]


def uncovered(spans: Iterable[Span], whole: Span) -> list[Span]:
    edges = [whole[0], *(edge for span in merged(limited(spans, whole)) for edge in span), whole[1]]
    return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if end > start]


def without(spans: Iterable[Span], taken: Sequence[Span]) -> list[Span]:
    """The parts of `spans` outside `taken`, which must be merged."""
    parts = []
    for start, end in merged(spans):
        first, last = bisect_right(taken, start, key=itemgetter(1)), bisect_left(taken, end, key=itemgetter(0))
        parts += uncovered(taken[first:last], (start, end))
    return parts


def total(spans: Iterable[Span]) -> float:
    return sum(end - start for start, end in merged(spans))


def offset_text(seconds: float) -> str:
    """A time into a recording, or a length: 1:02:03.4."""
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes // 60}:{minutes % 60:02}:{tenths / 10:04.1f}"
