"""The operator's lists, made ready for reading: what learns a part and judges its listings."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from statistics import median

from avito_parser.common.brands import BrandList, built_in_brands, built_in_groups
from avito_parser.common.markets import Market
from avito_parser.validation.rules.learning import learn_part, worth_reading
from avito_parser.validation.rules.phrases import PhraseBook
from avito_parser.validation.rules.prices import seller_of
from avito_parser.validation.rules.reading import Lists, Reading, seller_key
from avito_parser.validation.rules.signals import signals_of, verdict
from avito_parser.validation.rules.target import Brand, TargetPart, Wanted
from avito_parser.validation.rules.text import lists_in
from avito_parser.validation.rules.values import Judgement, Offer

Entries = tuple[tuple[str, str], ...]
_SEARCHES_REMEMBERED = 16
_LISTINGS_REMEMBERED = 12_000


def built_in(name: str) -> Entries:
    """The (text, kind) pairs of the built-in "words" or "brands"."""
    lists = built_in_brands() if name == "brands" else lists_in(name)
    return tuple((" ".join(entry.split()), kind) for kind, text in lists.items() for entry in text.split(","))


@dataclass(frozen=True)
class Rulebook:
    words: Entries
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
            spellings += [(spelling, Brand(name, kind, kin)) for spelling in names.split("/")]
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
        priced = (each for each in readings if each.offer.price and each.ownership)
        judged = [(each.offer, verdict(signals_of(each, target), Market.NEW)) for each in priced]
        return replace(
            target,
            usual_price=_median_price(offer for offer, said in judged if _is_plainly_original(said)),
            going_price=_median_price(offer for offer, said in judged if said.passed),
        )

    def assess(self, offer: Offer, target: TargetPart) -> Judgement:
        """Rejected, unconfirmed or confirmed in the part's own market, with the market that the listing is in."""
        return self._remembered_assessment(offer, target)

    def _assess(self, offer: Offer, target: TargetPart) -> Judgement:
        return verdict(signals_of(Reading(offer, target.number, self._lists), target), target.market)

    def is_own(self, *names: str) -> bool:
        """Whether any of a seller's names or profile ids is the dealer's."""
        return bool(self.own_sellers) and any(seller_key(name) in self.own_sellers for name in names if name)


def _is_plainly_original(said: Judgement) -> bool:
    """By evidence that needs no price to bear it out."""
    plain = ("filed_as_original", "own_brand", "called_original")
    return said.confirmed and any(signal.name in plain for signal in said.signals)


def _median_price(offers: Iterable[Offer]) -> float | None:
    """Taking each seller's cheapest."""
    dearest_first = sorted(offers, key=lambda offer: -(offer.price or 0))
    cheapest = {seller_of(offer): offer.price or 0 for offer in dearest_first}
    return median(cheapest.values()) if cheapest else None
