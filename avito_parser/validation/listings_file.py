"""Listings in a JSON Lines file, and the text rules on them."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from avito_parser.common.errors import OperatorError
from avito_parser.common.part_numbers import normalize_number
from avito_parser.common.tables.decoding import decode
from avito_parser.common.tables.delimited import split_lines
from avito_parser.common.tables.report import BadValue
from avito_parser.common.tables.values import parse_money
from avito_parser.common.text import tidy_lines
from avito_parser.validation.rules.numbers import Number, number_of
from avito_parser.validation.rules.rulebook import Rulebook
from avito_parser.validation.rules.target import Wanted
from avito_parser.validation.rules.values import Judgement, Offer

Line = dict[str, Any]
_TEXT_FIELDS = ("article", "brand", "name", "title", "snippet", "seller")
_ABOVE_ANY_PRICE = 10**12


def read_listings(data: bytes) -> list[Line]:
    lines = enumerate(split_lines(decode(data)), start=1)
    return [_read_line(place, text) for place, line in lines if (text := line.strip("\ufeff\x1a\x00 \t\u00a0"))]


def _read_line(place: int, text: str) -> Line:
    try:
        line = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise OperatorError(
            f"Line {place} is not JSON: {getattr(error, 'msg', 'it is too deep or too long')}."
        ) from error
    if not isinstance(line, dict):
        raise OperatorError(f"Line {place} is not a JSON object. The file needs one listing on each line.")
    for name in ("id", "article", "title"):
        if name not in line:
            raise OperatorError(f"Line {place} has no “{name}”.")
    for name in ("id", *_TEXT_FIELDS):
        if not isinstance(line.get(name), str | int | float | None):
            raise OperatorError(f"Line {place}: “{name}” must be text.")
    if isinstance(line.get("price"), str):
        line["price"] = _typed_price(place, line["price"])
    return line | {name: tidy_lines(str(line.get(name) or "")) for name in _TEXT_FIELDS}


def _typed_price(place: int, text: str) -> float | None:
    """Words alone, such as "Цена не указана", say that there is none."""
    if not any(map(str.isdigit, text)):
        return None
    try:
        return float(parse_money(text))
    except BadValue as error:
        raise OperatorError(f"Line {place}: “price” cannot be read, because {error}.") from error


def by_article(lines: Sequence[Line]) -> list[tuple[Number, str, list[Offer]]]:
    """Each number with its brand, if a line gives one, and its offers. An offer's id is its line's index."""
    groups: dict[str, list[int]] = defaultdict(list)
    for index, line in enumerate(lines):
        groups[normalize_number(line["article"])].append(index)
    return [
        (
            number_of(lines[indexes[0]]["article"]),
            max(lines[index]["brand"] for index in indexes),
            [_offer(index, lines[index]) for index in indexes],
        )
        for indexes in groups.values()
    ]


def _offer(index: int, line: Line) -> Offer:
    price = line.get("price")
    is_a_price = isinstance(price, int | float) and 0 < price < _ABOVE_ANY_PRICE
    return Offer(index, line["title"], line["snippet"], line["seller"], price if is_a_price else None)


def judge_listings(rulebook: Rulebook, lines: Sequence[Line]) -> list[Judgement]:
    judgements = {}
    for number, brand, offers in by_article(lines):
        name = max(lines[offer.id].get("name", "") for offer in offers)
        target = rulebook.learn(Wanted(number.typed, brand, name), offers)
        judgements.update({offer.id: rulebook.assess(offer, target) for offer in offers})
    return [judgements[index] for index in range(len(lines))]
