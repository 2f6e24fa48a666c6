"""The CSV and workbook exports."""

from collections.abc import Iterator
from statistics import median
from typing import IO

from avito_parser.articles.models import Article, Batch
from avito_parser.common.tables.writing import Cell, Column, Sheet, write_csv, write_workbook
from avito_parser.console.exports.records import Record, articles_with_listings, item_listings

_LISTING_FIELDS = [
    "id",
    "url",
    "title",
    "price",
    "price_unit",
    "seller",
    "location",
    "passed",
    "rejected_by",
    "reason",
    "removed",
]


def write_listings_csv(file: IO[bytes], batch: Batch) -> None:
    write_csv(file, _listings(batch))


def write_report_workbook(file: IO[bytes], batch: Batch) -> None:
    titles = ["number", "state", "ai_checked", "found", "passed", "lowest", "median", "highest"]
    summary = Sheet("Summary", [*map(Column, titles)], (_summary_row(*each) for each in articles_with_listings(batch)))
    write_workbook(file, [summary, _listings(batch)])


def _summary_row(article: Article, listings: list[Record]) -> list[Cell]:
    prices = [each["price"] for each in listings if each["passed"] and not each["removed"]]
    figures = [min(prices), median(prices), max(prices)] if prices else []
    return [article.number, article.state, article.ai_checked, len(listings), len(prices), *figures]


def _listings(batch: Batch) -> Sheet:
    return Sheet(
        "Listings", [*map(Column, ["number", "ai_checked", *_LISTING_FIELDS, "views_total"])], _listing_rows(batch)
    )


def _listing_rows(batch: Batch) -> Iterator[list[Cell]]:
    for article, listings in articles_with_listings(batch):
        yield from ([article.number, article.ai_checked, *_cells(listing)] for listing in listings)
    yield from ([None, None, *_cells(listing)] for listing in item_listings(batch))


def _cells(listing: Record) -> list[Cell]:
    return [*(listing[name] for name in _LISTING_FIELDS), listing["card"] and listing["card"]["views_total"]]
