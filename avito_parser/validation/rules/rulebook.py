"""The operator's lists, made ready for reading: what learns a part and judges its listings."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from statistics import median

from avito_parser.common.brands import BrandList, built_in_brands, built_in_groups
from avito_parser.common.markets import Market
from avito_parser.validation.rules.learning import learn_part, worth_reading
from avito_parser.validation.rules.phrases import PhraseBook
from avito_parser.validation.rules.prices import cheapest_by_seller
from avito_parser.validation.rules.reading import Lists, Reading, seller_key
from avito_parser.validation.rules.signals import signals_of, verdict
from avito_parser.validation.rules.target import Brand, TargetPart, Wanted
from avito_parser.validation.rules.text import lists_in
from avito_parser.validation.rules.values import Judgement, Offer

# An operator's list, as (text, kind) pairs.
Entries = tuple[tuple[str, str], ...]
_SEARCHES_REMEMBERED = 16
_LISTINGS_REMEMBERED = 12_000
# The signals of an original that need no price to bear them out.
_PLAIN_EVIDENCE = ("filed_as_original", "own_brand", "called_original")


def built_in(name: str) -> Entries:
    """The (text, kind) pairs of the built-in "words" or "brands"."""
    lists = built_in_brands() if name == "brands" else lists_in(name)
    entries = []
    for kind, text in lists.items():
        for entry in text.split(","):
            tidied = " ".join(entry.split())
            entries.append((tidied, kind))
    return tuple(entries)


@dataclass(frozen=True)
class Rulebook:
    """The way into the rules: `learn` a part from its search, then `assess` each listing against it."""

    words: Entries
    # A brand's text holds all its spellings, with slashes between them. The first is its name.
    brands: Entries
    # The group of each brand that is in one, by the brand's first name.
    groups: Entries = tuple(built_in_groups().items())
    # Names or profile ids.
    blocked_sellers: frozenset[str] = frozenset()
    trusted_sellers: frozenset[str] = frozenset()
    least_reviews: int = 0
    own_sellers: frozenset[str] = frozenset()

    @cached_property
    def word_book(self) -> PhraseBook[str]:
        return PhraseBook(self.words, inflect=True)

    @cached_property
    def brand_book(self) -> PhraseBook[Brand]:
        """Every spelling of every brand. Each brand knows the others of its group."""
        groups = dict(self.groups)
        first_names = {names: names.split("/")[0] for names, _kind in self.brands}
        brand_list = BrandList((names, groups.get(name, "")) for names, name in first_names.items())
        members = defaultdict(list)
        for name in first_names.values():
            members[brand_list.key(name)].append(name)
        spellings = []
        for names, kind in self.brands:
            name = first_names[names]
            kin = tuple(other for other in members[brand_list.key(name)] if other != name)
            brand = Brand(name, kind, kin)
            for spelling in names.split("/"):
                spellings.append((spelling, brand))
        return PhraseBook(spellings, inflect=False)

    def learn(self, wanted: Wanted, offers: Sequence[Offer]) -> TargetPart:
        """What the number means, from the upload's brand and name, if any, and from the search's listings."""
        return self._remembered_learning(wanted, tuple(offers))

    # An article is judged after its search, after each round of cards and once more as of now.
    @cached_property
    def _remembered_learning(self) -> Callable[[Wanted, tuple[Offer, ...]], TargetPart]:
        return lru_cache(_SEARCHES_REMEMBERED)(self._learn)

    @cached_property
    def _remembered_assessment(self) -> Callable[[Offer, TargetPart], Judgement]:
        return lru_cache(_LISTINGS_REMEMBERED)(self._assess)

    @cached_property
    def _lists(self) -> Lists:
        return Lists(self.word_book, self.brand_book, self.blocked_sellers, self.trusted_sellers, self.least_reviews)

    def _learn(self, wanted: Wanted, offers: Sequence[Offer]) -> TargetPart:
        readings = worth_reading(wanted, offers, self._lists)
        target = learn_part(wanted, readings, offers, self._lists)

        # Some rules compare a listing's price with the usual one, so a first judging, without it, finds that.
        passed = []
        originals = []
        for reading in readings:
            if not reading.offer.price or not reading.ownership:
                continue
            judgement = verdict(signals_of(reading, target), Market.NEW)
            if judgement.passed:
                passed.append(reading.offer)
            if _is_plainly_original(judgement):
                originals.append(reading.offer)
        return replace(target, usual_price=_median_price(originals), going_price=_median_price(passed))

    def assess(self, offer: Offer, target: TargetPart) -> Judgement:
        """Rejected, unconfirmed or confirmed in the part's own market, with the market that the listing is in."""
        return self._remembered_assessment(offer, target)

    def _assess(self, offer: Offer, target: TargetPart) -> Judgement:
        reading = Reading(offer, target.number, self._lists)
        return verdict(signals_of(reading, target), target.market)

    def is_own(self, *names: str) -> bool:
        """Whether any of a seller's names or profile ids is the dealer's."""
        return bool(self.own_sellers) and any(seller_key(name) in self.own_sellers for name in names if name)


def _is_plainly_original(judgement: Judgement) -> bool:
    return judgement.confirmed and any(signal.name in _PLAIN_EVIDENCE for signal in judgement.signals)


def _median_price(offers: list[Offer]) -> float | None:
    """The median of each seller's cheapest price."""
    if not offers:
        return None
    cheapest_first = sorted(offers, key=lambda offer: offer.price or 0)
    return median(cheapest_by_seller(cheapest_first).values())
