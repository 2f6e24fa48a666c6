"""Working out an answer's figures from its verdicts."""

from collections import Counter
from collections.abc import Hashable, Sequence
from statistics import median
from typing import NamedTuple

from avito_parser.common.markets import Market
from avito_parser.parsing.cards import LEAST_GAP_FOR_DEMAND
from avito_parser.parsing.pages.sellers import seller_digest
from avito_parser.validation.ai_answers import CATALOGUE, FINE
from avito_parser.validation.judging import Judged, Trial
from avito_parser.validation.models import Answer, Confidence, Outcome
from avito_parser.validation.rules.prices import ENOUGH_SELLERS, seller_of
from avito_parser.validation.rules.values import Offer
from avito_parser.validation.verdicts import OLD_PRICE, Stage, Verdict

_PRICE_ALONE = ("low_price", "least_price")


def fill_figures(answer: Answer, trial: Trial) -> None:
    rising = trial.cheapest_first()
    verdicts = [each.verdict for each in rising]
    standing = [each for each in rising if each.verdict.passed and each.verdict.is_on_market]
    confirmed = [each for each in standing if each.verdict.confirmed]
    offers = [each for each in confirmed if each.verdict.is_offer]
    # With those that would be confirmed if their prices had been read again.
    market = [each for each in standing if each.verdict.confirmed or each.verdict.details.get("doubt") == OLD_PRICE]

    answer.found = len(verdicts)
    answer.passed = len(standing)
    answer.confirmed = len(confirmed)
    answer.undecided = sum(verdict.passed is None for verdict in verdicts)
    answer.failed_cards = sum(each.verdict.card_failed for each in standing)
    answer.old_prices = sum(each.verdict.price_is_old for each in standing)
    answer.rejections = Counter(verdict.details.get("rule", "") for verdict in verdicts if verdict.passed is False)
    answer.sellers = len(set(map(_seller, market)))
    answer.confidence = _confidence(trial, offers, market)

    # The median of the cheapest few would look like a fall of the market.
    if offers and len(market) == len(confirmed):
        prices = _prices(offers)
        answer.prices = [*prices]
        answer.median = median(prices)
        answer.highest = prices[-1]
    _name_listings(answer, verdicts)
    _note_stock(answer, offers)
    _note_offers_to_follow(answer, offers, rising)
    _note_markets(answer, trial, rising)
    _note_demand(answer, confirmed)
    _note_rivals(answer, offers)
    answer.outcome = _outcome(answer, verdicts)


def _prices(offers: Sequence[Judged]) -> list[float]:
    return [price for each in offers if (price := each.verdict.piece_price)]


def _in_stock(offers: Sequence[Judged]) -> list[Judged]:
    return [each for each in offers if not each.verdict.is_to_order]


def _note_stock(answer: Answer, offers: Sequence[Judged]) -> None:
    if prices := _prices(_in_stock(offers)):
        answer.lowest_in_stock = prices[0]
        answer.median_in_stock = median(prices) if answer.median else None


def _note_offers_to_follow(answer: Answer, offers: Sequence[Judged], listings: Sequence[Judged]) -> None:
    """The seller of a listing that is known by its id to be the dealer's is the dealer, so none of its is followed."""
    own_sellers = {_seller(each) for each in listings if each.verdict.is_own}
    by_seller: dict[Hashable, Judged] = {}
    for offer in _in_stock(offers):
        by_seller.setdefault(_seller(offer), offer)
    cheapest = [offer for seller, offer in by_seller.items() if seller not in own_sellers]
    answer.stock_prices = [*_prices(cheapest)]
    answer.stock_listings = [offer.seen.id for offer in cheapest]
    answer.stock_sellers = [seller_digest(*offer.seen.seller) for offer in cheapest]


class MarketFigures(NamedTuple):
    """An answer has each of these once for each market, as in `used_lowest`."""

    lowest: float | None = None
    median: float | None = None
    sellers: int | None = None
    cheapest_listing: int | None = None


def _note_markets(answer: Answer, trial: Trial, rising: Sequence[Judged]) -> None:
    for market in Market:
        if market == trial.case.market:
            figures = MarketFigures(answer.lowest, answer.median, answer.sellers, answer.cheapest_listing)
        elif trial.case.is_cards_only:
            # Only a search tells of the other markets.
            figures = MarketFigures()
        else:
            figures = _figures_of([each for each in rising if each.verdict.is_offer_in(market)])
        for name, value in figures._asdict().items():
            setattr(answer, f"{market}_{name}", value)


