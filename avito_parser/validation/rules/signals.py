"""The table of signals, and the verdict that follows from those that fire.

A new signal is a row of `RULES` and the function that finds its words.
"""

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
_NEW = (Market.NEW,)
_ANALOG = (Market.ANALOG,)
_USED = (Market.USED,)


def _(text: str) -> str:
    """Mark a text for the catalogue. The rules keep it in English, and `reports.reasons` translates it."""
    return text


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
    """One signal: how it is found, what it says about which markets, and how it is worded."""

    name: str
    find: Callable[[Reading, TargetPart], Iterator[Place]]
    says: Says
    markets: tuple[Market, ...]
    wording: str
    # The key that a verdict gives for it, where that is not its name.
    key: str = ""


# Of several signals that say the same, the first is given as the reason.
RULES = (
    Rule("reserved", stop_words.reserved, Says.NO_MARKET, _ANY, _("reserved")),
    Rule("condition", stop_words.used_condition, Says.MARKET, _USED, _("used condition")),
    Rule("filed_as_analog", origin.filed_as_analog, Says.MARKET, _ANALOG, _("filed as an analog")),
    Rule("used", stop_words.used_words, Says.MARKET, _USED, _("stop word (used)")),
    Rule("not_original", stop_words.not_original, Says.MARKET, _ANALOG, _("stop word (not original)")),
    Rule("hint", stop_words.wear, Says.MARKET, _USED, _("sign of use")),
    Rule("blocked_seller", stop_words.blocked_seller, Says.NO_MARKET, _ANY, _("blocked seller")),
    Rule("few_reviews", stop_words.few_reviews, Says.NO_MARKET, _ANY, _("too few reviews")),
    Rule("donor", stop_words.donor, Says.MARKET, _USED, _("donor car")),
    Rule("brand", origin.other_brand, Says.MARKET, _ANALOG, _("another brand")),
    Rule("cross_number", identity.cross_number, Says.MARKET, _ANALOG, _("a cross number"), key="number"),
    Rule("makers_code", identity.makers_code, Says.MARKET, _ANALOG, _("another maker's code"), key="number"),
    Rule("number", identity.other_number, Says.NO_MARKET, _ANY, _("another part number")),
    Rule("other_thing", identity.other_thing, Says.NO_MARKET, _ANY, _("another kind of thing")),
    Rule("other_side", identity.other_side, Says.NO_MARKET, _ANY, _("the other side")),
    Rule("kit", identity.kit, Says.NO_MARKET, _ANY, _("a kit or assembly")),
    Rule(
        "maybe_other_number",
        identity.maybe_other_number,
        Says.DOUBT,
        _NEW + _USED,
        _("may be another part's number"),
        key="no_number",
    ),
    Rule("maybe_other_thing", identity.maybe_other_thing, Says.DOUBT, _ANY, _("may be another kind of thing")),
    Rule("maybe_kit", identity.maybe_kit, Says.DOUBT, _ANY, _("may be a kit or a pack")),
    Rule("unsure_price", stop_words.unsure_price, Says.DOUBT, _ANY, _("the price may not be this part's")),
    Rule("maybe_used", stop_words.maybe_used, Says.DOUBT, _NEW + _ANALOG, _("may be used")),
    Rule("maybe_copy", origin.maybe_copy, Says.DOUBT, _NEW, _("may be another maker's")),
    Rule("maybe_broken", stop_words.maybe_broken, Says.DOUBT, _USED, _("may be broken")),
    Rule("own_number", identity.own_number, Says.NUMBER, _ANY, _("gives the number as its own")),
    Rule("cited_number", identity.cited_number, Says.NUMBER, _ANALOG + _USED, _("cites the number")),
    Rule(
        "filed_as_original",
        origin.filed_as_original,
        Says.EVIDENCE,
        _NEW,
        _("filed as the original"),
        key="called_original",
    ),
    Rule("own_brand", origin.owner_as_maker, Says.EVIDENCE, _NEW, _("names the number's maker")),
    Rule("called_original", origin.called_original, Says.EVIDENCE, _NEW, _("called original")),
    Rule("make_as_maker", origin.make_as_maker, Says.EVIDENCE, _NEW, _("gives the make as its maker"), key="own_brand"),
    Rule("usual_price", origin.usual_price, Says.EVIDENCE, _NEW, _("names the make, at the originals' usual price")),
    Rule("called_new", stop_words.called_new, Says.NOTE, (), _("called new")),
    Rule("to_order", stop_words.to_order, Says.NOTE, (), _("to order")),
)
RULE_NAMED = {rule.name: rule for rule in RULES}
# By its key, the wording of each rejection that signals can lead to.
REJECTIONS = {rule.name: rule.wording for rule in RULES if rule.says in (Says.MARKET, Says.NO_MARKET)}
REJECTIONS["other_market"] = _("sign of another market")
# What the seller chose in the site's own field outweighs these.
_OUTWEIGHED = {"filed_as_original": ("not_original", "brand")}
# Doubts that are only weak signs of another market.
_WEAK_DOUBTS = ("maybe_used", "maybe_copy")


