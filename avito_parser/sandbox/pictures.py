"""Made-up photos. Each says in its bytes what it shows, which is how the stand-in model sees it."""

import math
import struct
import zlib
from functools import cache

CLEAN, WORN, CATALOGUE = "clean", "worn", "catalogue"
_WIDTH, _HEIGHT = 160, 120
_COLOURS = {CLEAN: (170, 178, 188), WORN: (140, 82, 45), CATALOGUE: (90, 130, 200)}


@cache
def picture(shows: str) -> bytes:
    """A PNG of a brake disc."""
    rows = (b"\0" + b"".join(_pixel(x, y, shows) for x in range(_WIDTH)) for y in range(_HEIGHT))
    chunks = [
        (b"IHDR", struct.pack(">IIBBBBB", _WIDTH, _HEIGHT, 8, 2, 0, 0, 0)),
        (b"tEXt", b"shows\0" + shows.encode()),
        (b"IDAT", zlib.compress(b"".join(rows))),
        (b"IEND", b""),
    ]
    packed = (
        struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data)) for kind, data in chunks
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(packed)


def shown_in(data: bytes) -> str:
    return next((each for each in _COLOURS if b"shows\0" + each.encode() in data), CLEAN)


def _pixel(x: int, y: int, shows: str) -> bytes:
    radius = math.hypot(x - _WIDTH / 2, y - _HEIGHT / 2)
    if not 10 < radius < 52:
        return bytes((236, 236, 232))
    shade = 30 * (radius < 26) + (shows == WORN) * (int(radius) * 37 % 40)
    return bytes(max(0, each - shade) for each in _COLOURS[shows])
