"""What a recorder's file and folder names say about the camera and the time."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone
from pathlib import PurePath

_YMD = r"(?<!\d)(?P<year>(?:19|20)\d\d)[-_./]?(?P<month>\d\d)[-_./]?(?P<day>\d\d)"
_DMY = r"(?<!\d)(?P<day>\d\d?)[-_.](?P<month>\d\d?)[-_.](?P<year>20\d\d)"
_HMS = r"(?P<hour>\d\d)[-_.:h]?(?P<minute>\d\d)(?:[-_.:m]?(?P<second>\d\d)s?(?:\.?(?P<milli>\d{3}))?)?(?!\d)"
_CLOCK = r"(?P<hour>\d\d?)[-_.:](?P<minute>\d\d)[-_.:](?P<second>\d\d)(?!\d)"
_HALF = r"(?:[ _]?(?P<half>[ap]m)(?![a-z]))?"
_ZONE = r"(?P<zone>[ _]?(?:UTC|GMT)(?:[-+]\d\d?(?::?[034][05])?)?(?![a-z])|Z(?![a-z])|\+[01]\d:?[034][05](?!\d))?"
_APART = r"(?:[-_T ,]{0,2}| at )"

# Tried in order on the path, with "/" between its parts and no suffix. The last match counts.
_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?:^|/)[^/]*?(?P<all>{_YMD}{_APART}{_HMS}{_HALF}{_ZONE})[^/]*$",
        rf"(?:^|/)[^/]*?(?P<all>{_YMD}{_APART}{_CLOCK}{_HALF}{_ZONE})[^/]*$",
        rf"(?:^|/)[^/]*?(?P<all>(?P<unordered>){_DMY}{_APART}{_CLOCK}{_HALF}{_ZONE})[^/]*$",
        rf"(?:^|/)[^/]*?(?P<all>(?P<unordered>){_DMY}{_APART}{_HMS}{_HALF}{_ZONE})[^/]*$",
        rf"{_YMD}/(?P<hour>\d\d)/(?P<all>(?P<minute>\d\d))$",
        rf"{_YMD}/(?P<hour>\d\d)/(?P<utc>)[^/]+/(?P<all>(?P<minute>\d\d)\.(?P<second>\d\d))$",  # Frigate
        rf".*{_YMD}/(?:[^/]*/)*[^/]*?(?<!\d)(?P<all>(?P<hour>\d\d)(?P<mark>[-_.:]?)(?P<minute>\d\d)(?P=mark)"
        r"(?P<second>\d\d))(?!\d)[^/]*$",
    )
]
_EPOCH = re.compile(r"(?<!\d)(1[2-9]\d{8})(\d{3})?(?!\d)")
_CHANNEL = re.compile(r"(?<![a-z])(?:ch|chn|channel|cam|camera)[-_ ]?\d{1,3}(?!\d)", re.IGNORECASE)
_TIME_FOLDER = re.compile(r"(?:19|20)\d\d(?:[-_.]?\d\d){0,3}|\d\d?[-_.]\d\d?[-_.]20\d\d")
_SERIAL = re.compile(r"(?:(?:^|[-_ ])\d+|(?<!\d)0\d+|\(\d+\))$")
_PUNCTUATION = " -_.,#@()[]"


@dataclass(frozen=True)
class NamedTime:
    moment: datetime  # without a zone, unless the name gives one
    unsure: bool  # Day and month could be either way round.
    before: str  # the file's name up to the time
    after: str


def time_in_name(path: PurePath) -> NamedTime | None:
    text, stem = path.with_suffix("").as_posix(), path.stem
    for pattern in _PATTERNS:
        if found := pattern.search(text):
            with suppress(ValueError):
                moment, unsure = _moment(found.groupdict())
                before = text[len(text) - len(stem) : found.start("all")]
                return NamedTime(moment, unsure, before, text[found.end("all") :])
    if found := _EPOCH.search(stem):
        moment = datetime.fromtimestamp(int(found[1]) + int(found[2] or 0) / 1000, UTC)
        return NamedTime(moment, False, stem[: found.start()], stem[found.end() :])
    return None


def camera_name(path: PurePath, root: PurePath) -> str:
    """The folders below `root` and the file's name, less whatever changes from one recording to the next."""
    folders, dated = [], False
    for part in path.parent.relative_to(root).parts:
        if _TIME_FOLDER.fullmatch(part):
            dated = True
        elif not (dated and re.fullmatch(r"\d\d|dav", part)):
            folders.append(part)
    named = time_in_name(path)
    if named is None:
        channel = _CHANNEL.search(path.stem)
        name = path.stem[: channel.end()] if channel else _SERIAL.sub("", path.stem)
    elif channel := _CHANNEL.search(named.before):
        name = named.before[: channel.end()]
    elif channel := _CHANNEL.search(named.after):
        name = named.before + channel[0]
    else:
        word = re.fullmatch(r"[-_ ]+([^\W\d_][\w ]*)", named.after)
        name = re.sub(r"^\d{3,}[-_ ]*$", "", named.before) or (word[1] if word else "")
    return printable("/".join(filter(None, [*folders, name.strip(_PUNCTUATION)])) or root.name or "camera")


def printable(name: str) -> str:
    """A file's name may hold bytes that are not text."""
    return name.encode(errors="replace").decode()


def _moment(parts: dict[str, str | None]) -> tuple[datetime, bool]:
    year, month, day, hour, minute, second, milli = (
        int(parts.get(name) or 0) for name in ("year", "month", "day", "hour", "minute", "second", "milli")
    )
    half, unsure = parts.get("half"), False
    if "unordered" in parts:
        unsure = day != month and max(day, month) <= 12
        if month > 12 or (unsure and half):  # A twelve-hour clock usually comes with the month first.
            day, month = month, day
    if half:
        hour = hour % 12 + 12 * (half.lower() == "pm")
    zone = UTC if "utc" in parts else _zone(parts.get("zone"))
    return datetime(year, month, day, hour, minute, second, milli * 1000, zone), unsure


def _zone(text: str | None) -> timezone | None:
    if not text:
        return None
    shift = re.search(r"([-+])(\d\d?):?(\d\d)?$", text)
    if not shift:
        return UTC
    return timezone(timedelta(hours=int(shift[2]), minutes=int(shift[3] or 0)) * int(f"{shift[1]}1"))
