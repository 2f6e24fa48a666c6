"""A shop search as a workbook: a sheet for each shop, and a row for each brand and number."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from django.conf import settings
from django.db.models import Prefetch
from django.utils.translation import gettext as _

from avito_parser.common.chunks import chunked
from avito_parser.common.files import writing_whole
from avito_parser.common.tables.writing import Cell, Column, Sheet, write_workbook
from avito_parser.fleet import database
from avito_parser.shops.models import QueryStatus, ShopJob, ShopOffer, ShopQuery
from avito_parser.shops.pages.values import TO_ORDER
from avito_parser.shops.search.offers import KEPT_OFFERS, group_of

_OFFER_COLUMNS = (
    ("price", 12, "0.00"),
    ("supplier", 14, "@"),
    ("quantity", 10, "General"),
    ("rating", 9, "General"),
    ("name", 30, "@"),
)
_COLUMNS = [
    Column("brand", 16, "@"),
    Column("article", 18, "@"),
    *(
        Column(f"{title} {place}", width, style)
        for place in range(1, KEPT_OFFERS + 1)
        for title, width, style in _OFFER_COLUMNS
    ),
]
# Last, so that the other columns keep their places.
_ANALOG_OF = Column("analog of", 24, "@")


def exports_folder() -> Path:
    return settings.DATA_DIR / "exports"


@database.snapshot(ShopQuery)
def export_job(job: ShopJob) -> Path:
    """Of what is answered so far. The other numbers get sheets of their own, since a blank row means no offers."""
    shops = job.queries.order_by("shop").distinct("shop").values_list("shop", flat=True)
    columns = [*_COLUMNS, _ANALOG_OF] if job.include_analogs else _COLUMNS
    sheets = [Sheet(shop, columns, _rows(job, shop), notice=shop, frozen_columns=0) for shop in shops]
    unanswered = job.queries.exclude(status=QueryStatus.DONE).order_by("place")
    for name, queries in (
        ("failed", unanswered.filter(status=QueryStatus.FAILED)),
        ("unanswered", unanswered.exclude(status=QueryStatus.FAILED)),
    ):
        if queries.exists():
            rows = ([each.shop, each.brand, each.number, _why_unanswered(each)] for each in queries.iterator())
            sheets.append(Sheet(name, [Column("source"), *_COLUMNS[:2], Column("problem", 70)], rows))
    exports_folder().mkdir(mode=0o700, exist_ok=True)
    path = exports_folder() / f"shops-{job.pk}.xlsx"
    with writing_whole(path) as file:
        write_workbook(file, sheets)
    return path


def _rows(job: ShopJob, shop: str) -> Iterator[list[Cell]]:
    done = job.queries.filter(shop=shop, status=QueryStatus.DONE).order_by("place")
    for ids in chunked(done.values_list("id", flat=True), 200):
        for query in done.filter(pk__in=ids).prefetch_related(Prefetch("offers", ShopOffer.objects.order_by("id"))):
            offers = list(query.offers.all())
            if all(offer.is_analog for offer in offers):
                yield [query.brand, query.number]
            for _key, group in groupby(offers, group_of):
                yield _row(query, list(group))


def _row(query: ShopQuery, alike: list[ShopOffer]) -> list[Cell]:
    first = alike[0]
    row: list[Cell] = [first.brand, first.article, *(cell for offer in alike for cell in _cells(offer))]
    if first.is_analog:
        row += [None] * (len(_COLUMNS) - len(row))
        row.append(f"{query.brand} {query.number}".strip())
    return row


def _why_unanswered(query: ShopQuery) -> str:
    return str(query.problem) or query.get_status_display()


def _cells(offer: ShopOffer) -> list[Cell]:
    return [offer.price, offer.supplier, quantity_in_words(offer.quantity), offer.rating, offer.name]


def quantity_in_words(quantity: int | None) -> Cell:
    if quantity and quantity < 0:
        return _("to order") if quantity == TO_ORDER else _("some")
    return quantity
