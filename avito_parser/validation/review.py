"""Which of a part's listings wait for the dealer's eye."""

from avito_parser.validation.judging import Trial
from avito_parser.validation.models import Answer


def note_listings_to_review(answer: Answer, trial: Trial) -> None:
    """The unconfirmed listings that are cheaper than the lowest price, or all of them if there is none."""
    for listing in trial.cheapest_first():
        verdict = listing.verdict
        is_unconfirmed = verdict.passed and not verdict.confirmed and verdict.is_on_market
        price = verdict.piece_price
        if is_unconfirmed and price and (answer.lowest is None or price < answer.lowest):
            answer.review_listings.append(verdict.id)
            answer.review_prices.append(price)
