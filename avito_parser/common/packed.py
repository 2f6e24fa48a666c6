from collections import defaultdict
from collections.abc import Iterable

_BUCKETS = 2**14


class PackedIndex:
    """A number for each of very many short, one-line texts. A dict would take six times the memory."""

    def __init__(self, keys: Iterable[str] = ()) -> None:
        self._buckets: dict[int, bytearray] = defaultdict(lambda: bytearray(b"\n"))
        for place, key in enumerate(keys):
            self.add(key, place)

    def add(self, key: str, number: int) -> None:
        self._buckets[hash(key) % _BUCKETS] += f"{key}\r{number}\n".encode()

    def get(self, key: str) -> int | None:
        _before, found, after = self._buckets[hash(key) % _BUCKETS].partition(f"\n{key}\r".encode())
        return int(after[: after.index(b"\n")]) if found else None

    def __contains__(self, key: object) -> bool:
        return isinstance(key, str) and self.get(key) is not None
