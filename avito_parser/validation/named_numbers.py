"""The further part numbers that a current answer's listings name."""

from avito_parser.parsing.pages.sellers import seller_digest
from avito_parser.validation.judging import Trial
from avito_parser.validation.models import Answer
from avito_parser.validation.rules.mentions import numbers_named


def note_named_numbers(answer: Answer, trial: Trial) -> None:
    """Note each number that another seller's listing names, with that listing and its seller.

    An entry is the number's key, and then a space and the listing's spelling if that differs.
    Numbers that the dealer has are kept too, since an answer serves many lists and outlasts their edits.
    """
    listing_ids = {str(listing.seen.id) for listing in trial.listings}
    own_sellers = _dealers_sellers(trial)
    for listing in trial.listings:
        seen = listing.seen
        seller = seller_digest(*seen.seller)
        is_dealers = listing.verdict.is_own or seller in own_sellers
        if seen.sighting.off_query or seen.removed or is_dealers:
            continue
        offers = [offer for offer in (seen.on_card, seen.in_search) if offer]
        for key, spelling in numbers_named(offers, trial.target.number).items():
            # An Avito id looks like a part number.
            if spelling in listing_ids:
                continue
            entry = key if spelling == key else f"{key} {spelling}"
            answer.named_numbers.append(entry)
            answer.named_by_listings.append(seen.id)
            answer.named_by_sellers.append(seller)


def _dealers_sellers(trial: Trial) -> set[int | None]:
    """The ids of the sellers of the dealer's own listings."""
    sellers = {seller_digest(*listing.seen.seller) for listing in trial.listings if listing.verdict.is_own}
    return sellers - {None}
