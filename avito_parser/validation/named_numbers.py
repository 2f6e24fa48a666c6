"""The further part numbers that a current answer's listings name."""

from avito_parser.parsing.pages.sellers import seller_digest
from avito_parser.validation.judging import Trial
from avito_parser.validation.models import Answer
from avito_parser.validation.rules.mentions import numbers_named


def note_named_numbers(answer: Answer, trial: Trial) -> None:
    """An entry is the number's key, and then a space and the listing's spelling if that differs.

    Numbers that the dealer has are kept too, since an answer serves many lists and outlasts their edits.
    """
    listing_ids = {str(each.seen.id) for each in trial.listings}
    own_sellers = {seller_digest(*each.seen.seller) for each in trial.listings if each.verdict.is_own} - {None}
    for seen, _results, verdict in trial.listings:
        seller = seller_digest(*seen.seller)
        if seen.sighting.off_query or seen.removed or verdict.is_own or seller in own_sellers:
            continue
        offers = [offer for offer in (seen.on_card, seen.in_search) if offer]
        for key, spelling in numbers_named(offers, trial.target.number).items():
            if spelling not in listing_ids:
                answer.named_numbers.append(key if spelling == key else f"{key} {spelling}")
                answer.named_by_listings.append(seen.id)
                answer.named_by_sellers.append(seller)
