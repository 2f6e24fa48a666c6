"""Brands' names: those that the product knows from the start, and which of them mean one brand."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

CAR_MAKER, SUPPLIER, AFTERMARKET = "car_maker", "supplier", "aftermarket"


def built_in_brands() -> dict[str, str]:
    """By kind, with commas between brands and / between a brand's spellings."""
    return _data()["kinds"]


def built_in_groups() -> dict[str, str]:
    """The group of each brand that is in one, by the brand's first name."""
    return {name: group for group, names in _data()["groups"].items() for name in names}


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "brands.toml").read_text(encoding="utf-8"))


def built_in_entries() -> list[str]:
    return [entry for text in built_in_brands().values() for entry in text.split(",")]


@lru_cache(4096)
def plain_spelling(brand: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", brand.casefold()))


def spellings_of(entries: Iterable[str]) -> dict[str, str]:
    """From each plain spelling to that of its brand's first name."""
    brands = [list(map(plain_spelling, entry.split("/"))) for entry in entries]
    return {name: names[0] for names in brands for name in names if name}


@cache
def _known() -> dict[str, str]:
    return spellings_of(built_in_entries())


def is_known_brand(text: str) -> bool:
    return any(plain_spelling(name) in _known() for name in (text, re.split(r"[ /(-]", text)[0]))


_FILLERS = {"parts", "auto", "filter", "filters", "motor", "motors", "group", "genuine", "original", "oe", "оригинал"}
_NO_BRAND = set(map(plain_spelling, ("noname", "no brand", "без бренда", "нет", "не указан", "oem", *_FILLERS)))


class BrandList:
    """Tells which names are one brand's, or one group's. An entry is a brand's spellings and its group."""

    def __init__(self, entries: Iterable[tuple[str, str]]) -> None:
        entries = list(entries)
        first_names = spellings_of(names for names, _group in entries)
        self._keys: dict[str, str] = {}
        for names, group in entries:
            head = plain_spelling(group or names.split("/")[0])
            key = first_names.get(head, head)
            self._keys.setdefault(head, key)
            self._keys |= dict.fromkeys(spellings_of([names]), key)
        self._keys = {spelling: self._outermost(key) for spelling, key in self._keys.items()}

    def _outermost(self, key: str) -> str:
        """A group may be named after a brand that is itself in a group. Of a ring of them, the first name stands."""
        passed: list[str] = []
        while key not in passed:
            passed.append(key)
            key = self._keys.get(key, key)
        return min(passed[passed.index(key) :])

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


@cache
def built_in_list() -> BrandList:
    groups = built_in_groups()
    entries = [" ".join(entry.split()) for entry in built_in_entries()]
    return BrandList((names, groups.get(names.split("/")[0], "")) for names in entries)