def signals_of(reading: Reading, target: TargetPart) -> tuple[Signal, ...]:
    """Every rule that fires, with the first words that make it."""
    signals = []
    for rule in RULES:
        place = next(rule.find(reading, target), None)
        if place:
            field, words = place
            signals.append(Signal(rule.name, field, words[:_LONGEST_QUOTE]))
    return tuple(signals)


class _Fired:
    """A listing's signals that are not outweighed, to be looked up by what they say."""

    def __init__(self, signals: tuple[Signal, ...]) -> None:
        outweighed: set[str] = set()
        for signal in signals:
            outweighed.update(_OUTWEIGHED.get(signal.name, ()))
        counted = [signal for signal in signals if signal.name not in outweighed]
        self.rules = [(RULE_NAMED[signal.name], signal) for signal in counted]

    def saying(self, says: Says, market: Market) -> list[Signal]:
        return [signal for rule, signal in self.rules if rule.says is says and market in rule.markets]

    def named(self, name: str) -> list[Signal]:
        return [signal for _rule, signal in self.rules if signal.name == name]

    def against(self, market: Market) -> list[Signal]:
        """The signals that rule this market out, or put the listing in another."""
        signals = []
        for rule, signal in self.rules:
            rules_it_out = rule.says is Says.NO_MARKET and market in rule.markets
            names_another = rule.says is Says.MARKET and market not in rule.markets
            if rules_it_out or names_another:
                signals.append(signal)
        return signals

    def signs_of(self, market: Market) -> list[Signal]:
        """The signals that put the listing in this market, or else those that are evidence for it."""
        return self.saying(Says.MARKET, market) or self.saying(Says.EVIDENCE, market)

    def is_evident_in(self, market: Market) -> bool:
        """Whether it has a sign of this market and gives the number, with nothing against it and no doubt."""
        if not self.signs_of(market) or not self.saying(Says.NUMBER, market):
            return False
        return not self.against(market) and not self.saying(Says.DOUBT, market)

    def market(self) -> Market | None:
        """The market that the listing is in, if anything tells.

        Used parts and copies are called original too, so the new market takes all its evidence.
        """
        for market in (Market.USED, Market.ANALOG):
            if self.signs_of(market) and not self.against(market):
                return market
        if self.is_evident_in(Market.NEW):
            return Market.NEW
        return None


def verdict(signals: tuple[Signal, ...], wanted: Market) -> Judgement:
    """Judge a listing as an offer in the wanted market: rejected, unconfirmed or confirmed."""
    fired = _Fired(signals)
    market = fired.market()
    is_evident = market is not None and fired.is_evident_in(market)
    objection = _objection(fired, market, wanted)
    reason = ""
    if objection:
        details = _details("rule", objection)
        reason = _reason_in_english(details)
    elif is_evident:
        details = _details("evidence", _evidence(fired, wanted))
    else:
        details = _details("doubt", _doubt(fired, wanted))
    return Judgement(
        passed=not objection,
        reason=reason,
        details=details,
        confirmed=is_evident and not objection,
        market=market,
        is_evident=is_evident,
        is_to_order=bool(fired.named("to_order")),
        signals=signals,
    )


def _objection(fired: _Fired, market: Market | None, wanted: Market) -> Signal | None:
    """The signal for which a listing in `market` is rejected in the wanted one, if any."""
    against = fired.against(wanted)
    if against:
        return against[0]
    if market is wanted:
        return None
    signs = []
    if market:
        signs += fired.signs_of(market)
    if wanted is Market.USED and not fired.named("maybe_used"):
        signs += fired.named("called_new")
    if not signs:
        return None
    return signs[0]._replace(name="other_market")


def _evidence(fired: _Fired, wanted: Market) -> Signal:
    """The signal that is given as the reason for confirming a listing."""
    sign = fired.signs_of(wanted)[0]
    if wanted is Market.NEW:
        return sign
    return sign._replace(name=f"{wanted}_part")


def _doubt(fired: _Fired, wanted: Market) -> Signal:
    """The signal that is given as the reason for leaving a listing unconfirmed.

    What the listing is comes first, then what it lacks, then the weak signs of another market.
    """
    doubts = fired.saying(Says.DOUBT, wanted)
    if doubts and doubts[0].name not in _WEAK_DOUBTS:
        return doubts[0]
    if not fired.saying(Says.NUMBER, wanted):
        return Signal("no_number")
    if fired.signs_of(wanted):
        return doubts[0]
    if wanted is Market.NEW:
        return Signal("no_claim")
    return Signal("no_sign")


def _details(kind: str, signal: Signal) -> dict[str, str]:
    """What a verdict stores of its reason. The kind is "rule", "evidence" or "doubt"."""
    details = {kind: signal.name}
    rule = RULE_NAMED.get(signal.name)
    if rule and rule.key:
        details[kind] = rule.key
    if signal.field:
        details["field"] = signal.field
        details["words"] = signal.words
    return details


def _reason_in_english(details: dict[str, str]) -> str:
    wording = REJECTIONS[details["rule"]]
    if "field" not in details:
        return wording
    return f"{wording} in the {details['field']}: “{details['words']}”"
