"""What an answer is derived from: a search's listings with their cards, as one article had them or as they are now."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property
from typing import NamedTuple

from django.conf import settings

from avito_parser.articles.models import OPEN_STATES, Article, Batch, OtherNumber
from avito_parser.common.llm import Provider
from avito_parser.common.markets import Market
from avito_parser.parsing.models import CardRequest, Listing, Search, Sighting, Snapshot
from avito_parser.parsing.models.listings import wording_of
from avito_parser.parsing.pages.prices import pieces_in, price_of_one
from avito_parser.validation.history import History, read_history
from avito_parser.validation.rules.target import Wanted
from avito_parser.validation.rules.values import Offer
from avito_parser.validation.traces import asked_in

# How long a card speaks for a listing that has not been rewritten.
CARD_HOLDS = timedelta(days=30)
_MOST_ARTICLES_LOOKED_BACK = 60


class Price(NamedTuple):
    """A price as a page shows it: "от 2 150 ₽ за 2 шт." has an amount and a unit, and is a "from" price."""

    amount: int | None
    unit: str
    is_from: bool

    @property
    def of_one(self) -> float | None:
        return price_of_one(self.amount, self.unit)


@dataclass(frozen=True)
class Seen:
    """A listing as a search showed it, with what is known of its card."""

    sighting: Sighting
    card: Snapshot | None = None
    removed: bool = False
    card_failed: bool = False
    awaits_card: bool = False
    # The card was read for a later measurement than the search's, so it has the last word even if it names no price.
    is_read_anew: bool = False
    # The open article of a refresh started with the card, and did not ask for it.
    is_inherited: bool = False

    @property
    def id(self) -> int:
        return self.sighting.listing_id

    @property
    def was_asked_for(self) -> bool:
        """Whether its card was asked for, whatever came of that."""
        return bool(self.card or self.removed or self.card_failed or self.awaits_card)

    @property
    def price_in_search(self) -> Price:
        return Price(self.sighting.price, self.sighting.price_unit, self.sighting.price_is_from)

    @property
    def price(self) -> Price:
        """The price that was seen later: the search's or the card's. A card that names no unit keeps the search's."""
        card = self.card
        if card and card.seen_at > self.sighting.seen_at and (card.price or self.is_read_anew):
            return Price(card.price, card.price_unit or self.sighting.price_unit, card.price_is_from)
        return self.price_in_search

    @property
    def is_reserved(self) -> bool:
        """Whether it is reserved, by the search or the card, whichever was seen later."""
        if self.card and self.card.seen_at > self.sighting.seen_at:
            return self.card.is_reserved
        return self.sighting.is_reserved

    @property
    def seller(self) -> tuple[str, str]:
        """The name and the profile, as the search or else the card showed them."""
        in_search = self.sighting.text
        if not self.card:
            return in_search.seller, in_search.seller_id
        on_card = self.card.text
        return in_search.seller or on_card.seller, in_search.seller_id or on_card.seller_id

    @property
    def seller_names(self) -> set[str]:
        """Every name and profile under which its pages showed the seller."""
        names = {self.sighting.text.seller, self.sighting.text.seller_id}
        if self.card:
            names |= {self.card.text.seller, self.card.text.seller_id}
        return names - {""}

    @cached_property
    def in_search(self) -> Offer:
        """What the rules read of it in the search."""
        text = self.sighting.text
        offer = Offer(
            id=self.id,
            title=text.title,
            description=text.snippet,
            seller=text.seller,
            seller_id=text.seller_id,
            seller_reviews=self.sighting.seller_reviews,
            number=text.oem_number,
            is_reserved=self.is_reserved,
        )
        return priced(offer, self.price_in_search)

    @cached_property
    def on_card(self) -> Offer | None:
        """What the rules read of it on its card, with the search's words where the card has none."""
        if not self.card:
            return None
        text = self.card.text
        offer = self.in_search
        reviews = self.card.seller_reviews
        if reviews is None:
            reviews = offer.seller_reviews
        return replace(
            priced(offer, self.price),
            title=text.title,
            description=text.description or offer.description,
            seller=text.seller or offer.seller,
            seller_id=text.seller_id or offer.seller_id,
            seller_reviews=reviews,
            number=text.characteristics.get("Номер запчасти") or offer.number,
            brand=text.characteristics.get("Производитель", ""),
            condition=text.characteristics.get("Состояние", ""),
            part_type=text.characteristics.get("Тип запчасти", ""),
            availability=text.characteristics.get("Доступность", ""),
        )


