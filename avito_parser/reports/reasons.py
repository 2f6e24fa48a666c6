"""Verdicts in the reader's language. What is stored is English, with the rule and its values beside it."""

from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext_lazy

from avito_parser.validation.rules.values import Signal

RULES = {
    "used": gettext_lazy("stop word (used)"),
    "not_original": gettext_lazy("stop word (not original)"),
    "hint": gettext_lazy("sign of use"),
    "donor": gettext_lazy("donor car"),
    "condition": gettext_lazy("used condition"),
    "brand": gettext_lazy("another brand"),
    "number": gettext_lazy("another part number"),
    "kit": gettext_lazy("a kit or assembly"),
    "other_thing": gettext_lazy("another kind of thing"),
    "off_query": gettext_lazy("the site ignored the query"),
    "blocked_seller": gettext_lazy("blocked seller"),
    "few_reviews": gettext_lazy("too few reviews"),
    "no_price": gettext_lazy("no price"),
    "placeholder": gettext_lazy("a placeholder, not a price"),
    "low_price": gettext_lazy("price far below the others"),
    "bait_price": gettext_lazy("price far above the others"),
    "least_price": gettext_lazy("price below the batch's least"),
    "ai": gettext_lazy("the AI's judgement"),
    "photo": gettext_lazy("its photo"),
    "safety_block": gettext_lazy("the AI refused to read it"),
    "operator": gettext_lazy("the operator's decision"),
}
_GROUNDS = {
    "called_original": gettext_lazy("gives the number as its own and is called original"),
    "own_brand": gettext_lazy("gives the number as its own, with its maker's brand"),
    "usual_price": gettext_lazy("gives the number as its own, with the make, at the originals' usual price"),
    "ai": gettext_lazy("the AI vouches for it"),
    "no_number": gettext_lazy("does not give the number as its own"),
    "no_claim": gettext_lazy("names no maker and is not called original"),
    "maybe_used": gettext_lazy("may be used"),
    "maybe_copy": gettext_lazy("may be another maker's"),
    "maybe_kit": gettext_lazy("may be a kit or a pack"),
    "maybe_other_thing": gettext_lazy("may be another kind of thing"),
    "unsure_price": gettext_lazy("the price may not be this part's"),
    "old_price": gettext_lazy("its price was not read again"),
}
VERDICTS = {
    "confirmed": pgettext_lazy("listing", "confirmed"),
    # By the earlier rules, which asked for no evidence.
    "passed": gettext_lazy("passed"),
    "unconfirmed": pgettext_lazy("listing", "unconfirmed"),
    "undecided": gettext_lazy("undecided"),
    "rejected": gettext_lazy("rejected"),
    "removed": gettext_lazy("removed"),
}
CHANGES = {"new": gettext_lazy("new offer"), "gone": gettext_lazy("offer gone"), "price": gettext_lazy("price moved")}
PHOTO_NOTES = {
    "fine": gettext_lazy("the AI saw nothing wrong in its photo"),
    "catalogue": gettext_lazy("its photo is a catalogue picture, and shows nothing"),
    "missing": gettext_lazy("its photo could not be had, and was not checked"),
    "refused": gettext_lazy("the AI refused to look at its photo"),
}
_PLACES = {
    "title": gettext_lazy("in the title"),
    "description": gettext_lazy("in the description"),
    "seller": gettext_lazy("in the seller"),
    "card": gettext_lazy("in the card"),
    "number field": gettext_lazy("in the number field"),
    "brand field": gettext_lazy("in the brand field"),
    "price unit": gettext_lazy("in the price's unit"),
}


def verdict_of(verdict: Any) -> str:
    """One of VERDICTS."""
    if not verdict.passed:
        return "undecided" if verdict.passed is None else "rejected"
    return (
        "removed" if verdict.removed else {True: "confirmed", False: "unconfirmed", None: "passed"}[verdict.confirmed]
    )


def _grounds(details: dict[str, Any]) -> str:
    """The evidence for a listing that passed, or the doubt that keeps it unconfirmed."""
    key = details.get("doubt") or details.get("evidence") or ""
    said = str(_GROUNDS.get(key, key))
    return f"{said}: “{details['words']}”" if key and key != "old_price" and details.get("words") else said


def signal_in_words(signal: Signal) -> str:
    """What a signal says, with the listing's words that made it fire."""
    said = str(RULES.get(signal.name) or _GROUNDS.get(signal.name, signal.name))
    return f"{said} {_PLACES[signal.field]}: “{signal.words}”" if signal.words else said


def caveats(listing: dict[str, Any]) -> list[str]:
    marks = {"card_failed": _("its card could not be read"), "price_is_old": _("price was not read again")}
    return [text for name, text in marks.items() if listing[name]]


def explain(reason: str, details: dict[str, Any]) -> str:
    rule = details.get("rule")
    if not reason:
        return _grounds(details)
    if rule not in RULES:
        return reason
    if "words" in details:
        return f"{RULES[rule]} {_PLACES[details['field']]}: “{details['words']}”"
    if "floor" in details:
        return _("%(rule)s: under %(floor)d ₽") % {"rule": RULES[rule], "floor": details["floor"]}
    return f"{RULES[rule]}: {reason}" if rule in ("ai", "photo") else str(RULES[rule])
