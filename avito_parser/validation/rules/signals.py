"""The table of signals, and the verdict that follows from those that fire."""

from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from avito_parser.common.markets import Market
from avito_parser.validation.rules import identity, origin, stop_words
from avito_parser.validation.rules.reading import Reading
from avito_parser.validation.rules.target import TargetPart
from avito_parser.validation.rules.values import Judgement, Place, Signal

_LONGEST_QUOTE = 200
_ANY = tuple(Market)
_NEW, _ANALOG, _USED = (Market.NEW,), (Market.ANALOG,), (Market.USED,)


class Says(Enum):
    """What a signal says of a listing, about the markets in its row."""

    # It is in that market.
    MARKET = auto()
    # It is not in them.
    NO_MARKET = auto()
    # It cannot be confirmed in them.
    DOUBT = auto()
    # It is offered for this number, firmly enough for them.
    NUMBER = auto()
    # It is the number's owner's, and so in that market unless it is in another.
    EVIDENCE = auto()
    # Nothing that bears on the verdict.
    NOTE = auto()


class Rule(NamedTuple):
    name: str
    find: Callable[[Reading, TargetPart], Iterator[Place]]
    says: Says
    markets: tuple[Market, ...]
    # The key that a verdict gives for it, where that is not its name.
    key: str = ""


# Of several signals that say the same, the first is given as the reason.
RULES = (
    Rule("reserved", stop_words.reserved, Says.NO_MARKET, _ANY),
    Rule("condition", stop_words.used_condition, Says.MARKET, _USED),
    Rule("filed_as_analog", origin.filed_as_analog, Says.MARKET, _ANALOG),
    Rule("used", stop_words.used_words, Says.MARKET, _USED),
    Rule("not_original", stop_words.not_original, Says.MARKET, _ANALOG),
    Rule("hint", stop_words.wear, Says.MARKET, _USED),
    Rule("blocked_seller", stop_words.blocked_seller, Says.NO_MARKET, _ANY),
    Rule("few_reviews", stop_words.few_reviews, Says.NO_MARKET, _ANY),
    Rule("donor", stop_words.donor, Says.MARKET, _USED),
    Rule("brand", origin.other_brand, Says.MARKET, _ANALOG),
    Rule("cross_number", identity.cross_number, Says.MARKET, _ANALOG, key="number"),
    Rule("makers_code", identity.makers_code, Says.MARKET, _ANALOG, key="number"),
    Rule("number", identity.other_number, Says.NO_MARKET, _ANY),
    Rule("other_thing", identity.other_thing, Says.NO_MARKET, _ANY),
    Rule("other_side", identity.other_side, Says.NO_MARKET, _ANY),
    Rule("kit", identity.kit, Says.NO_MARKET, _ANY),
    Rule("maybe_other_number", identity.maybe_other_number, Says.DOUBT, _NEW + _USED, key="no_number"),
    Rule("maybe_other_thing", identity.maybe_other_thing, Says.DOUBT, _ANY),
    Rule("maybe_kit", identity.maybe_kit, Says.DOUBT, _ANY),
    Rule("unsure_price", stop_words.unsure_price, Says.DOUBT, _ANY),
    Rule("maybe_used", stop_words.maybe_used, Says.DOUBT, _NEW + _ANALOG),
    Rule("maybe_copy", origin.maybe_copy, Says.DOUBT, _NEW),
    Rule("maybe_broken", stop_words.maybe_broken, Says.DOUBT, _USED),
    Rule("own_number", identity.own_number, Says.NUMBER, _ANY),
    Rule("cited_number", identity.cited_number, Says.NUMBER, _ANALOG + _USED),
    Rule("filed_as_original", origin.filed_as_original, Says.EVIDENCE, _NEW, key="called_original"),
    Rule("own_brand", origin.owner_as_maker, Says.EVIDENCE, _NEW),
    Rule("called_original", origin.called_original, Says.EVIDENCE, _NEW),
    Rule("make_as_maker", origin.make_as_maker, Says.EVIDENCE, _NEW, key="own_brand"),
    Rule("usual_price", origin.usual_price, Says.EVIDENCE, _NEW),
    Rule("called_new", stop_words.called_new, Says.NOTE, ()),
    Rule("to_order", stop_words.to_order, Says.NOTE, ()),
)
# What the seller chose in the site's own field outweighs these.
_OUTWEIGHED = {"filed_as_original": ("not_original", "brand")}
_RULE_OF = {rule.name: rule for rule in RULES}
# How a stored verdict words its rejection.
_REASONS = {
    "reserved": "reserved",
    "used": "stop word (used)",
    "not_original": "stop word (not original)",
    "filed_as_analog": "filed as an analog",
    "hint": "sign of use",
    "donor": "donor car",
    "condition": "used condition",
    "brand": "another brand",
    "number": "another part number",
    "kit": "a kit or assembly",
    "other_thing": "another kind of thing",
    "other_side": "the other side",
    "other_market": "sign of another market",
    "blocked_seller": "blocked seller",
    "few_reviews": "too few reviews",
}