def priced(offer: Offer, price: Price) -> Offer:
    """The same offer at this price."""
    return replace(
        offer, price=price.of_one, price_unit=price.unit, pieces=pieces_in(price.unit), price_is_from=price.is_from
    )


@dataclass(frozen=True)
class Case:
    """One question for the judge. `article` is the measurement that made, or last judged, the search."""

    article: Article
    search: Search
    listings: Sequence[Seen]
    history: History
    least_price: int
    # The model whose answers are current.
    provider: Provider
    # It is about the part as of now, and so can wait for no card and no model.
    is_current: bool = False

    @property
    def brand(self) -> str:
        return self.article.brand or self.article.part.brand

    @property
    def name(self) -> str:
        return self.article.name or self.article.part.name

    @property
    def market(self) -> Market:
        return Market(self.article.part.market)

    @cached_property
    def wanted(self) -> Wanted:
        """The part as the dealer describes it, with its other numbers."""
        others = OtherNumber.objects.filter(part=self.article.part_id).order_by("normalized")
        same = tuple(other.number for other in others if other.kind == OtherNumber.Kind.SAME)
        cross = tuple(other.number for other in others if other.kind == OtherNumber.Kind.CROSS)
        return Wanted(self.article.number, self.brand, self.name, self.market, same, cross)

    @property
    def is_open(self) -> bool:
        """Whether it is that of an article under way, which may still wait for cards and ask the model."""
        return not self.is_current and self.article.state in OPEN_STATES

    @property
    def is_cards_only(self) -> bool:
        return not self.is_current and _is_of_cards(self.article.batch)


def _is_of_cards(batch: Batch) -> bool:
    """Whether its cards were read long after its searches: it is of cards only, or judges such a batch again."""
    if batch.kind == Batch.Kind.JUDGE and batch.source:
        return batch.source.is_cards_only
    return batch.is_cards_only


def case_of(article: Article, provider: Provider) -> Case:
    """The article's own case: its search, with the cards that it asked for."""
    assert article.search, "only an article with a search is judged"
    history = read_history(article.part_id, article.search_id)
    listings = listings_of(article)
    least_price = article.batch.least_price or 0
    return Case(article, article.search, listings, history, least_price, provider)


def current_case(article: Article, least_price: int, provider: Provider) -> Case:
    """The article's search with the latest cards, whoever read them."""
    assert article.search, "only an article with a search is judged"
    sightings = _sightings(article)
    ids = [sighting.listing_id for sighting in sightings]
    cards = _cards_that_hold(sightings)
    removed_listings = Listing.objects.filter(pk__in=ids, removed_at__isnull=False)
    removals = dict(removed_listings.values_list("id", "removed_at"))
    listings = []
    for sighting in sightings:
        card = cards.get(sighting.listing_id)
        removed_at = removals.get(sighting.listing_id)
        removed = removed_at is not None and removed_at > sighting.seen_at
        card_failed = sighting.listing_id in article.failed_listings and not (card or removed)
        is_read_anew = card is not None and card.pk not in article.cards
        listings.append(Seen(sighting, card, removed, card_failed, is_read_anew=is_read_anew))
    history = read_history(article.part_id, article.search_id)
    return Case(article, article.search, listings, history, least_price, provider, is_current=True)


def is_thrifty(batch: Batch) -> bool:
    """Whether the batch loads no card whose earlier reading still holds."""
    return batch.kind in Batch.THRIFTY and batch.cards_until_sure


def cards_to_inherit(article: Article) -> list[int]:
    """The ids of the snapshots that a refresh starts with. A listing that was found removed has to be read again."""
    cards = _cards_that_hold(_sightings(article))
    standing = Listing.objects.filter(pk__in=list(cards), removed_at=None).order_by("id")
    return [cards[listing_id].pk for listing_id in standing.values_list("id", flat=True)]


