"""Whether a shop's brand is the upload's, by the list of brands that the rules use."""

import re
from collections.abc import Iterable
from contextvars import ContextVar
from functools import cache

from avito_parser.common.brands import built_in_entries, plain_spelling, spellings_of
from avito_parser.validation.models import Brand

# Their part numbers are of one catalogue, and shops file them under any of these names.
_CONCERNS = (
    "VAG Volkswagen Audi Skoda Seat",
    "Hyundai Kia Mobis Genesis",
    "Toyota Lexus",
    "Nissan Infiniti Datsun",
    "Honda Acura",
    "GM Opel Chevrolet Cadillac Daewoo",
    "PSA Peugeot Citroen",
    "Renault Dacia",
    "BMW Mini",
    "Mopar Chrysler Dodge Jeep",
    "Mahle Knecht",
)
_FILLERS = {"parts", "auto", "filter", "filters", "motor", "motors", "group", "genuine", "original", "oe", "оригинал"}
_NO_BRAND = set(map(plain_spelling, ("noname", "no brand", "без бренда", "нет", "не указан", "oem", *_FILLERS)))


class BrandList:
    def __init__(self, entries: Iterable[str]) -> None:
        spellings = spellings_of(entries)
        concerns = spellings_of(
            "/".join(spellings.get(name, name) for name in each.lower().split()) for each in _CONCERNS
        )
        self._keys = concerns | {spelling: concerns.get(name, name) for spelling, name in spellings.items()}

    def key(self, brand: str) -> str:
        """The same for all names of one brand, and empty for no brand."""
        if (whole := plain_spelling(brand)) in self._keys:
            return self._keys[whole]
        if whole in _NO_BRAND:
            return ""
        # "Toyota/Lexus" is its first name. "Toyota аналог" is not, and a shared word makes no two brands one.
        for joint in (r"[/,()]", r"[\W_]+"):
            names = [name for name in map(plain_spelling, re.split(joint, brand)) if name and name not in _FILLERS]
            if names and all(name in self._keys for name in names):
                return self._keys[names[0]]
        return whole

    def same(self, one: str, other: str) -> bool | None:
        """None if either is unknown."""
        keys = self.key(one), self.key(other)
        return keys[0] == keys[1] if all(keys) else None


# A shop's module runs in an event loop, which may not ask the database.
_loaded: ContextVar[BrandList | None] = ContextVar("brands", default=None)


def load_brands() -> BrandList:
    _loaded.set(brands := BrandList(Brand.objects.filter(active=True).order_by("id").values_list("names", flat=True)))
    return brands


def loaded_brands() -> BrandList:
    return _loaded.get() or _built_in()


@cache
def _built_in() -> BrandList:
    return BrandList(built_in_entries())
