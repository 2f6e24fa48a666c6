"""The brands that the product knows from the start, and one spelling for each."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files


@cache
def built_in_brands() -> dict[str, str]:
    """By kind, with commas between brands and / between a brand's spellings."""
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


@lru_cache(4096)
def brand_key(brand: str) -> str:
    """The same for "Lemförder" and "LEMFORDER". It goes by the built-in list, so an edit cannot split a history."""
    return _known().get(plain := plain_spelling(brand), plain)


def is_known_brand(text: str) -> bool:
    return any(plain_spelling(name) in _known() for name in (text, re.split(r"[ /(-]", text)[0]))
