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
    "other_side": gettext_lazy("the other side"),
    "other_market": gettext_lazy("sign of another market"),
    "filed_as_analog": gettext_lazy("filed as an analog"),
    "reserved": pgettext_lazy("listing", "reserved"),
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
_EVIDENCE_AND_DOUBTS = {
    "called_original": gettext_lazy("gives the number as its own and is called original"),
    "own_brand": gettext_lazy("gives the number as its own, with its maker's brand"),
    "usual_price": gettext_lazy("gives the number as its own, with the make, at the originals' usual price"),
    "ai": gettext_lazy("the AI vouches for it"),
    "no_number": gettext_lazy("does not give the number as its own"),
    "no_claim": gettext_lazy("names no maker and is not called original"),
    "analog_part": gettext_lazy("is offered for the number as another maker's"),
    "used_part": gettext_lazy("is offered for the number as a used part"),
    "no_sign": gettext_lazy("shows no sign of this market"),
    "maybe_broken": gettext_lazy("may be broken"),
    "maybe_used": gettext_lazy("may be used"),
    "maybe_copy": gettext_lazy("may be another maker's"),
    "maybe_kit": gettext_lazy("may be a kit or a pack"),
    "maybe_other_thing": gettext_lazy("may be another kind of thing"),
    "unsure_price": gettext_lazy("the price may not be this part's"),
    "old_price": gettext_lazy("its price was not read again"),
}
# Signals that are worded otherwise than the verdict that they lead to, or lead to none.
_SIGNALS = {
    "cross_number": gettext_lazy("a cross number"),
    "makers_code": gettext_lazy("another maker's code"),
    "maybe_other_number": gettext_lazy("may be another part's number"),
    "own_number": gettext_lazy("gives the number as its own"),
    "cited_number": gettext_lazy("cites the number"),
    "filed_as_original": gettext_lazy("filed as the original"),
    "own_brand": gettext_lazy("names the number's maker"),
    "called_original": gettext_lazy("called original"),
    "make_as_maker": gettext_lazy("gives the make as its maker"),
    "usual_price": gettext_lazy("names the make, at the originals' usual price"),
    "called_new": gettext_lazy("called new"),
    "to_order": pgettext_lazy("signal", "to order"),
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
    "part type": gettext_lazy("in the part's type"),
    "price unit": gettext_lazy("in the price's unit"),
}


def verdict_of(verdict: Any) -> str:
    """One of VERDICTS."""
    if not verdict.passed:
        return "undecided" if verdict.passed is None else "rejected"
    return (
        "removed" if verdict.removed else {True: "confirmed", False: "unconfirmed", None: "passed"}[verdict.confirmed]
    )


def _evidence_or_doubt(details: dict[str, Any]) -> str:
    """The evidence for a listing that passed, or the doubt that keeps it unconfirmed."""
    key = details.get("doubt") or details.get("evidence") or ""
    said = str(_EVIDENCE_AND_DOUBTS.get(key, key))
    return f"{said}: “{details['words']}”" if key and key != "old_price" and details.get("words") else said


def signal_in_words(signal: Signal) -> str:
    """What a signal says, with the listing's words that made it fire."""
    said = str((_EVIDENCE_AND_DOUBTS | RULES | _SIGNALS).get(signal.name, signal.name))
    return f"{said} {_PLACES[signal.field]}: “{signal.words}”" if signal.words else said


def caveats(listing: dict[str, Any]) -> list[str]:
    marks = {"card_failed": _("its card could not be read"), "price_is_old": _("price was not read again")}
    return [text for name, text in marks.items() if listing[name]]


def explain(reason: str, details: dict[str, Any]) -> str:
    rule = details.get("rule")
    if not reason:
        return _evidence_or_doubt(details)
    if rule not in RULES:
        return reason
    if "words" in details:
        return f"{RULES[rule]} {_PLACES[details['field']]}: “{details['words']}”"
    if "floor" in details:
        return _("%(rule)s: under %(floor)d ₽") % {"rule": RULES[rule], "floor": details["floor"]}
    return f"{RULES[rule]}: {reason}" if rule in ("ai", "photo") else str(RULES[rule])
