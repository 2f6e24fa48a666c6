"""Storing what many pages repeat, once: a listing's words, and its seller."""

from collections.abc import Sequence
from typing import Any

from avito_parser.parsing.models import CardText, SearchText, Seller
from avito_parser.parsing.pages.sellers import seller_digest
from avito_parser.parsing.pages.values import Advert


def store_texts(model: type[SearchText | CardText], adverts: Sequence[Advert]) -> dict[int, int]:
    """Store the texts that are new, and give every text's id by listing id. Call with the listings locked."""
    field_names = [field.name for field in model._meta.fields if field.name not in ("id", "listing")]
    shown = {advert.id: _words_of(advert, field_names) for advert in adverts}

    text_ids = {}
    for stored in model.objects.filter(listing__in=shown).values("id", "listing", *field_names):
        text_id = stored.pop("id")
        listing_id = stored.pop("listing")
        if stored == shown[listing_id]:
            text_ids[listing_id] = text_id

    new_texts: Any = []
    for listing_id, words in shown.items():
        if listing_id not in text_ids:
            new_texts.append(model(listing_id=listing_id, **words))
    model.objects.bulk_create(new_texts)
    _store_sellers(new_texts)
    for text in new_texts:
        text_ids[text.listing_id] = text.pk
    return text_ids


def _words_of(advert: Advert, field_names: Sequence[str]) -> dict[str, Any]:
    """These fields of the advert as they are stored, with "" for what the page did not show."""
    words = {}
    for name in field_names:
        value = getattr(advert, name)
        words[name] = "" if value is None else value
    return words


def _store_sellers(texts: Sequence[SearchText | CardText]) -> None:
    """Add the texts' sellers that are new, and rename those whose profile shows another name."""
    sellers = {}
    for text in texts:
        if digest := seller_digest(text.seller, text.seller_id):
            sellers[digest] = Seller(id=digest, name=text.seller, profile=text.seller_id)
    if not sellers:
        return
    known_names = dict(Seller.objects.filter(pk__in=sellers).values_list("id", "name"))
    to_write = []
    # By id, which rules out deadlocks.
    for seller_id, seller in sorted(sellers.items()):
        if seller_id not in known_names or _is_renamed(seller, known_names[seller_id]):
            to_write.append(seller)
    Seller.objects.bulk_create(to_write, update_conflicts=True, unique_fields=["id"], update_fields=["name"])


def _is_renamed(seller: Seller, known_name: str) -> bool:
    return bool(seller.profile and seller.name) and seller.name != known_name
