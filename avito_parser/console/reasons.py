"""Verdicts in the reader's language. What is stored is English, with the rule and its values beside it."""

from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

RULES = {
    "used": gettext_lazy("stop word (used)"),
    "not_original": gettext_lazy("stop word (not original)"),
    "hint": gettext_lazy("sign of use"),
    "donor": gettext_lazy("donor car"),
    "condition": gettext_lazy("used condition"),
    "brand": gettext_lazy("another brand"),
    "number": gettext_lazy("another part number"),
    "blocked_seller": gettext_lazy("blocked seller"),
    "few_reviews": gettext_lazy("too few reviews"),
    "no_price": gettext_lazy("no price"),
    "low_price": gettext_lazy("price far below the others"),
    "bait_price": gettext_lazy("price far above the others"),
    "least_price": gettext_lazy("price below the batch's least"),
    "ai": gettext_lazy("the AI's judgement"),
    "safety_block": gettext_lazy("the AI refused to read it"),
    "operator": gettext_lazy("the operator's decision"),
}
_PLACES = {
    "title": gettext_lazy("in the title"),
    "description": gettext_lazy("in the description"),
    "seller": gettext_lazy("in the seller"),
    "card": gettext_lazy("in the card"),
    "number field": gettext_lazy("in the number field"),
    "brand field": gettext_lazy("in the brand field"),
}


def explain(reason: str, details: dict[str, Any]) -> str:
    rule = details.get("rule")
    if not reason or rule not in RULES:
        return reason
    if "words" in details:
        return f"{RULES[rule]} {_PLACES[details['field']]}: “{details['words']}”"
    if "floor" in details:
        return _("%(rule)s: under %(floor)d ₽") % {"rule": RULES[rule], "floor": details["floor"]}
    return f"{RULES[rule]}: {reason}" if rule == "ai" else str(RULES[rule])
