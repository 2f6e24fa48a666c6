"""The order in which a batch's parts are measured: in waves, the most money in stock first."""

from typing import Any

from django.db.models import BigIntegerField, Expression, ExpressionWrapper, F, QuerySet, Window
from django.db.models.functions import RowNumber

from avito_parser.articles.models import Batch
from avito_parser.articles.money import STOCK_MONEY

WAVE_SIZE = 300
_MOST_WAVES_IN_A_BATCH = 10**6
# The last is that of a filter with no sort.
_FILE_ORDERS = [(), ("id",), ("pk",), (F("id").asc(nulls_last=True), "id")]


def first_wave(batch: Batch) -> int:
    """Waves are numbered through all batches, so that at one priority the older batch goes first."""
    return batch.pk * _MOST_WAVES_IN_A_BATCH


def wave_at(batch: Batch, place: int) -> int:
    """The wave of the part with this place in the batch's queue."""
    return first_wave(batch) + place // WAVE_SIZE


def place_of(rows: QuerySet[Any]) -> Expression:
    """A row's place in the queue, from 0. Rows that were given a sort keep it."""
    order: Any = tuple(rows.query.order_by)
    if order in _FILE_ORDERS:
        order = (STOCK_MONEY.desc(), "id")
    return ExpressionWrapper(Window(RowNumber(), order_by=order) - 1, BigIntegerField())


def wave_of(batch: Batch, rows: QuerySet[Any]) -> Expression:
    """A row's wave, if these rows make the batch."""
    return ExpressionWrapper(place_of(rows) / WAVE_SIZE + first_wave(batch), BigIntegerField())
