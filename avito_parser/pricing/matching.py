"""Which part of a list each row of the dealer's current file stands for."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from django.utils.translation import gettext as _

from avito_parser.articles.earlier_rows import EarlierRows
from avito_parser.articles.models import PartList
from avito_parser.articles.parts import Catalogue
from avito_parser.common.brands import BrandList
from avito_parser.common.chunks import chunked
from avito_parser.common.part_numbers import number_key
from avito_parser.pricing.files import PriceRow


class Match(NamedTuple):
    """A row with its part, or else with the reason why it has none."""

    row: PriceRow
    part_id: int | None
    doubt: str = ""


class Matcher:
    """Finds a row by its ad id, or else by its part, as an upload into the list would."""

    def __init__(self, part_list: PartList, brands: BrandList) -> None:
        self._brands = brands
        self._listed = EarlierRows(part_list, brands, part_list.condition)
        self._parts_of_ad: dict[int, set[int]] = defaultdict(set)
        self._brands_of_number: dict[str, set[str]] = defaultdict(set)
        for part_id, row in self._listed.rows.items():
            self._brands_of_number[row.number_key].add(row.brand_key)
            for ad_id in row.ad_ids:
                self._parts_of_ad[ad_id].add(part_id)

    def matches(self, rows: Iterable[PriceRow]) -> list[Match]:
        found = list(self._each(rows))
        shared = self._claimed_by_several_brands(found)
        return [_unsure(match.row) if match.part_id in shared else match for match in found]

    def _each(self, rows: Iterable[PriceRow]) -> Iterator[Match]:
        for chunk in chunked(rows):
            catalogue = Catalogue((row.number for row in chunk), self._brands, preferred=self._listed.rows)
            yield from (self._match(row, catalogue) for row in chunk)

    def _match(self, row: PriceRow, catalogue: Catalogue) -> Match:
        by_ad = {part_id for ad_id in row.ad_ids for part_id in self._parts_of_ad.get(ad_id, ())}
        by_number = self._parts_by_number(row, catalogue)
        if by_ad and by_number and by_ad.isdisjoint(by_number):
            return Match(row, None, _("its ad id and its number point to different parts of the list"))
        parts = (by_ad & by_number) or by_ad or by_number
        if not parts:
            return Match(row, None, _("its part is not in the list"))
        return Match(row, parts.pop()) if len(parts) == 1 else _unsure(row)

    def _parts_by_number(self, row: PriceRow, catalogue: Catalogue) -> set[int]:
        """With no brand, a row could be that of any brand under which the list has its number."""
        listed_brands = self._brands_of_number.get(number_key(row.number), set())
        could_be_any = not self._brands.key(row.brand) and len(listed_brands) > 1 and "" not in listed_brands
        parts = set()
        for brand in listed_brands if could_be_any else [row.brand]:
            for entry in self._listed.in_markets(row.entry._replace(brand=brand), row.roles):
                part = catalogue.known(entry.number, entry.brand, entry.market)
                if part and part.pk in self._listed.rows:
                    parts.add(part.pk)
        return parts

    def _claimed_by_several_brands(self, matches: Iterable[Match]) -> set[int]:
        """The parts that the list has with no brand, and the file under several."""
        claims: dict[int, set[str]] = defaultdict(set)
        for row, part_id, _doubt in matches:
            if part_id and row.brand and not self._listed.rows[part_id].brand_key:
                claims[part_id].add(self._brands.key(row.brand))
        return {part_id for part_id, brands in claims.items() if len(brands - {""}) > 1}


def _unsure(row: PriceRow) -> Match:
    return Match(row, None, _("it cannot be matched surely with one part of the list"))
