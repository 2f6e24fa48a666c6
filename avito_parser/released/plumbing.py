"""Released helpers that the product no longer needs."""

import codecs
from collections.abc import Iterable
from typing import Any

from charset_normalizer import from_bytes
from charset_normalizer.utils import identify_sig_or_bom
from django.db import connection

from avito_parser.fleet.database import in_index_order


class PackedIndex:
    def __init__(self, keys: Iterable[str] = ()) -> None:
        self._numbers: dict[str, int] = {}
        for place, key in enumerate(keys):
            self.add(key, place)

    def add(self, key: str, number: int) -> None:
        self._numbers.setdefault(key, number)

    def get(self, key: str) -> int | None:
        return self._numbers.get(key)

    def __contains__(self, key: object) -> bool:
        return isinstance(key, str) and key in self._numbers


def fetch_in_index_order(sql: str, *params: Any) -> tuple[Any, ...] | None:
    with in_index_order(), connection.cursor() as cursor:
        cursor.execute(sql, params)
        return cursor.fetchone()


def marked_encoding(data: bytes) -> str | None:
    return {"utf_8": "utf-8-sig", "utf_16": "utf-16", "utf_32": "utf-32"}.get(identify_sig_or_bom(data)[0] or "")


def is_mostly_utf8(data: bytes, tolerance: float = 0.1) -> bool:
    text = data.decode(errors="replace")
    return text.count("\ufffd") <= (len(text) - len(text.encode("ascii", errors="ignore"))) * tolerance


def cyrillic_encoding(data: bytes) -> str:
    best = from_bytes(data, cp_isolation=["cp1251", "cp866", "koi8_r"], threshold=100).best()
    return codecs.lookup(best.encoding).name if best and data else "cp1251"
