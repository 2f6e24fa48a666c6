"""Which of a part's listings wait for the dealer's eye, and how much money each has at stake."""

from collections.abc import Sequence
from typing import NamedTuple

from avito_parser.validation.judging import Trial
from avito_parser.validation.models import Answer
from avito_parser.validation.rules.signals import RULES, Says

# A part with no price is usually found among many dear listings that do not give its number, and are seldom the part.
_WEIGHT_WITHOUT_NUMBER = 0.1


class _Candidate(NamedTuple):
    """An unconfirmed listing with a price."""

    listing_id: int
    price: float
    gives_number: bool


def note_listings_to_review(answer: Answer, trial: Trial) -> None:
    """Note the unconfirmed listings that are cheaper than the lowest price, or all of them if there is none.

    A confirmation outweighs the price floor, so each of them would become the lowest price.
    """
    candidates = _unconfirmed(trial)
    if answer.lowest is None:
        stakes = _stakes_in_a_first_price(candidates)
    else:
        cheaper = [candidate for candidate in candidates if candidate.price < answer.lowest]
        stakes = {candidate: answer.lowest - candidate.price for candidate in cheaper}
    # Equal stakes stay in the order of their prices.
    waiting = sorted(stakes, key=lambda candidate: -stakes[candidate])
    answer.review_listings = [candidate.listing_id for candidate in waiting]
    answer.review_prices = [candidate.price for candidate in waiting]
    answer.review_stakes = [stakes[candidate] for candidate in waiting]


def _unconfirmed(trial: Trial) -> list[_Candidate]:
    """The unconfirmed listings, cheapest first. None of them is reserved, under the floor or decided on."""
    market = trial.case.market
    number_signals = {rule.name for rule in RULES if rule.says is Says.NUMBER and market in rule.markets}
    candidates = []
    for listing in trial.cheapest_first():
        verdict = listing.verdict
        if verdict.passed and not verdict.confirmed and verdict.is_on_market and verdict.piece_price:
            gives_number = any(signal.name in number_signals for signal in verdict.signals)
            candidates.append(_Candidate(verdict.id, verdict.piece_price, gives_number))
    return candidates


def _stakes_in_a_first_price(cheapest_first: Sequence[_Candidate]) -> dict[_Candidate, float]:
    """The stakes for a part that has no price yet, where the whole price is at stake.

    Listings of one kind all stand for the cheapest of them, so that it comes first: confirming it settles the rest.
    """
    cheapest_of_kind: dict[bool, float] = {}
    stakes = {}
    for candidate in cheapest_first:
        stake = cheapest_of_kind.setdefault(candidate.gives_number, candidate.price)
        if not candidate.gives_number:
            stake *= _WEIGHT_WITHOUT_NUMBER
        stakes[candidate] = stake
    return stakes
