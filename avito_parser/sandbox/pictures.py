"""Made-up photos. Each says in its bytes what it shows, which is how the stand-in model sees it."""

import math
import struct
import zlib
from functools import cache

CLEAN = "clean"
WORN = "worn"
CATALOGUE = "catalogue"

_WIDTH = 160
_HEIGHT = 120
_HOLE_RADIUS = 10
_HUB_RADIUS = 26
_DISC_RADIUS = 52
_BACKGROUND = (236, 236, 232)
_COLOURS = {CLEAN: (170, 178, 188), WORN: (140, 82, 45), CATALOGUE: (90, 130, 200)}
_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
# The size, 8 bits a channel, RGB, and the default compression, filtering and order of rows.
_PNG_HEADER = struct.pack(">IIBBBBB", _WIDTH, _HEIGHT, 8, 2, 0, 0, 0)
_UNFILTERED_ROW = b"\0"


@cache
def picture(shows: str) -> bytes:
    """A PNG of a brake disc. `shows` is CLEAN, WORN or CATALOGUE."""
    pixels = bytearray()
    for y in range(_HEIGHT):
        pixels += _UNFILTERED_ROW
        for x in range(_WIDTH):
            pixels += _pixel(x, y, shows)
    chunks = [
        _chunk(b"IHDR", _PNG_HEADER),
        _chunk(b"tEXt", _label(shows)),
        _chunk(b"IDAT", zlib.compress(pixels)),
        _chunk(b"IEND", b""),
    ]
    return _PNG_SIGNATURE + b"".join(chunks)


def shown_in(data: bytes) -> str:
    """What a picture says that it shows. One that says nothing is clean."""
    for shows in _COLOURS:
        if _label(shows) in data:
            return shows
    return CLEAN


def _label(shows: str) -> bytes:
    return b"shows\0" + shows.encode()


def _chunk(kind: bytes, data: bytes) -> bytes:
    length = struct.pack(">I", len(data))
    checksum = struct.pack(">I", zlib.crc32(kind + data))
    return length + kind + data + checksum


def _pixel(x: int, y: int, shows: str) -> bytes:
    radius = math.hypot(x - _WIDTH / 2, y - _HEIGHT / 2)
    if not _HOLE_RADIUS < radius < _DISC_RADIUS:
        return bytes(_BACKGROUND)
    shade = 0
    if radius < _HUB_RADIUS:
        shade += 30
    if shows == WORN:
        # Grooves: each ring has a shade of its own.
        shade += int(radius) * 37 % 40
    return bytes(max(0, channel - shade) for channel in _COLOURS[shows])
