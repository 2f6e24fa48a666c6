"""What is known of the searched part."""

from dataclasses import dataclass, field

from avito_parser.common.markets import Market
from avito_parser.validation.rules.brands import Origin
from avito_parser.validation.rules.numbers import Number


@dataclass(frozen=True)
class Wanted:
    """What the dealer has said of the part."""

    number: str
    brand: str = ""
    name: str = ""
    market: Market = Market.NEW
    # The same maker's spellings and successors, which count as the number itself.
    same_numbers: tuple[str, ...] = ()
    # Other makers' numbers for it, which count for the market of analogs.
    cross_numbers: tuple[str, ...] = ()


@dataclass(frozen=True)
class Sought:
    number: Number
    origin: Origin = field(default_factory=Origin)
    # What kind of thing it is, for people ("диск тормозной"), and the nouns that it goes by.
    kind: str = ""
    nouns: tuple[str, ...] = ()
    # Whether that, and what follows, rests on more than one listing's word. If not, nothing is rejected for it.
    is_kind_sure: bool = False
    # Whether the number means a set or one piece. Neither, if that is not known.
    is_set: bool = False
    is_single: bool = False
    is_assembly: bool = False
    # Whose number it is. With no parts maker and no makes, it is some car maker's.
    parts_maker: str = ""
    makes: tuple[str, ...] = ()
    # What sellers ask who plainly offer the original.
    usual_price: float | None = None
    market: Market = Market.NEW
    same_numbers: tuple[Number, ...] = ()
    cross_numbers: tuple[Number, ...] = ()
