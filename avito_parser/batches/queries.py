"""What is typed into Avito's search for a part."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from avito_parser.articles.importing import Entry
from avito_parser.articles.models import OtherNumber
from avito_parser.articles.numbers import is_short
from avito_parser.articles.other_numbers import CROSS, SAME, Other
from avito_parser.common.brands import BrandList
from avito_parser.common.chunks import chunked
from avito_parser.common.part_numbers import normalize_number, number_key


class Query(NamedTuple):
    number: str
    # Only for a short number, which alone would find anything.
    brand: str = ""

    @property
    def text(self) -> str:
        return f"{self.brand} {self.number}".strip()


class Queries:
    """The queries of some parts. A row has its own number and brand, and its part's id, number and brand."""

    def __init__(self, part_ids: Iterable[int], brands: BrandList, with_cross_numbers: bool) -> None:
        self._brands = brands
        self._others: dict[int, list[OtherNumber]] = defaultdict(list)
        others = OtherNumber.objects.filter(part__in=list(part_ids)).order_by("-kind", "id")
        for other in others if with_cross_numbers else others.filter(kind=SAME):
            self._others[other.part_id].append(other)

    def of(self, row: Any) -> list[Query]:
        brand = row.brand if self._brands.key(row.brand) else row.part__brand
        queries = [_query(row.number, brand)]
        for other in self._others.get(row.part_id, ()):
            if other.normalized == row.normalized:
                queries.append(_query(row.part__number, brand))
            elif other.kind == SAME:
                queries.append(_query(other.number, brand))
            elif _is_searchable(other):
                queries.append(_query(other.number, other.brand))
        return queries

    def key(self, queries: Sequence[Query]) -> tuple[Any, ...]:
        """The same for parts that can share a search."""
        first, *others = queries
        further = sorted(normalize_number(query.text) for query in others)
        return number_key(first.number), self._brands.key(first.brand), *further


def _query(number: str, brand: str) -> Query:
    return Query(number, brand if is_short(number) else "")


def _is_searchable(other: Other | OtherNumber) -> bool:
    """Another maker's short number means nothing without that maker."""
    return other.kind == SAME or bool(other.brand) or not is_short(other.number)


def count_other_queries(entries: Sequence[Entry]) -> dict[str, int]:
    """By kind, how many other numbers these rows would have searched for: the file's, and those that are stored."""
    kinds = {(key, other.normalized): other.kind for key, other in _others_of(entries) if _is_searchable(other)}
    for entry in entries:
        if not entry.is_repeat:
            kinds.pop((number_key(entry.number), entry.normalized), None)
    return {kind: sum(each == kind for each in kinds.values()) for kind in (SAME, CROSS)}


def _others_of(entries: Sequence[Entry]) -> Iterator[tuple[str, Other | OtherNumber]]:
    for some in chunked(entries):
        stored = OtherNumber.objects.filter(part__number_key__in={number_key(entry.number) for entry in some})
        yield from ((other.part.number_key, other) for other in stored.select_related("part"))
        yield from ((number_key(entry.number), other) for entry in some for other in entry.others)
