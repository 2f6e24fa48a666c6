"""Storing what a search page showed."""

from collections.abc import Sequence

from avito_parser.articles.models import Article
from avito_parser.parsing.models import Finding, Listing
from avito_parser.parsing.pages.prices import price_of_one
from avito_parser.parsing.pages.values import SearchResult


def store_results(article: Article, items: Sequence[SearchResult]) -> None:
    # Listings are always locked in the order of their ids, which rules out deadlocks.
    listings = [Listing(id=i.id, title=i.title, price=i.price, seller=i.seller or "") for i in items]
    Listing.objects.bulk_create(
        sorted(listings, key=lambda listing: listing.id),
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=["title", "price", "seller"],
    )
    Finding.objects.bulk_create(
        Finding.of(
            item, article=article, batch_id=article.batch_id, piece_price=price_of_one(item.price, item.price_unit)
        )
        for item in items
    )
