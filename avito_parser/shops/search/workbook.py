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
from avito_parser.shops.models import QueryStatus, ShopJob, ShopOffer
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


def exports_folder() -> Path:
    return settings.DATA_DIR / "exports"


def export_job(job: ShopJob) -> Path:
    """Of what is answered so far. Failed numbers get a sheet of their own, since a blank row means no offers."""
    shops = job.queries.order_by("shop").distinct("shop").values_list("shop", flat=True)
    sheets = [Sheet(shop, _COLUMNS, _rows(job, shop), notice=shop, frozen_columns=0) for shop in shops]
    failed = (
        job.queries.filter(status=QueryStatus.FAILED)
        .order_by("place")
        .values_list("shop", "brand", "number", "problem")
    )
    if failed.exists():
        sheets.append(Sheet("failed", [Column("source"), *_COLUMNS[:2], Column("problem", 70)], failed))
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
                alike = list(group)
                yield [alike[0].brand, alike[0].article, *(cell for offer in alike for cell in _cells(offer))]


def _cells(offer: ShopOffer) -> list[Cell]:
    quantity: Cell = offer.quantity
    if offer.quantity and offer.quantity < 0:
        quantity = _("to order") if offer.quantity == TO_ORDER else _("some")
    return [offer.price, offer.supplier, quantity, offer.rating, offer.name]
