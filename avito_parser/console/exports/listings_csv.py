"""The CSV export. Programs read it, so its columns are never translated and new ones go at the end."""

from collections.abc import Iterator
from itertools import chain
from operator import attrgetter, itemgetter
from typing import IO

from django.conf import settings
from django.db import transaction
from django.db.models import Q

from avito_parser.articles.models import Batch
from avito_parser.common.tables.writing import Cell, Column, Sheet, csv_pieces, write_csv
from avito_parser.console.exports.records import articles_with_figures, batch_findings, listing_record
from avito_parser.console.pruning import listing_ids
from avito_parser.parsing.addresses import card_url

_OF_ARTICLE = ("number", "ai_checked")
_OF_LISTING = (
    *("id", "url", "title", "price", "price_unit", "price_is_from", "piece_price", "shows_number", "promoted"),
    *("seller", "seller_id", "seller_rating", "seller_reviews", "location", "published_at"),
    *("passed", "rejected_by", "reason", "removed"),
)
_OF_CARD = ("views_total", "views_per_day", "description")
_OF_EVIDENCE = ("confirmed", "evidence", "doubt", "card_failed", "price_is_old")
_OF_ANSWER = ("confidence", "earlier_rules")
_NAMES = (*_OF_ARTICLE, *_OF_LISTING, *_OF_CARD, "made_up", *_OF_EVIDENCE, *_OF_ANSWER, "listings_pruned")
_COLUMNS = [*map(Column, _NAMES)]


def write_listings_csv(file: IO[bytes], batch: Batch) -> None:
    write_csv(file, Sheet("", _COLUMNS, _rows(batch)))


def listings_csv_pieces(batch: Batch) -> Iterator[str]:
    return csv_pieces(Sheet("", _COLUMNS, _rows(batch)))


def _rows(batch: Batch) -> Iterator[list[Cell]]:
    return _pruned_rows(batch) if batch.pruned_at else _listing_rows(batch)


def _pruned_rows(batch: Batch) -> Iterator[list[Cell]]:
    """One for each part number or listing id, because no rows at all would read as an empty search."""
    common = {"made_up": settings.DEMO, "listings_pruned": True}
    parts = ({name: getattr(row, name) for name in _OF_ARTICLE + _OF_ANSWER} for row in articles_with_figures(batch))
    with transaction.atomic():
        ids = listing_ids(batch)
    items = ({"id": listing_id, "url": card_url(listing_id)} for listing_id in ids)
    for cells in chain(parts, items):
        yield list(map({**cells, **common}.get, _NAMES))


def _listing_rows(batch: Batch) -> Iterator[list[Cell]]:
    of_article, of_listing, of_card = attrgetter(*_OF_ARTICLE), itemgetter(*_OF_LISTING), itemgetter(*_OF_CARD)
    of_evidence, of_answer, made_up = itemgetter(*_OF_EVIDENCE), attrgetter(*_OF_ANSWER), settings.DEMO
    for article, finding in batch_findings(batch, Q()):
        listing = listing_record(finding)
        yield [
            *(of_article(article) if article else [None] * len(_OF_ARTICLE)),
            *of_listing(listing),
            *(of_card(listing["card"]) if listing["card"] else [None] * len(_OF_CARD)),
            made_up,
            *of_evidence(listing),
            *(of_answer(article) if article else [None] * len(_OF_ANSWER)),
            False,
        ]
