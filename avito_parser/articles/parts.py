"""Which part a row stands for."""

from collections import defaultdict
from collections.abc import Container, Iterable

from avito_parser.articles.importing import Entry
from avito_parser.articles.models import Part
from avito_parser.common.brands import BrandList
from avito_parser.common.markets import Market
from avito_parser.common.part_numbers import number_key
from avito_parser.fleet import database

# Whoever adds, renames or merges parts holds it, so that two uploads cannot make one part twice.
PARTS_LOCK = "parts"
_FIELDS = ("id", "number", "brand", "name", "number_key", "brand_key", "market")


class Catalogue:
    """The known parts of some numbers. Nothing is stored until `save`.

    `preferred` holds the ids of the parts that a row with no brand means where its number has several.
    """

    def __init__(self, numbers: Iterable[str], brands: BrandList, preferred: Container[int] = ()) -> None:
        self._brands = brands
        self._preferred = preferred
        self._by_number: dict[str, list[Part]] = defaultdict(list)
        for part in Part.objects.filter(number_key__in={number_key(number) for number in numbers}).order_by("id"):
            self._by_number[part.number_key].append(part)
        self._new: list[Part] = []
        # Stored parts that have gained a brand or a name, by id.
        self.changed: dict[int, Part] = {}

    def known(self, number: str, brand: str = "", market: str | None = None) -> Part | None:
        """The part that this number and brand mean, if there is one.

        With no market it is a preferred part, or else the first of new, analog and used.
        """
        if market:
            return self._in_market(number, brand, market)
        parts = [part for each in Market if (part := self._in_market(number, brand, each))]
        return min(parts, key=lambda part: part.pk not in self._preferred, default=None)

    def _in_market(self, number: str, brand: str, market: str) -> Part | None:
        same_number = [part for part in self._by_number[number_key(number)] if part.market == market]
        brand_key = self._brands.key(brand)
        if not brand_key:
            preferred = [part for part in same_number if part.pk in self._preferred]
            brands = {part.brand_key for part in self._by_number[number_key(number)]}
            for candidates in (preferred, same_number if len(brands) == 1 else []):
                if len(candidates) == 1:
                    return candidates[0]
        elif len(same_number) == 1 and not same_number[0].brand_key:
            return same_number[0]
        return next((part for part in same_number if part.brand_key == brand_key), None)

    def part_of(self, entry: Entry) -> Part:
        """The row's part, which is made if need be, and takes a brand and a name if it has none."""
        part = self.known(entry.number, entry.brand, entry.market)
        if not part:
            part = Part(number=entry.number, number_key=number_key(entry.number), market=entry.market.value)
            self._by_number[part.number_key].append(part)
            self._new.append(part)
        before = (part.brand_key, part.name)
        if not part.brand_key and (brand_key := self._brands.key(entry.brand)):
            part.brand = entry.brand
            part.brand_key = brand_key
        part.name = part.name or entry.name
        if part.pk and (part.brand_key, part.name) != before:
            self.changed[part.pk] = part
        return part

    def save(self) -> None:
        """Call under PARTS_LOCK, taken before the catalogue was made."""
        database.update_rows(list(self.changed.values()), ["brand", "brand_key", "name"])
        for part, part_id in zip(self._new, database.next_ids(Part, len(self._new)), strict=True):
            part.pk = part_id
        database.copy_rows(Part, _FIELDS, ([getattr(part, name) for name in _FIELDS] for part in self._new))
        self._new = []
