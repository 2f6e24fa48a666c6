"""Which part a row stands for."""

from collections import defaultdict
from collections.abc import Container, Iterable

from avito_parser.articles.entries import Entry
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
        keys = {number_key(number) for number in numbers}
        for part in Part.objects.filter(number_key__in=keys).order_by("id"):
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
        first = None
        for any_market in Market:
            part = self._in_market(number, brand, any_market)
            if part and part.pk in self._preferred:
                return part
            first = first or part
        return first

    def _in_market(self, number: str, brand: str, market: str) -> Part | None:
        same_number = self._by_number[number_key(number)]
        candidates = [part for part in same_number if part.market == market]
        brand_key = self._brands.key(brand)
        if not brand_key:
            # A row with no brand means the one preferred part, or the part of the number's only brand.
            preferred = [part for part in candidates if part.pk in self._preferred]
            if len(preferred) == 1:
                return preferred[0]
            brands = {part.brand_key for part in same_number}
            if len(brands) == 1 and len(candidates) == 1:
                return candidates[0]
        elif len(candidates) == 1 and not candidates[0].brand_key:
            # The number's only part has no brand yet, so it is this brand's.
            return candidates[0]
        for part in candidates:
            if part.brand_key == brand_key:
                return part
        return None

    def part_of(self, entry: Entry) -> Part:
        """The row's part, which is made if need be, and takes a brand and a name if it has none."""
        part = self.known(entry.number, entry.brand, entry.market)
        if not part:
            part = Part(number=entry.number, number_key=number_key(entry.number), market=entry.market.value)
            self._by_number[part.number_key].append(part)
            self._new.append(part)
        before = (part.brand_key, part.name)
        brand_key = self._brands.key(entry.brand)
        if brand_key and not part.brand_key:
            part.brand = entry.brand
            part.brand_key = brand_key
        part.name = part.name or entry.name
        if part.pk and (part.brand_key, part.name) != before:
            self.changed[part.pk] = part
        return part

    def save(self) -> None:
        """Store the new and the changed parts. Call under PARTS_LOCK, taken before the catalogue was made."""
        database.update_rows(list(self.changed.values()), ["brand", "brand_key", "name"])
        ids = database.next_ids(Part, len(self._new))
        rows = []
        for part, part_id in zip(self._new, ids, strict=True):
            part.pk = part_id
            rows.append([getattr(part, name) for name in _FIELDS])
        database.copy_rows(Part, _FIELDS, rows)
        self._new = []
