"""Storing what many pages repeat, once: a listing's words, and its seller."""

from collections.abc import Sequence
from typing import Any

from avito_parser.parsing.models import CardText, SearchText, Seller
from avito_parser.parsing.pages.sellers import seller_digest
from avito_parser.parsing.pages.values import Advert


def store_texts(model: type[SearchText | CardText], adverts: Sequence[Advert]) -> dict[int, int]:
    """The id of each advert's text, by listing id. Call with the listings locked."""
    names = [field.name for field in model._meta.fields if field.name not in ("id", "listing")]
    shown = {advert.id: _words_of(advert, names) for advert in adverts}
    text_ids = {}
    for stored in model.objects.filter(listing__in=shown).values("id", "listing", *names):
        text_id, listing_id = stored.pop("id"), stored.pop("listing")
        if stored == shown[listing_id]:
            text_ids[listing_id] = text_id
    texts: Any = [model(listing_id=id, **words) for id, words in shown.items() if id not in text_ids]
    model.objects.bulk_create(texts)
    _store_sellers(texts)
    return text_ids | {text.listing_id: text.pk for text in texts}


def _words_of(advert: Advert, names: Sequence[str]) -> dict[str, Any]:
    values = {name: getattr(advert, name) for name in names}
    return {name: "" if value is None else value for name, value in values.items()}


def _store_sellers(texts: Sequence[SearchText | CardText]) -> None:
    sellers = {}
    for text in texts:
        if digest := seller_digest(text.seller, text.seller_id):
            sellers[digest] = Seller(id=digest, name=text.seller, profile=text.seller_id)
    if not sellers:
        return
    known = dict(Seller.objects.filter(pk__in=sellers).values_list("id", "name"))
    # By id, which rules out deadlocks.
    news = [each for id, each in sorted(sellers.items()) if id not in known or _is_renamed(each, known[id])]
    Seller.objects.bulk_create(news, update_conflicts=True, unique_fields=["id"], update_fields=["name"])


def _is_renamed(seller: Seller, known_name: str) -> bool:
    return bool(seller.profile and seller.name) and seller.name != known_name
