"""The CSV export. Programs read it, so its columns are never translated and new ones go at the end."""

from collections.abc import Iterator
from typing import IO

from django.conf import settings

from avito_parser.articles.models import Batch
from avito_parser.batches.remeasuring import Subject, listing_ids
from avito_parser.common.tables.writing import Cell, Column, Sheet, csv_pieces, write_csv
from avito_parser.parsing.addresses import card_url
from avito_parser.reports.columns import COLUMNS
from avito_parser.reports.exports.records import Chosen, item_listings, rows_with_listings
from avito_parser.reports.listings import Record

_OF_PART = [column for column in COLUMNS if column.in_csv]
_OF_CARD = ("views_total", "views_per_day", "description")
_PLACED = (
    *("number", "ai_checked", "id", "url", "title", "price", "price_unit", "price_is_from", "piece_price"),
    *("shows_number", "promoted", "seller", "seller_id", "seller_rating", "seller_reviews", "location", "published_at"),
    *("passed", "rejected_by", "reason", "removed", *_OF_CARD, "made_up", "confirmed", "evidence", "doubt"),
    *("card_failed", "price_is_old", "confidence", "earlier_rules", "listings_pruned", "own", "photos"),
    *("market", "signals", "to_order", "part_market", "condition"),
)
_NAMES = list(dict.fromkeys((*_PLACED, *(column.name for column in _OF_PART))))
_COLUMNS = [*map(Column, _NAMES)]


def write_listings_csv(file: IO[bytes], subject: Subject, chosen: Chosen = None) -> None:
    write_csv(file, Sheet("", _COLUMNS, _rows(subject, chosen)))


def listings_csv_pieces(subject: Subject, chosen: Chosen = None) -> Iterator[str]:
    return csv_pieces(Sheet("", _COLUMNS, _rows(subject, chosen)))


def _rows(subject: Subject, chosen: Chosen) -> Iterator[list[Cell]]:
    common = {"made_up": settings.DEMO, "listings_pruned": False}
    return (list(map((common | record).get, _NAMES)) for record in _records(subject, chosen))


def _records(subject: Subject, chosen: Chosen) -> Iterator[Record]:
    """What is pruned has one for each part or listing id, because no rows at all would read as an empty search."""
    for row, listings in rows_with_listings(subject, chosen):
        facts = {column.name: column.figure(row) for column in _OF_PART}
        facts |= {"part_market": row.market, "condition": row.condition or None}
        if row.listings_pruned:
            yield facts | {"listings_pruned": True}
        yield from (facts | _flat(each.record) for each in listings)
    if isinstance(subject, Batch) and subject.pruned_at:
        yield from ({"id": id, "url": card_url(id), "listings_pruned": True} for id in listing_ids(subject))
    yield from (_flat(each.record) for each in item_listings(subject))


def _flat(listing: Record) -> Record:
    of_card = {name: listing["card"][name] for name in _OF_CARD} if listing["card"] else {}
    return listing | of_card | {name: " ".join(listing[name]) for name in ("photos", "signals")}
