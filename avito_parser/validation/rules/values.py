from dataclasses import dataclass, field
from typing import Any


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


@dataclass(frozen=True)
class Judgement:
    passed: bool | None
    reason: str = ""
    details: dict[str, Any] = field(default_factory=dict)


PASSED = Judgement(True)


def rejection(rule: str, field: str, words: str) -> Judgement:
    words = words[:200]
    return Judgement(
        False, f"{RULE_NAMES[rule]} in the {field}: “{words}”", {"rule": rule, "field": field, "words": words}
    )


RULE_NAMES = {
    "used": "stop word (used)",
    "not_original": "stop word (not original)",
    "hint": "sign of use",
    "donor": "donor car",
    "condition": "used condition",
    "brand": "another brand",
    "number": "another part number",
    "blocked_seller": "blocked seller",
    "few_reviews": "too few reviews",
}
