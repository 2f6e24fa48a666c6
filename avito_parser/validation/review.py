"""Which of a part's listings wait for the dealer's eye, and how much money each has at stake."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from avito_parser.validation.judging import Trial
from avito_parser.validation.models import Answer
from avito_parser.validation.rules.signals import RULES, Says

# A part with no price is usually found among many dear listings that do not give its number, and are seldom the part.
_WEIGHT_WITHOUT_NUMBER = 0.1


class _Candidate(NamedTuple):
    listing_id: int
    price: float
    gives_number: bool


def note_listings_to_review(answer: Answer, trial: Trial) -> None:
    """The unconfirmed listings that are cheaper than the lowest price, or all of them if there is none.

    A confirmation outweighs the price floor, so each of them would become the lowest price.
    """
    rising = list(_unconfirmed(trial))
    if answer.lowest is None:
        stakes = _stakes_in_a_first_price(rising)
    else:
        stakes = {each: answer.lowest - each.price for each in rising if each.price < answer.lowest}
    # Equal stakes stay in the order of their prices.
    waiting = sorted(stakes, key=lambda each: -stakes[each])
    answer.review_listings = [each.listing_id for each in waiting]
    answer.review_prices = [each.price for each in waiting]
    answer.review_stakes = [stakes[each] for each in waiting]


def _unconfirmed(trial: Trial) -> Iterator[_Candidate]:
    """Cheapest first. One that is reserved, under the floor or decided on is either rejected or confirmed."""
    market = trial.case.market
    of_number = {rule.name for rule in RULES if rule.says is Says.NUMBER and market in rule.markets}
    for listing in trial.cheapest_first():
        verdict = listing.verdict
        if verdict.passed and not verdict.confirmed and verdict.is_on_market and verdict.piece_price:
            gives_number = any(signal.name in of_number for signal in verdict.signals)
            yield _Candidate(verdict.id, verdict.piece_price, gives_number)


def _stakes_in_a_first_price(rising: Sequence[_Candidate]) -> dict[_Candidate, float]:
    """With no price to change, the whole price is at stake.

    Listings of one kind all stand for the cheapest of them, so that it comes first: confirming it settles the rest.
    """
    cheapest_of_kind: dict[bool, float] = {}
    stakes = {}
    for candidate in rising:
        price = cheapest_of_kind.setdefault(candidate.gives_number, candidate.price)
        stakes[candidate] = price if candidate.gives_number else price * _WEIGHT_WITHOUT_NUMBER
    return stakes
