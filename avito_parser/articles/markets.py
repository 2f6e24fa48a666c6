"""What a dealer's row says of its market."""

import re
from collections.abc import Iterable

from avito_parser.common.brands import CAR_MAKER, BrandList
from avito_parser.common.part_numbers import latinize, normalize_number

# A name's word for a used part: "б/у", "бу", "бывший в употреблении", "used" but not "used for".
_USED = re.compile(
    r"(?<!\w)(?:(?i:б ?[/\\.-] ?[уy]|b/[uy]|бывш\w+ в (?:употреблении|эксплуатации)|used(?! (?:for|in|on|with)\b))"
    # Before a word, "БУ" is a control unit.
    r"|(?<!^)[Бб] ?[уy]|Б[УY](?! \w))(?!\w)"
)
_DENIED = re.compile(r"\b(?:не|not|never) $", re.IGNORECASE)
_USED_IN_A_COLUMN = re.compile(r"б ?у\b|восстановл|контракт|подерж|разбор|отличн|хорош|удовл|refurb|pre-?owned")
_NEW_IN_A_COLUMN = re.compile(r"нов|new\b|не б")
_ANALOG = re.compile(r"аналог|не ?ориг|analog|aftermarket", re.IGNORECASE)

# Formats that parts makers do not use for their own numbers. Ten digits are none: Bosch has them as Mercedes does.
_CAR_MAKERS_FORMATS = {
    "VAG": r"\d(?:[A-Z][A-Z0-9]|\d[A-Z])\d{6}[A-Z]{0,2}",
    "Mercedes": r"A\d{10}",
    # ATE's own numbers begin with 1304 and 24.
    "BMW": r"(?!1304|24)(?:1[1-8]|2[1-8]|3[1-7]|41|5[12]|6[1-7])\d{9}",
    "Chrysler": r"\d{7,8}A[A-Z]",
    "Land Rover": r"LR\d{6}",
    "Mitsubishi": r"M[BDNR]\d{6}",
    "Renault": r"\d{9}R|8200\d{6}|770\d{7}",
    "Honda": r"\d{5}-[A-Z0-9]{3}-[A-Z0-9]{3}",
    # Bosch has letters in the same places, after 0986 and 1987.
    "Toyota, Nissan, Hyundai": r"\d{5}-[A-Z0-9]{5}|(?!0|1987)\d{5}(?:\d[A-Z]|[A-Z][A-Z0-9])\d\d[A-Z0-9]",
}
_FORMATS = {makers: re.compile(pattern) for makers, pattern in _CAR_MAKERS_FORMATS.items()}


def name_says_used(name: str) -> bool:
    """Whether a part's name calls it used, with no "не" before that."""
    for found in _USED.finditer(name):
        before = name[: found.start()]
        if not _DENIED.search(before):
            return True
    return False


def condition_in(cell: str) -> str:
    """What a condition column's cell says: "new", "used" or nothing."""
    text = cell.casefold()
    if _NEW_IN_A_COLUMN.match(text):
        return "new"
    if name_says_used(text) or _USED_IN_A_COLUMN.match(text):
        return "used"
    return ""


def says_analog(cell: str) -> bool:
    return bool(_ANALOG.match(cell))


def car_makers_format(number: str) -> str:
    """The car makers whose format the number has, or nothing if it has none that only they use."""
    as_typed = latinize(number)
    normalized = normalize_number(number)
    for makers, pattern in _FORMATS.items():
        if pattern.fullmatch(as_typed) or pattern.fullmatch(normalized):
            return makers
    return ""


class Makers:
    """Tells car makers from parts makers. An entry is a brand's spellings and its kind."""

    def __init__(self, brands: BrandList, entries: Iterable[tuple[str, str]]) -> None:
        self.brands = brands
        self._car_makers: set[str] = set()
        self._parts_makers: set[str] = set()
        for names, kind in entries:
            key = brands.key(names.split("/")[0])
            if kind == CAR_MAKER:
                self._car_makers.add(key)
            else:
                self._parts_makers.add(key)

    def is_car_maker(self, brand: str) -> bool:
        return self.brands.key(brand) in self._car_makers

    def is_analog(self, number: str, brand: str, is_called_so: bool = False) -> bool:
        """Whether this is another maker's part under a car maker's number.

        A feed also calls SKF's own number an analog, so its word alone is enough only where no parts maker is named.
        """
        key = self.brands.key(brand)
        if not key or key in self._car_makers:
            return is_called_so
        return (is_called_so or key in self._parts_makers) and bool(car_makers_format(number))
