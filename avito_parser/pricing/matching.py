"""Which part of a list each row of the dealer's current file stands for."""

from collections import defaultdict
from collections.abc import Iterable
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
        """A match for each row, in their order."""
        matches = []
        for chunk in chunked(rows):
            numbers = [row.number for row in chunk]
            catalogue = Catalogue(numbers, self._brands, preferred=self._listed.rows)
            for row in chunk:
                matches.append(self._match(row, catalogue))

        disputed = self._claimed_by_several_brands(matches)
        for index, match in enumerate(matches):
            if match.part_id in disputed:
                matches[index] = _unsure(match.row)
        return matches

    def _match(self, row: PriceRow, catalogue: Catalogue) -> Match:
        by_ad = self._parts_by_ad(row)
        by_number = self._parts_by_number(row, catalogue)
        if by_ad and by_number:
            parts = by_ad & by_number
            if not parts:
                return Match(row, None, _("its ad id and its number point to different parts of the list"))
        else:
            parts = by_ad or by_number
        if not parts:
            return Match(row, None, _("its part is not in the list"))
        if len(parts) > 1:
            return _unsure(row)
        return Match(row, parts.pop())

    def _parts_by_ad(self, row: PriceRow) -> set[int]:
        parts: set[int] = set()
        for ad_id in row.ad_ids:
            parts.update(self._parts_of_ad.get(ad_id, ()))
        return parts

    def _parts_by_number(self, row: PriceRow, catalogue: Catalogue) -> set[int]:
        parts = set()
        for brand in self._possible_brands(row):
            with_brand = row.entry._replace(brand=brand)
            for entry in self._listed.in_markets(with_brand, row.roles):
                part = catalogue.known(entry.number, entry.brand, entry.market)
                if part and part.pk in self._listed.rows:
                    parts.add(part.pk)
        return parts

    def _possible_brands(self, row: PriceRow) -> set[str]:
        """The row's own brand. With none, it could be that of any brand under which the list has its number."""
        if not self._brands.key(row.brand):
            listed = self._brands_of_number.get(number_key(row.number), set())
            if len(listed) > 1 and "" not in listed:
                return listed
        return {row.brand}

    def _claimed_by_several_brands(self, matches: Iterable[Match]) -> set[int]:
        """The parts that the list has with no brand, and the file under several."""
        claims: dict[int, set[str]] = defaultdict(set)
        for row, part_id, _doubt in matches:
            if part_id and row.brand and not self._listed.rows[part_id].brand_key:
                claims[part_id].add(self._brands.key(row.brand))
        return {part_id for part_id, brands in claims.items() if len(brands - {""}) > 1}


def _unsure(row: PriceRow) -> Match:
    return Match(row, None, _("it cannot be matched surely with one part of the list"))
