"""What the bytes of a packet tell without decoding it."""

from collections.abc import Iterator

START_CODE = b"\0\0\1"
ESCAPING_CODECS = {"h264", "hevc", "mpeg1video", "mpeg2video", "mpeg4"}  # Their data holds no long run of zeros.
ZERO_RUN = bytes(32)
MPEG4_PLACEHOLDER_SIZE = 8  # A packet this small says "nothing changed", and gives no picture.


class Bitstream:
    def __init__(self, codec: str, extradata: bytes | None) -> None:
        self._codec = codec
        self._has_units = codec in ("h264", "hevc")
        self._length_size = 0  # of the length before each unit; 0 where start codes part them
        offset = 4 if codec == "h264" else 21
        if self._has_units and extradata and extradata[0] == 1 and len(extradata) > offset:
            self._length_size = (extradata[offset] & 3) + 1

    def has_hole(self, data: bytes) -> bool:
        """Zeros where there can be none: an unreadable piece of disk. Decoders often fail to notice."""
        zeros = data.find(ZERO_RUN) if self._codec in ESCAPING_CODECS else -1
        return zeros >= 0 and data[zeros:].lstrip(b"\0")[:1] not in (b"", b"\1") and not self._is_padding(data, zeros)

    def _is_padding(self, data: bytes, zeros: int) -> bool:
        resumes = len(data) - len(data[zeros:].lstrip(b"\0"))
        return bool(self._length_size) and any(0 < start - resumes <= self._length_size for start in self._units(data))

    def looks_whole(self, data: bytes) -> bool:
        """False if only the decoder can tell whether this packet gives a picture."""
        if not self._has_units:
            if self._codec == "mpeg4" and len(data) <= MPEG4_PLACEHOLDER_SIZE:
                return False
            return self._codec == "rawvideo" or not (data.startswith(ZERO_RUN[:8]) or data.endswith(ZERO_RUN))
        if self._length_size and data.endswith(ZERO_RUN):
            return False
        return self._first_slice(data) is not None and (not self._length_size or self._lengths_add_up(data))

    def precedes_key(self, data: bytes) -> bool:
        """For a packet that comes straight after a key frame: is it shown before that frame?"""
        if self._codec == "mpeg4":
            at = data.find(START_CODE + b"\xb6")
            return 0 <= at < len(data) - 4 and data[at + 4] >> 6 == 2
        if self._codec in ("mpeg1video", "mpeg2video"):
            at = data.find(START_CODE + b"\0")
            return 0 <= at < len(data) - 5 and data[at + 5] >> 3 & 7 == 3
        start = self._first_slice(data) if self._has_units else None
        if start is None:
            return False
        if self._codec == "hevc":
            return 6 <= data[start] >> 1 <= 9  # the unit types of leading pictures
        return data[start + 1] >> 4 == 0b1010 or data[start + 1] >> 2 == 0b100111  # first block, slice type B

    def _first_slice(self, data: bytes) -> int | None:
        for start in self._units(data):
            if (1 <= data[start] & 0x9F <= 5) if self._codec == "h264" else data[start] >> 1 <= 21:
                return start
        return None

    def _units(self, data: bytes) -> Iterator[int]:
        at, size, end = 0, self._length_size, len(data) - 1
        if size:
            while at + size < end:
                yield at + size
                at += size + int.from_bytes(data[at : at + size])
        else:
            while 3 <= (at := data.find(START_CODE, at) + 3) < end:
                yield at

    def _lengths_add_up(self, data: bytes) -> bool:
        at, size = 0, self._length_size
        while at < len(data) and (length := int.from_bytes(data[at : at + size])):
            at += size + length
        return at == len(data)
