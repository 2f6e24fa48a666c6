from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Offer:
    """A listing as the rules see it."""

    id: int
    title: str = ""
    description: str = ""
    seller: str = ""
    price: int | None = None


@dataclass(frozen=True)
class Judgement:
    passed: bool | None
    reason: str = ""
    details: dict[str, Any] = field(default_factory=dict)


PASSED = Judgement(True)


def rejection(rule: str, reason: str, **details: Any) -> Judgement:
    return Judgement(False, reason, {"rule": rule, **details})
