"""What is typed into Avito's search for a part."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from avito_parser.articles.entries import Entry
from avito_parser.articles.models import OtherNumber
from avito_parser.articles.numbers import is_short
from avito_parser.articles.other_numbers import CROSS, SAME, Other
from avito_parser.common.brands import BrandList
from avito_parser.common.chunks import chunked
from avito_parser.common.part_numbers import normalize_number, number_key


class Query(NamedTuple):
    """One text for the search box."""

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
        if not with_cross_numbers:
            others = others.filter(kind=SAME)
        for other in others:
            self._others[other.part_id].append(other)

    def of(self, row: Any) -> list[Query]:
        """The row's own number first, and then the other numbers of its part."""
        brand = row.brand if self._brands.key(row.brand) else row.part__brand
        queries = [_query(row.number, brand)]
        for other in self._others.get(row.part_id, ()):
            if other.normalized == row.normalized:
                # The row gives one of the other numbers, so the part's own takes its place.
                queries.append(_query(row.part__number, brand))
            elif other.kind == SAME:
                queries.append(_query(other.number, brand))
            elif _is_searchable(other):
                queries.append(_query(other.number, other.brand))
        return queries

    def key(self, queries: Sequence[Query]) -> tuple[Any, ...]:
        """A value that is the same for parts that can share a search."""
        first, *others = queries
        further = sorted(normalize_number(query.text) for query in others)
        return number_key(first.number), self._brands.key(first.brand), *further


def _query(number: str, brand: str) -> Query:
    if is_short(number):
        return Query(number, brand)
    return Query(number)


def _is_searchable(other: Other | OtherNumber) -> bool:
    """Whether a search for it makes sense. Another maker's short number means nothing without that maker."""
    return other.kind == SAME or bool(other.brand) or not is_short(other.number)


def count_other_queries(entries: Sequence[Entry]) -> dict[str, int]:
    """By kind, how many other numbers these rows would have searched for: the file's, and those that are stored."""
    kind_by_number = {}
    for part_key, other in _others_of(entries):
        if _is_searchable(other):
            kind_by_number[part_key, other.normalized] = other.kind
    for entry in entries:
        if not entry.is_repeat:
            kind_by_number.pop((number_key(entry.number), entry.normalized), None)
    kinds = list(kind_by_number.values())
    return {SAME: kinds.count(SAME), CROSS: kinds.count(CROSS)}


def _others_of(entries: Sequence[Entry]) -> Iterator[tuple[str, Other | OtherNumber]]:
    """The rows' other numbers, stored and then from the file, each with the key of its part's number."""
    for chunk in chunked(entries):
        part_keys = {number_key(entry.number) for entry in chunk}
        for stored in OtherNumber.objects.filter(part__number_key__in=part_keys).select_related("part"):
            yield stored.part.number_key, stored
        for entry in chunk:
            for other in entry.others:
                yield number_key(entry.number), other
