"""The operator's lists, made ready for reading, and the text rules as one judgement."""

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files

from avito_parser.validation.rules.brands import Brand, Origin, infer_origin, judge_brand
from avito_parser.validation.rules.context import says_new, says_second_hand
from avito_parser.validation.rules.numbers import Number, judge_number, number_of
from avito_parser.validation.rules.phrases import PhraseBook
from avito_parser.validation.rules.sought import Sought
from avito_parser.validation.rules.stop_words import find_donor, find_stop_words
from avito_parser.validation.rules.text import Sentence, sentences
from avito_parser.validation.rules.values import PASSED, Judgement, Offer, rejection

Entries = tuple[tuple[str, str], ...]


def built_in(name: str) -> Entries:
    """The (text, kind) pairs of data/words.toml or data/brands.toml."""
    lists = tomllib.loads((files(__package__) / "data" / f"{name}.toml").read_text(encoding="utf-8"))
    return tuple((" ".join(entry.split()), kind) for kind, text in lists.items() for entry in text.split(","))


@dataclass(frozen=True)
class Rulebook:
    words: Entries
    brands: Entries
    # Names or profile ids.
    blocked_sellers: frozenset[str] = frozenset()
    trusted_sellers: frozenset[str] = frozenset()
    least_reviews: int = 0

    @cached_property
    def word_book(self) -> PhraseBook[str]:
        return PhraseBook(self.words, inflect=True)

    @cached_property
    def brand_book(self) -> PhraseBook[Brand]:
        spellings = (
            (each, Brand(names.split("/")[0], kind)) for names, kind in self.brands for each in names.split("/")
        )
        return PhraseBook(spellings, inflect=False)

    def learn(self, number: str, brand: str, name: str, offers: Sequence[Offer]) -> Sought:
        return Sought(number_of(number), infer_origin(self.brand_book, number_of(number), brand, offers))

    def assess(self, offer: Offer, sought: Sought) -> Judgement:
        if objection := next(self.all_objections(offer, sought), None):
            return objection
        if not sought.number.is_shown(f"{offer.title} {offer.number}"):
            return Judgement(True, "", {"doubt": "no_number"})
        if "оригинал" not in f"{offer.title} {offer.description}".lower():
            return Judgement(True, "", {"doubt": "no_claim"})
        return Judgement(True, "", {"evidence": "called_original", "field": "title", "words": ""}, confirmed=True)

    def all_objections(self, offer: Offer, sought: Sought) -> Iterator[Judgement]:
        return self.objections(offer, sought.number if sought.number.key else None, sought.origin)

    def judge(self, offer: Offer, number: Number | None, origin: Origin) -> Judgement:
        return next(self.objections(offer, number, origin), PASSED)

    def objections(self, offer: Offer, number: Number | None, origin: Origin) -> Iterator[Judgement]:
        """Every rule that fires, the plainest first."""
        title, description, condition = sentences(offer.title), sentences(offer.description), Sentence(offer.condition)
        if says_second_hand(condition) or (
            condition.words and any(find_stop_words(self.word_book, "condition", [condition], False))
        ):
            yield rejection("condition", "card", offer.condition)
        is_new = any(map(says_new, [*title, *description, condition]))
        yield from find_stop_words(self.word_book, "title", title, is_new)
        yield from find_stop_words(self.word_book, "description", description, is_new)
        yield from self._object_to_seller(offer)
        found = [None if is_new else find_donor(self.brand_book, title, description)]
        if number:
            found += [
                judge_brand(self.brand_book, origin, number, offer, title, description),
                judge_number(offer, number),
            ]
        yield from filter(None, found)

    def _object_to_seller(self, offer: Offer) -> Iterator[Judgement]:
        names = {seller_key(offer.seller), seller_key(offer.seller_id)} - {""}
        if names & self.blocked_sellers:
            yield rejection("blocked_seller", "seller", offer.seller or offer.seller_id)
        if names & self.trusted_sellers:
            return
        yield from find_stop_words(self.word_book, "seller", sentences(offer.seller), is_new=False)
        if (offer.seller_reviews or 0) < self.least_reviews:
            yield rejection("few_reviews", "seller", f"{offer.seller_reviews or 0} < {self.least_reviews}")


def seller_key(name: str) -> str:
    return " ".join(Sentence(name).keys)
