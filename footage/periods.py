"""The stretches of the wall clock that a user means by a start and an end."""

import math
from datetime import date, datetime, time, timedelta

from footage.cameras import Camera
from footage.recordings import Recording
from footage.spans import Span

Moment = datetime | time | float  # on the wall clock, on any day, or in seconds into each recording


def wall_periods(camera: Camera, recordings: list[Recording], since: Moment | None, until: Moment | None) -> list[Span]:
    """In POSIX seconds and in order. Times of day give a period on each day recorded: 22:00 to 06:00 is each night."""

    first = camera.posix(since) if isinstance(since, datetime) else -math.inf
    last = camera.posix(until) if isinstance(until, datetime) else math.inf
    if not isinstance(since, time) and not isinstance(until, time):
        return [(first, last)]
    days = {
        recording.local().date() + timedelta(day)
        for recording in recordings
        for day in range(-1, int(recording.duration // 86400) + 2)
    }

    def on(day: date, moment: time) -> float:
        return camera.posix(datetime.combine(day, moment))

    if isinstance(since, time) and isinstance(until, time):
        return [(on(day, since), on(day + timedelta(until <= since), until)) for day in sorted(days)]
    # One time of day alone is the one nearest to the footage: --from 22:00 runs on past midnight.
    moment = since if isinstance(since, time) else until
    assert isinstance(moment, time)
    begin, end = recordings[0].start, max(recording.end for recording in recordings)
    nearest = min((on(day, moment) for day in sorted(days)), key=lambda at: max(begin - at, at - end, 0))
    return [(nearest, last) if moment is since else (first, nearest)]
