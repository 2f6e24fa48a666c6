"""What is known of the searched part."""

from dataclasses import dataclass, field
from typing import Any

from avito_parser.validation.rules.brands import Origin
from avito_parser.validation.rules.numbers import Number, number_of


@dataclass(frozen=True)
class Sought:
    number: Number
    origin: Origin = field(default_factory=Origin)
    # What kind of thing it is, in Russian, or "".
    kind: str = ""
    is_set: bool = False

    def as_json(self) -> dict[str, Any]:
        origin = {"brands": list(self.origin.brands), "is_sure": self.origin.is_sure}
        return {"origin": origin, "kind": self.kind, "is_set": self.is_set}

    @classmethod
    def from_json(cls, typed_number: str, stored: dict[str, Any]) -> "Sought":
        origin = stored.get("origin", {})
        return cls(
            number_of(typed_number),
            Origin(tuple(origin.get("brands", ())), origin.get("is_sure", False)),
            stored.get("kind", ""),
            stored.get("is_set", False),
        )
