"""The operator's lists, made ready for reading, and the text rules as one judgement."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from statistics import median

from avito_parser.common.brands import BrandList, built_in_brands, built_in_groups
from avito_parser.common.markets import Market
from avito_parser.validation.rules.brands import Brand, judge_brand
from avito_parser.validation.rules.context import is_filed_as_new, says_new, says_second_hand
from avito_parser.validation.rules.doubts import signs_of_a_copy, signs_of_another_price, signs_of_use
from avito_parser.validation.rules.evidence import find_evidence, plain_evidence
from avito_parser.validation.rules.kits import judge_kit
from avito_parser.validation.rules.learning import learn_part, worth_reading
from avito_parser.validation.rules.numbers import judge_number, number_of
from avito_parser.validation.rules.phrases import PhraseBook
from avito_parser.validation.rules.prices import seller_of
from avito_parser.validation.rules.reading import Reading
from avito_parser.validation.rules.sought import Sought, Wanted
from avito_parser.validation.rules.stop_words import find_donor, find_stop_words
from avito_parser.validation.rules.text import Sentence, sentences
from avito_parser.validation.rules.things import judge_thing
from avito_parser.validation.rules.values import Judgement, Offer, Signal, doubt, rejection
from avito_parser.validation.rules.vocabulary import lists_in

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

    def learn(self, wanted: Wanted, offers: Sequence[Offer]) -> Sought:
        """What the number means, from the upload's brand and name, if any, and from the search's listings."""
        return self._remembered_learning(wanted, tuple(offers))

    # An article is judged after its search, after each round of cards and once more as of now.
    @cached_property
    def _remembered_learning(self) -> Callable[[Wanted, tuple[Offer, ...]], Sought]:
        return lru_cache(_SEARCHES_REMEMBERED)(self._learn)

    @cached_property
    def _remembered_assessment(self) -> Callable[[Offer, Sought], Judgement]:
        return lru_cache(_LISTINGS_REMEMBERED)(
            lambda offer, sought: self._in_its_market(Reading(offer, sought.number), sought)
        )

    def _learn(self, wanted: Wanted, offers: Sequence[Offer]) -> Sought:
        readings = worth_reading(number_of(wanted.number), offers)
        sought = learn_part(self.brand_book, number_of(wanted.number), wanted.brand, wanted.name, readings)
        plain = [each.offer for each in readings if each.offer.price and self._is_plainly_original(each, sought)]
        dearest_first = sorted(plain, key=lambda offer: -(offer.price or 0))
        cheapest = {seller_of(offer): offer.price or 0 for offer in dearest_first}
        return replace(
            sought,
            usual_price=median(cheapest.values()) if cheapest else None,
            market=wanted.market,
            same_numbers=tuple(map(number_of, wanted.same_numbers)),
            cross_numbers=tuple(map(number_of, wanted.cross_numbers)),
        )

    def assess(self, offer: Offer, sought: Sought) -> Judgement:
        """Rejected, unconfirmed or confirmed."""
        return self._remembered_assessment(offer, sought)

    def is_own(self, *names: str) -> bool:
        """Whether any of a seller's names or profile ids is the dealer's."""
        return bool(self.own_sellers) and any(seller_key(name) in self.own_sellers for name in names if name)

    def objections(self, offer: Offer, sought: Sought) -> Iterator[Judgement]:
        """Every rule that rejects the listing as the sought part, the plainest first."""
        return _rejections(self._findings(Reading(offer, sought.number), sought))

    def _is_plainly_original(self, reading: Reading, sought: Sought) -> bool:
        has_evidence = reading.ownership and plain_evidence(self.brand_book, reading, sought)
        return bool(has_evidence) and self._assess(reading, sought).confirmed

    def _in_its_market(self, reading: Reading, sought: Sought) -> Judgement:
        judged = self._assess(reading, sought)
        details = judged.details
        name = details.get("rule") or details.get("doubt") or details["evidence"]
        markets = dict.fromkeys(("used", "hint", "donor", "condition"), Market.USED)
        markets |= dict.fromkeys(("not_original", "brand"), Market.ANALOG)
        market = Market.NEW if judged.confirmed else markets.get(name)
        is_evident = bool(market and reading.ownership)
        if sought.market is not Market.NEW and market:
            judged = Judgement(True, confirmed=is_evident) if market is sought.market else Judgement(False, market)
        return replace(
            judged,
            market=market,
            is_evident=is_evident,
            is_to_order="заказ" in reading.offer.availability.lower(),
            signals=(Signal(name, details.get("field", ""), details.get("words", "")),),
        )

    def _assess(self, reading: Reading, sought: Sought) -> Judgement:
        doubts = []
        for found in self._findings(reading, sought):
            if not found.passed:
                return found
            doubts.append(found)
        if doubts or not reading.ownership:
            return next(iter(doubts), doubt("no_number"))
        evidence = find_evidence(self.brand_book, reading, sought)
        return next(self._weak_signs(reading, sought), evidence) if evidence else doubt("no_claim")

    def _findings(self, reading: Reading, sought: Sought) -> Iterator[Judgement]:
        """The rules that may reject. Those that are not sure give a doubt."""
        offer, description = reading.offer, reading.description
        title, condition = sentences(offer.title), Sentence(offer.condition)
        if says_second_hand(condition) or (
            condition.words and any(find_stop_words(self.word_book, "condition", [condition], False))
        ):
            yield rejection("condition", "card", offer.condition)
        is_new = any(map(says_new, [*title, *description, condition]))
        yield from find_stop_words(self.word_book, "title", title, is_new)
        yield from find_stop_words(self.word_book, "description", description, is_new)
        yield from self._object_to_seller(offer)
        found = [None if is_new else find_donor(self.brand_book, title, description)]
        if sought.number.key:
            found += [
                judge_brand(self.brand_book, sought.origin, sought.number, offer, title, description),
                judge_number(offer, sought.number),
            ]
        yield from filter(None, [*found, judge_thing(self.brand_book, reading, sought), judge_kit(reading, sought)])

    def _weak_signs(self, reading: Reading, sought: Sought) -> Iterator[Judgement]:
        yield from signs_of_use(self.word_book, reading)
        yield from signs_of_a_copy(self.brand_book, reading, sought)
        yield from signs_of_another_price(reading)

    def _object_to_seller(self, offer: Offer) -> Iterator[Judgement]:
        names = {seller_key(offer.seller), seller_key(offer.seller_id)} - {""}
        if names & self.blocked_sellers:
            yield rejection("blocked_seller", "seller", offer.seller or offer.seller_id)
        if names & self.trusted_sellers:
            return
        for found in find_stop_words(self.word_book, "seller", sentences(offer.seller), is_new=False):
            yield doubt("maybe_used", "seller", offer.seller) if is_filed_as_new(offer.description) else found
        if (offer.seller_reviews or 0) < self.least_reviews:
            yield rejection("few_reviews", "seller", f"{offer.seller_reviews or 0} < {self.least_reviews}")


def _rejections(findings: Iterator[Judgement]) -> Iterator[Judgement]:
    return (found for found in findings if not found.passed)


@lru_cache(4096)
def seller_key(name: str) -> str:
    return " ".join(Sentence(name).keys)
