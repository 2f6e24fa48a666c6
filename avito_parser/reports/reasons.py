"""Verdicts and signals in the reader's language. What is stored is English, with its key and values beside it.

A signal's wording is in its row of `validation.rules.signals`. The tables here hold what no row does.
"""

from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext_lazy

from avito_parser.validation.rules import signals
from avito_parser.validation.rules.values import Signal
from avito_parser.validation.verdicts import OLD_PRICE

_SIGNALS = {rule.name: gettext_lazy(rule.wording) for rule in signals.RULES}
# Why a listing was rejected: for a signal, or by the search, its price, the model or the dealer.
REJECTIONS = {key: gettext_lazy(wording) for key, wording in signals.REJECTIONS.items()} | {
    "off_query": gettext_lazy("the site ignored the query"),
    "no_price": gettext_lazy("no price"),
    "placeholder": gettext_lazy("a placeholder, not a price"),
    "low_price": gettext_lazy("price far below the others"),
    "bait_price": gettext_lazy("price far above the others"),
    "least_price": gettext_lazy("price below the batch's least"),
    "ai": gettext_lazy("the AI's judgement"),
    "photo": gettext_lazy("its photo"),
    "safety_block": gettext_lazy("the AI refused to read it"),
    "operator": gettext_lazy("your decision"),
}
# Why a listing that passed is confirmed, or is not. One that is missing here is worded as its signal is.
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
    "old_price": gettext_lazy("its price was not read again"),
}
_WORDING_OF_SIGNAL = _EVIDENCE_AND_DOUBTS | REJECTIONS | _SIGNALS
_WORDING_OF_PASS = _SIGNALS | _EVIDENCE_AND_DOUBTS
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
    """A verdict's key in VERDICTS."""
    if verdict.passed is None:
        return "undecided"
    if not verdict.passed:
        return "rejected"
    if verdict.removed:
        return "removed"
    if verdict.confirmed is None:
        return "passed"
    if verdict.confirmed:
        return "confirmed"
    return "unconfirmed"


def signal_in_words(signal: Signal) -> str:
    """What a signal says, with the listing's words that made it fire."""
    wording = str(_WORDING_OF_SIGNAL.get(signal.name, signal.name))
    if not signal.words:
        return wording
    return f"{wording} {_PLACES[signal.field]}: “{signal.words}”"


def caveats(listing: dict[str, Any]) -> list[str]:
    """What could not be read of a listing."""
    texts = []
    if listing["card_failed"]:
        texts.append(_("its card could not be read"))
    if listing["price_is_old"]:
        texts.append(_("price was not read again"))
    return texts


def explain(reason: str, details: dict[str, Any]) -> str:
    """Why a listing got its verdict. Only one that did not pass has a stored reason."""
    if not reason:
        return _evidence_or_doubt(details)
    key = details.get("rule")
    if key not in REJECTIONS:
        return reason
    wording = str(REJECTIONS[key])
    if "words" in details:
        return f"{wording} {_PLACES[details['field']]}: “{details['words']}”"
    if "floor" in details:
        return _("%(rule)s: under %(floor)d ₽") % {"rule": wording, "floor": details["floor"]}
    if key in ("ai", "photo"):
        return f"{wording}: {reason}"
    return wording


def _evidence_or_doubt(details: dict[str, Any]) -> str:
    """The evidence for a listing that passed, or the doubt that keeps it unconfirmed."""
    key = details.get("doubt") or details.get("evidence")
    if not key:
        return ""
    wording = str(_WORDING_OF_PASS.get(key, key))
    if key == OLD_PRICE or not details.get("words"):
        return wording
    return f"{wording}: “{details['words']}”"