def signals_of(reading: Reading, target: TargetPart) -> tuple[Signal, ...]:
    """Every rule that fires, with the first words that make it."""
    signals = []
    for rule in RULES:
        if place := next(rule.find(reading, target), None):
            field, words = place
            signals.append(Signal(rule.name, field, words[:_LONGEST_QUOTE]))
    return tuple(signals)


class _Fired:
    """The signals that count, by what they say."""

    def __init__(self, signals: tuple[Signal, ...]) -> None:
        outweighed = {name for signal in signals for name in _OUTWEIGHED.get(signal.name, ())}
        self.rules = [(_RULE_OF[signal.name], signal) for signal in signals if signal.name not in outweighed]

    def saying(self, says: Says, market: Market) -> list[Signal]:
        return [signal for rule, signal in self.rules if rule.says is says and market in rule.markets]

    def named(self, name: str) -> list[Signal]:
        return [signal for _rule, signal in self.rules if signal.name == name]

    def against(self, market: Market) -> list[Signal]:
        """Those that put the listing in another market, or in none."""
        return [
            signal
            for rule, signal in self.rules
            if rule.says is (Says.NO_MARKET if market in rule.markets else Says.MARKET)
        ]

    def signs_of(self, market: Market) -> list[Signal]:
        return self.saying(Says.MARKET, market) or self.saying(Says.EVIDENCE, market)

    def is_evident_in(self, market: Market) -> bool:
        has_evidence = self.signs_of(market) and self.saying(Says.NUMBER, market)
        return bool(has_evidence) and not self.against(market) and not self.saying(Says.DOUBT, market)

    def market(self) -> Market | None:
        """Used parts and copies are called original too, so the new market takes all its evidence."""
        for market in (Market.USED, Market.ANALOG):
            if self.signs_of(market) and not self.against(market):
                return market
        return Market.NEW if self.is_evident_in(Market.NEW) else None


def verdict(signals: tuple[Signal, ...], wanted: Market) -> Judgement:
    """Rejected, unconfirmed or confirmed, as an offer in the wanted market."""
    fired = _Fired(signals)
    market = fired.market()
    is_evident = market is not None and fired.is_evident_in(market)
    reason = ""
    if objection := _objection(fired, market, wanted):
        details = _details("rule", objection)
        reason = _in_english(details)
    elif is_evident:
        details = _details("evidence", _evidence(fired, wanted))
    else:
        details = _details("doubt", _doubt(fired, wanted))
    confirmed = is_evident and not objection
    return Judgement(
        not objection, reason, details, confirmed, market, is_evident, bool(fired.named("to_order")), signals
    )


def _objection(fired: _Fired, market: Market | None, wanted: Market) -> Signal | None:
    if against := fired.against(wanted):
        return against[0]
    if market is wanted:
        return None
    signs = fired.signs_of(market) if market else []
    if wanted is Market.USED and not fired.named("maybe_used"):
        signs += fired.named("called_new")
    return signs[0]._replace(name="other_market") if signs else None


def _evidence(fired: _Fired, wanted: Market) -> Signal:
    sign = fired.signs_of(wanted)[0]
    return sign if wanted is Market.NEW else sign._replace(name=f"{wanted}_part")


def _doubt(fired: _Fired, wanted: Market) -> Signal:
    """What the listing is comes first, then what it lacks, then the weak signs of another market."""
    doubts = fired.saying(Says.DOUBT, wanted)
    if doubts and doubts[0].name not in ("maybe_used", "maybe_copy"):
        return doubts[0]
    if not fired.saying(Says.NUMBER, wanted):
        return Signal("no_number")
    if not fired.signs_of(wanted):
        return Signal("no_claim" if wanted is Market.NEW else "no_sign")
    return doubts[0]


def _details(kind: str, signal: Signal) -> dict[str, str]:
    rule = _RULE_OF.get(signal.name)
    details = {kind: rule.key if rule and rule.key else signal.name}
    return details | {"field": signal.field, "words": signal.words} if signal.field else details


def _in_english(details: dict[str, str]) -> str:
    said = _REASONS[details["rule"]]
    return f"{said} in the {details['field']}: “{details['words']}”" if "field" in details else said
