"""The CSV export. Programs read it, so its columns are never translated and new ones go at the end."""

from collections.abc import Iterator
from typing import IO

from django.conf import settings
from django.db.models import Q

from avito_parser.articles.models import Batch
from avito_parser.batches.pruning import stored_listing_ids
from avito_parser.common.tables.writing import Cell, Column, Sheet, csv_pieces, write_csv
from avito_parser.parsing.addresses import card_url
from avito_parser.reports.exports.records import (
    ARTICLE_FACTS,
    Chosen,
    Record,
    articles_with_figures,
    batch_findings,
    listing_record,
)

_OF_CARD = ("views_total", "views_per_day", "description")
_PLACED = (
    *("number", "ai_checked", "id", "url", "title", "price", "price_unit", "price_is_from", "piece_price"),
    *("shows_number", "promoted", "seller", "seller_id", "seller_rating", "seller_reviews", "location", "published_at"),
    *("passed", "rejected_by", "reason", "removed", *_OF_CARD, "made_up", "confirmed", "evidence", "doubt"),
    *("card_failed", "price_is_old", "confidence", "earlier_rules", "listings_pruned", "own", "photos"),
)
_NAMES = list(dict.fromkeys((*_PLACED, *ARTICLE_FACTS)))
_COLUMNS = [*map(Column, _NAMES)]


def write_listings_csv(file: IO[bytes], batch: Batch, chosen: Chosen = None) -> None:
    write_csv(file, Sheet("", _COLUMNS, _rows(batch, chosen)))


def listings_csv_pieces(batch: Batch, chosen: Chosen = None) -> Iterator[str]:
    return csv_pieces(Sheet("", _COLUMNS, _rows(batch, chosen)))


def _rows(batch: Batch, chosen: Chosen = None) -> Iterator[list[Cell]]:
    common = {"made_up": settings.DEMO, "listings_pruned": batch.pruned_at is not None}
    records = _pruned_records(batch, chosen) if batch.pruned_at else _listing_records(batch, chosen)
    return (list(map((record | common).get, _NAMES)) for record in records)


def _pruned_records(batch: Batch, chosen: Chosen = None) -> Iterator[Record]:
    """One for each part number or listing id, because no rows at all would read as an empty search."""
    yield from ({name: getattr(row, name) for name in ARTICLE_FACTS} for row in articles_with_figures(batch, chosen))
    yield from ({"id": listing_id, "url": card_url(listing_id)} for listing_id in stored_listing_ids(batch))


def _listing_records(batch: Batch, chosen: Chosen = None) -> Iterator[Record]:
    for article, finding in batch_findings(batch, Q(), chosen):
        listing = listing_record(finding)
        of_card = {name: listing["card"][name] for name in _OF_CARD} if listing["card"] else {}
        yield (article._asdict() if article else {}) | listing | of_card | {"photos": " ".join(listing["photos"])}