def _cards_that_hold(sightings: Sequence[Sighting]) -> dict[int, Snapshot]:
    """By listing id, the latest card if it speaks for the listing as the search showed it."""
    shown = {sighting.listing_id: sighting for sighting in sightings}
    latest = Snapshot.objects.filter(listing__in=list(shown)).order_by("listing", "-id").distinct("listing")
    cards = Snapshot.objects.filter(pk__in=latest).select_related("text")
    return {card.listing_id: card for card in cards if _speaks_for(card, shown[card.listing_id])}


def _speaks_for(card: Snapshot, sighting: Sighting) -> bool:
    """Whether the card is fresh, or else not too old and read when the listing had the same words."""
    age = sighting.seen_at - card.seen_at
    if age <= settings.CARD_MAX_AGE:
        return True
    return age <= CARD_HOLDS and card.wording == wording_of(sighting.text.title, sighting.text.snippet)


def listings_of(article: Article) -> list[Seen]:
    """The listings as the article has them: what is folded into it, and its requests that are not yet."""
    requests = article.card_requests.values_list("listing", "outcome", "card", named=True)
    outcomes: dict[int, str] = dict.fromkeys(article.removed_listings, CardRequest.Outcome.REMOVED)
    outcomes |= dict.fromkeys(article.failed_listings, CardRequest.Outcome.FAILED)
    card_ids = list(article.cards)
    for request in requests:
        outcomes[request.listing] = request.outcome
        if request.card:
            card_ids.append(request.card)
    snapshots = Snapshot.objects.filter(pk__in=card_ids).select_related("text")
    cards = {card.listing_id: card for card in snapshots}
    may_inherit = is_thrifty(article.batch) and article.state in OPEN_STATES

    listings = []
    for sighting in _sightings(article):
        card = cards.get(sighting.listing_id)
        outcome = outcomes.get(sighting.listing_id)
        seen = Seen(
            sighting,
            card,
            removed=outcome == CardRequest.Outcome.REMOVED,
            card_failed=outcome == CardRequest.Outcome.FAILED,
            awaits_card=outcome == CardRequest.Outcome.WAITING,
            is_read_anew=_is_of_cards(article.batch),
            is_inherited=may_inherit and card is not None and card.pk in article.cards,
        )
        listings.append(seen)
    return listings


def _sightings(article: Article) -> list[Sighting]:
    return list(Sighting.objects.filter(search=article.search_id).select_related("text").order_by("id"))


class Measurement(NamedTuple):
    """A search of a part that reached its end, with the article that stands for it."""

    search: Search
    article: Article


def measurements(part_id: int, search_path: str, before: Search | None = None) -> list[Measurement]:
    """The part's latest measurements, newest first. Of two that ended at one time, the whole one is first."""
    articles = Article.objects.filter(part=part_id, search__path=search_path, search__ended_at__isnull=False)
    if before:
        articles = articles.filter(search__ended_at__lt=before.ended_at)
    articles = articles.select_related("search", "batch", "part")
    newest_first = articles.order_by("-search__ended_at", "-search__is_whole", "-id")
    by_search: dict[Search, list[Article]] = {}
    for article in newest_first[:_MOST_ARTICLES_LOOKED_BACK]:
        assert article.search
        by_search.setdefault(article.search, []).append(article)
    return [Measurement(search, min(sharing, key=_shortcomings)) for search, sharing in by_search.items()]


def _shortcomings(article: Article) -> tuple[bool, bool, bool]:
    """A sort key for the articles that share a search. The latest that has judged it in full stands for it."""
    is_open = article.state in OPEN_STATES
    is_unjudged = article.ai_checked is None
    return is_open, _is_of_cards(article.batch), is_unjudged


def earlier_measurement(case: Case) -> Measurement | None:
    """The last whole search before the case's that asked the same, if its listings are still stored."""
    asked = asked_in(case.search.query, case.search.queries)
    for earlier in measurements(case.article.part_id, case.search.path, before=case.search):
        search = earlier.search
        if not search.is_whole or asked_in(search.query, search.queries) != asked:
            continue
        if search.is_pruned:
            return None
        return earlier
    return None
