"""Released helpers that the product no longer needs."""

from collections.abc import Iterable
from typing import Any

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