def _figures_of(offers: Sequence[Judged]) -> MarketFigures:
    if not offers:
        return MarketFigures(sellers=0)
    prices = _prices(offers)
    return MarketFigures(prices[0], median(prices), len(set(map(_seller, offers))), offers[0].seen.id)


def _name_listings(answer: Answer, rising: Sequence[Verdict]) -> None:
    if cheapest := next((verdict for verdict in rising if verdict.is_offer), None):
        answer.lowest = cheapest.piece_price
        answer.cheapest_listing = cheapest.id
        answer.cheapest_shows_number = cheapest.shows_number
    fresh = [verdict for verdict in rising if not verdict.price_is_old]
    if unconfirmed := next(filter(_is_unconfirmed, fresh), None):
        answer.lowest_unconfirmed = unconfirmed.piece_price
        answer.unconfirmed_listing = unconfirmed.id
    if too_cheap := next((verdict for verdict in fresh if verdict.details.get("rule") in _PRICE_ALONE), None):
        answer.too_cheap_price = too_cheap.piece_price
        answer.too_cheap_listing = too_cheap.id
    if own := next(filter(_is_own_offer, fresh), None):
        answer.own_listed = own.piece_price
        answer.own_listing = own.id


def _is_unconfirmed(verdict: Verdict) -> bool:
    return bool(verdict.passed) and verdict.is_on_market and not verdict.confirmed


def _is_own_offer(verdict: Verdict) -> bool:
    is_listed = verdict.is_own and verdict.passed and verdict.piece_price and not verdict.removed
    return bool(is_listed and (verdict.confirmed or verdict.shows_number))


def _note_demand(answer: Answer, confirmed: Sequence[Judged]) -> None:
    cards = [each.seen.card for each in confirmed if each.seen.card]
    demand = [card.views_per_day for card in cards if card.views_per_day is not None]
    first_readings = [card.seen_at for card in cards if card.views_total is not None]
    answer.listings_with_views = len(demand)
    if demand:
        answer.views_per_day = sum(demand)
    elif first_readings:
        answer.demand_from = min(first_readings) + LEAST_GAP_FOR_DEMAND


def _note_rivals(answer: Answer, offers: Sequence[Judged]) -> None:
    met = set()
    for offer in offers:
        if seller := seller_digest(*offer.seen.seller):
            answer.offer_ids.append(offer.seen.sighting.pk)
            answer.offer_sellers.append(seller)
            answer.seller_prices.append(None if seller in met else offer.verdict.piece_price)
            met.add(seller)


def _seller(listing: Judged) -> Hashable:
    name, profile = listing.seen.seller
    title = listing.seen.in_search.title
    return seller_of(Offer(listing.seen.id, title, seller=name, price=listing.verdict.piece_price, seller_id=profile))


def _confidence(trial: Trial, offers: Sequence[Judged], market: Sequence[Judged]) -> Confidence:
    if not offers:
        return Confidence.NONE
    has_enough_sellers = len(set(map(_seller, market))) >= ENOUGH_SELLERS
    is_sure = has_enough_sellers and offers[0] is market[0] and not trial.case.search.problem
    # A suggested price follows the cheapest that is in stock.
    followed = [offers[0], *_in_stock(offers)[:1]]
    return Confidence.HIGH if is_sure and all(_is_checked(trial, each) for each in followed) else Confidence.LOW


def _is_checked(trial: Trial, cheapest: Judged) -> bool:
    """Whether it has had its card read, and the model's checks that were asked for unless the dealer vouches for it."""
    if not cheapest.seen.card:
        return False
    if Stage.OPERATOR in cheapest.results:
        return True
    article = trial.case.article
    if article.ai_checked is not False and Stage.AI not in cheapest.results:
        return False
    return not article.batch.photo_limit or cheapest.verdict.photo in (FINE, CATALOGUE)


def _outcome(answer: Answer, verdicts: Sequence[Verdict]) -> Outcome:
    if answer.lowest:
        return Outcome.COMPLETED
    if answer.undecided or answer.failed_cards or answer.old_prices or answer.search_problem:
        return Outcome.UNDECIDED
    if not verdicts:
        return Outcome.NO_RESULTS
    # An unconfirmed offer may well be a rival's.
    is_alone = answer.own_listed and not answer.unconfirmed_listing
    return Outcome.ONLY_OWN if is_alone else Outcome.NO_ORIGINAL
