"""The CSV export. Programs read it, so its columns are never translated and new ones go at the end."""

from collections.abc import Iterator
from typing import IO, Any

from django.conf import settings

from avito_parser.articles.models import Batch
from avito_parser.batches.remeasuring import Subject, listing_ids
from avito_parser.common.tables.writing import Cell, Column, Sheet, csv_pieces, write_csv
from avito_parser.parsing.addresses import card_url
from avito_parser.reports.columns import COLUMNS
from avito_parser.reports.exports.records import Chosen, item_listings, rows_with_listings
from avito_parser.reports.listings import Record

# The report's columns that are repeated beside each of a part's listings.
_OF_PART = [column for column in COLUMNS if column.in_csv]
_OF_CARD = ("views_total", "views_per_day", "description")
# These come first, in this order. The rest of _OF_PART follow them.
_FIRST_NAMES = [
    "number",
    "ai_checked",
    "id",
    "url",
    "title",
    "price",
    "price_unit",
    "price_is_from",
    "piece_price",
    "shows_number",
    "promoted",
    "seller",
    "seller_id",
    "seller_rating",
    "seller_reviews",
    "location",
    "published_at",
    "passed",
    "rejected_by",
    "reason",
    "removed",
    "views_total",
    "views_per_day",
    "description",
    "made_up",
    "confirmed",
    "evidence",
    "doubt",
    "card_failed",
    "price_is_old",
    "confidence",
    "earlier_rules",
    "listings_pruned",
    "own",
    "photos",
    "market",
    "signals",
    "to_order",
    "part_market",
    "condition",
]
_NAMES = _FIRST_NAMES + [column.name for column in _OF_PART if column.name not in _FIRST_NAMES]
_COLUMNS = [Column(name) for name in _NAMES]


def write_listings_csv(file: IO[bytes], subject: Subject, chosen: Chosen = None) -> None:
    write_csv(file, Sheet("", _COLUMNS, _rows(subject, chosen)))


def listings_csv_pieces(subject: Subject, chosen: Chosen = None) -> Iterator[str]:
    return csv_pieces(Sheet("", _COLUMNS, _rows(subject, chosen)))


def _rows(subject: Subject, chosen: Chosen) -> Iterator[list[Cell]]:
    defaults = {"made_up": settings.DEMO, "listings_pruned": False}
    for record in _records(subject, chosen):
        values = defaults | record
        yield [values.get(name) for name in _NAMES]


def _records(subject: Subject, chosen: Chosen) -> Iterator[Record]:
    """A record for each listing.

    What is pruned has one for each part or listing id, because no rows at all would read as an empty search.
    """
    for row, listings in rows_with_listings(subject, chosen):
        of_part = _of_part(row)
        if row.listings_pruned:
            yield of_part | {"listings_pruned": True}
        for listing in listings:
            yield of_part | _flattened(listing.record)

    # A batch of listing ids has no parts, only these.
    if isinstance(subject, Batch) and subject.pruned_at:
        for listing_id in listing_ids(subject):
            yield {"id": listing_id, "url": card_url(listing_id), "listings_pruned": True}
    for listing in item_listings(subject):
        yield _flattened(listing.record)


def _of_part(row: Any) -> Record:
    values = {column.name: column.figure(row) for column in _OF_PART}
    values["part_market"] = row.market
    values["condition"] = row.condition or None
    return values


def _flattened(listing: Record) -> Record:
    """The listing with its card's values beside its own, and each of its lists as one text."""
    flat = listing.copy()
    if card := listing["card"]:
        for name in _OF_CARD:
            flat[name] = card[name]
    flat["photos"] = " ".join(listing["photos"])
    flat["signals"] = " ".join(listing["signals"])
    return flat
