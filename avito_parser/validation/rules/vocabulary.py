"""The word lists in data/."""

import tomllib
from functools import cache
from importlib.resources import files

from avito_parser.validation.rules.text import folded


@cache
def lists_in(name: str) -> dict[str, str]:
    return tomllib.loads((files(__package__) / "data" / f"{name}.toml").read_text(encoding="utf-8"))


def cues(name: str) -> frozenset[str]:
    return folded(lists_in("cues")[name])
