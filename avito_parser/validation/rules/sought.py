"""What is known of the searched part."""

from dataclasses import dataclass, field, fields
from typing import Any

from avito_parser.validation.rules.brands import Origin
from avito_parser.validation.rules.numbers import Number, number_of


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

    def as_json(self) -> dict[str, Any]:
        stored = {each.name: getattr(self, each.name) for each in fields(self) if each.name != "number"}
        origin = {"brands": list(self.origin.brands), "is_sure": self.origin.is_sure}
        return stored | {"origin": origin, "nouns": list(self.nouns), "makes": list(self.makes)}

    @classmethod
    def from_json(cls, typed_number: str, stored: dict[str, Any]) -> "Sought":
        known = _with_tuples(stored)
        origin = Origin(**_with_tuples(known.pop("origin", {})))
        return cls(number_of(typed_number), origin, **known)


def _with_tuples(stored: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in stored.items()}
