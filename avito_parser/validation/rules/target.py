"""What is known of the searched part."""

from dataclasses import dataclass
from typing import NamedTuple

from avito_parser.common.brands import CAR_MAKER
from avito_parser.common.markets import Market
from avito_parser.validation.rules.numbers import Number
from avito_parser.validation.rules.text import sentence_of


class Brand(NamedTuple):
    """A maker of cars or of parts."""

    name: str
    # CAR_MAKER, SUPPLIER (a parts maker that also makes originals) or AFTERMARKET.
    kind: str
    # The other brands of its group, which share its part numbers.
    kin: tuple[str, ...] = ()

    @property
    def with_kin(self) -> tuple[str, ...]:
        return tuple(sorted({self.name, *self.kin}))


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
class TargetPart:
    """What the rules take the part to be, from what is wanted and from the search's listings."""

    number: Number
    market: Market = Market.NEW
    cross_numbers: Number | None = None
    # What kind of thing it is, for people ("диск тормозной"), and the nouns that it goes by.
    kind: str = ""
    nouns: tuple[str, ...] = ()
    # Whether that, and what follows, rests on more than one listing's word. If not, nothing is rejected for it.
    is_kind_sure: bool = False
    # Whether the number means a set or one piece. Neither, if that is not known.
    is_set: bool = False
    is_single: bool = False
    is_assembly: bool = False
    # Such as "left" and "front": those that the part is known to be, and those that one listing says it is.
    sides: frozenset[str] = frozenset()
    likely_sides: frozenset[str] = frozenset()
    # Whose number it is. With no parts maker and no makes, it is some car maker's.
    parts_maker: str = ""
    makes: tuple[str, ...] = ()
    # Brands that are, or may be, its own.
    possible_makers: tuple[str, ...] = ()
    # Whether any other brand is surely another maker's. If not, a listing must show a code of its own too.
    is_maker_sure: bool = False
    # What sellers ask who plainly offer the original.
    usual_price: float | None = None
    # What all ask who give the number as their own, with nothing against them.
    going_price: float | None = None

    def is_made_by(self, brand: Brand) -> bool:
        """Whether the number is this brand's or its group's. With no maker known, any car maker will do."""
        if self.parts_maker:
            return self.parts_maker in brand.kin or sentence_of(brand.name).keys == sentence_of(self.parts_maker).keys
        return brand.kind == CAR_MAKER and (not self.makes or brand.name in self.makes)
