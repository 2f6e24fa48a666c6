"""Working out an answer's figures from its verdicts."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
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
from avito_parser.validation.verdicts import Stage, Verdict

# The rules that reject a listing for nothing but its low price.
_PRICE_ALONE = ("low_price", "least_price")


def fill_figures(answer: Answer, trial: Trial) -> None:
    """Write the counts, the prices, the confidence and the outcome into the answer.

    Every list of listings in this module is cheapest first.
    """
    listings = trial.cheapest_first()
    verdicts = [listing.verdict for listing in listings]
    passed = [listing for listing in listings if listing.verdict.passed and listing.verdict.is_on_market]
    confirmed = [listing for listing in passed if listing.verdict.confirmed]
    offers = [listing for listing in confirmed if listing.verdict.is_offer]
    # With those that would be confirmed if their prices had been read again.
    whole_market = [listing for listing in passed if listing.verdict.is_confirmed_but_for_old_price]

    answer.found = len(verdicts)
    answer.passed = len(passed)
    answer.confirmed = len(confirmed)
    answer.undecided = sum(verdict.passed is None for verdict in verdicts)
    answer.failed_cards = sum(listing.verdict.card_failed for listing in passed)
    answer.old_prices = sum(listing.verdict.price_is_old for listing in passed)
    rejected = [verdict for verdict in verdicts if verdict.passed is False]
    answer.rejections = Counter(verdict.details.get("rule", "") for verdict in rejected)
    answer.sellers = _count_sellers(whole_market)
    answer.confidence = _confidence(trial, offers, whole_market)

    # The median of the cheapest few would look like a fall of the market.
    if offers and len(whole_market) == len(confirmed):
        prices = _prices(offers)
        answer.prices = [*prices]
        answer.median = median(prices)
        answer.highest = prices[-1]
    _note_cheapest(answer, verdicts)
    _note_stock(answer, offers)
    _note_offers_to_follow(answer, offers, listings)
    _note_markets(answer, trial, listings)
    _note_demand(answer, confirmed)
    _note_rivals(answer, offers)
    answer.outcome = _outcome(answer, verdicts)


def _prices(offers: Sequence[Judged]) -> list[float]:
    return [offer.verdict.piece_price for offer in offers if offer.verdict.piece_price]


def _in_stock(offers: Sequence[Judged]) -> list[Judged]:
    return [offer for offer in offers if not offer.verdict.is_to_order]


def _note_stock(answer: Answer, offers: Sequence[Judged]) -> None:
    prices = _prices(_in_stock(offers))
    if not prices:
        return
    answer.lowest_in_stock = prices[0]
    if answer.median:
        answer.median_in_stock = median(prices)


def _note_offers_to_follow(answer: Answer, offers: Sequence[Judged], listings: Sequence[Judged]) -> None:
    """Note each rival's cheapest offer in stock, which a suggested price may follow.

    The seller of a listing that is known by its id to be the dealer's is the dealer, and so no rival.
    """
    own_sellers = {_seller(listing) for listing in listings if listing.verdict.is_own}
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


def _note_markets(answer: Answer, trial: Trial, listings: Sequence[Judged]) -> None:
    for market in Market:
        if market == trial.case.market:
            figures = MarketFigures(answer.lowest, answer.median, answer.sellers, answer.cheapest_listing)
        elif trial.case.is_cards_only:
            # Only a search tells of the other markets.
            figures = MarketFigures()
        else:
            offers = [listing for listing in listings if listing.verdict.is_offer_in(market)]
            figures = _figures_of(offers)
        for name, value in figures._asdict().items():
            setattr(answer, f"{market}_{name}", value)


def _figures_of(offers: Sequence[Judged]) -> MarketFigures:
    if not offers:
        return MarketFigures(sellers=0)
    prices = _prices(offers)
    return MarketFigures(
        lowest=prices[0],
        median=median(prices),
        sellers=_count_sellers(offers),
        cheapest_listing=offers[0].seen.id,
    )


def _note_cheapest(answer: Answer, verdicts: Sequence[Verdict]) -> None:
    """Note the cheapest listing of each kind: an offer, an unconfirmed one, one that is too cheap, and the dealer's."""
    if cheapest := _first(verdicts, lambda verdict: verdict.is_offer):
        answer.lowest = cheapest.piece_price
        answer.cheapest_listing = cheapest.id
        answer.cheapest_shows_number = cheapest.shows_number
    fresh = [verdict for verdict in verdicts if not verdict.price_is_old]
    if unconfirmed := _first(fresh, _is_unconfirmed):
        answer.lowest_unconfirmed = unconfirmed.piece_price
        answer.unconfirmed_listing = unconfirmed.id
    if too_cheap := _first(fresh, _is_too_cheap):
        answer.too_cheap_price = too_cheap.piece_price
        answer.too_cheap_listing = too_cheap.id
    if own := _first(fresh, _is_own_offer):
        answer.own_listed = own.piece_price
        answer.own_listing = own.id


