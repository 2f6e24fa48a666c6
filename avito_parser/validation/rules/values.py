"""What goes into the rules and what comes out: an offer, its signals and its judgement."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from avito_parser.common.markets import Market


@dataclass(frozen=True)
class Offer:
    """A listing as the rules see it."""

    id: int
    title: str = ""
    description: str = ""
    seller: str = ""
    # For one piece.
    price: float | None = None
    seller_id: str = ""
    seller_reviews: int | None = None
    # The site's own fields, where the page has them.
    number: str = ""
    brand: str = ""
    condition: str = ""
    # "Тип запчасти" and "Доступность".
    part_type: str = ""
    availability: str = ""
    is_reserved: bool = False
    # As the page words it ("за 4 шт.", "за комплект"), and how many pieces that was taken to mean.
    price_unit: str = ""
    pieces: int = 1
    price_is_from: bool = False


class Signal(NamedTuple):
    """A rule that fired, with the words that made it."""

    name: str
    field: str = ""
    words: str = ""


@dataclass(frozen=True)
class Judgement:
    """What is said of a listing as an offer in the part's own market."""

    passed: bool | None
    reason: str = ""
    details: dict[str, Any] = field(default_factory=dict)
    # Something speaks for the listing, where `passed` says only that nothing speaks against it.
    confirmed: bool = False
    # The market that the listing is in, whichever the part's is. None if it is in none, or nothing tells.
    market: Market | None = None
    # There is evidence for it in that market, and no doubt. In the part's own market this equals `confirmed`.
    is_evident: bool = False
    is_to_order: bool = False
    signals: tuple[Signal, ...] = ()


# Where a rule found its sign: the field and the words.
Place = tuple[str, str]
PASSED = Judgement(True)