def _first(verdicts: Sequence[Verdict], is_wanted: Callable[[Verdict], bool]) -> Verdict | None:
    for verdict in verdicts:
        if is_wanted(verdict):
            return verdict
    return None


def _is_too_cheap(verdict: Verdict) -> bool:
    return verdict.details.get("rule") in _PRICE_ALONE


def _is_unconfirmed(verdict: Verdict) -> bool:
    return bool(verdict.passed) and verdict.is_on_market and not verdict.confirmed


def _is_own_offer(verdict: Verdict) -> bool:
    is_listed = verdict.is_own and verdict.passed and verdict.piece_price and not verdict.removed
    return bool(is_listed and (verdict.confirmed or verdict.shows_number))


def _note_demand(answer: Answer, confirmed: Sequence[Judged]) -> None:
    """Note the views a day of the confirmed listings, or else from when a second reading would tell them."""
    cards = [listing.seen.card for listing in confirmed if listing.seen.card]
    demand = [card.views_per_day for card in cards if card.views_per_day is not None]
    first_readings = [card.seen_at for card in cards if card.views_total is not None]
    answer.listings_with_views = len(demand)
    if demand:
        answer.views_per_day = sum(demand)
    elif first_readings:
        answer.demand_from = min(first_readings) + LEAST_GAP_FOR_DEMAND


def _note_rivals(answer: Answer, offers: Sequence[Judged]) -> None:
    """Note each offer with its seller, if that can be told. Only a seller's cheapest offer carries a price."""
    met = set()
    for offer in offers:
        seller = seller_digest(*offer.seen.seller)
        if not seller:
            continue
        answer.offer_ids.append(offer.seen.sighting.pk)
        answer.offer_sellers.append(seller)
        answer.seller_prices.append(None if seller in met else offer.verdict.piece_price)
        met.add(seller)


def _seller(listing: Judged) -> Hashable:
    """What tells the listing's seller from another, as the price rules do."""
    name, profile = listing.seen.seller
    title = listing.seen.in_search.title
    offer = Offer(listing.seen.id, title, seller=name, price=listing.verdict.piece_price, seller_id=profile)
    return seller_of(offer)


def _count_sellers(listings: Sequence[Judged]) -> int:
    return len({_seller(listing) for listing in listings})


def _confidence(trial: Trial, offers: Sequence[Judged], whole_market: Sequence[Judged]) -> Confidence:
    """How sure the lowest price is. It takes enough sellers, a whole search, and checks of the cheapest offer."""
    if not offers:
        return Confidence.NONE
    if _count_sellers(whole_market) < ENOUGH_SELLERS or trial.case.search.problem:
        return Confidence.LOW
    cheapest = offers[0]
    # A listing whose price was not read again may be cheaper.
    if cheapest is not whole_market[0] or not _is_checked(trial, cheapest):
        return Confidence.LOW
    # A suggested price follows the cheapest that is in stock.
    in_stock = _in_stock(offers)
    if in_stock and not _is_checked(trial, in_stock[0]):
        return Confidence.LOW
    return Confidence.HIGH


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
    if answer.own_listed and not answer.unconfirmed_listing:
        return Outcome.ONLY_OWN
    return Outcome.NO_ORIGINAL
