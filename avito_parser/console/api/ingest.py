"""Products sent by outside scrapers."""

from decimal import Decimal
from typing import Annotated, Literal

from django.db import transaction
from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja import Field, Router, Schema
from ninja.errors import HttpError
from pydantic import AfterValidator, BaseModel, ConfigDict

from avito_parser.common.text import one_line
from avito_parser.console.api.tokens import TokenAuth
from avito_parser.shops.models import ParsingSource
from avito_parser.shops.pages.values import Product
from avito_parser.shops.sources.categories import queue_mapping
from avito_parser.shops.sources.ingest import PRICE_LIMIT, Ingested, ingest

MOST_ITEMS = 5000

router = Router(auth=TokenAuth("shops.add_shopproduct"), tags=["sources"])


def _not_blank(text: str) -> str:
    if not (text := one_line(text)):
        raise ValueError(_("It must not be blank."))
    return text


class IngestItem(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    title: Annotated[str, Field(max_length=1000), AfterValidator(_not_blank)]
    price: Decimal | None = Field(None, ge=0, le=int(PRICE_LIMIT))
    currency: str | None = Field(None, pattern="^[A-Za-z]{3}$")
    url: str | None = Field(None, max_length=2000, pattern="^https?://")
    sku: str | None = Field(None, max_length=200)
    mpn: str | None = Field(None, max_length=200)
    offer_id: str | None = Field(None, max_length=200)
    brand: str | None = Field(None, max_length=200)
    category: str | None = Field(None, max_length=500)
    available: bool | None = None
    condition: Literal["new", "used"] | None = None


class IngestBatch(BaseModel):
    source_id: int
    items: list[IngestItem] = Field(min_length=1, max_length=MOST_ITEMS)


class IngestResult(Schema):
    created: int
    updated: int
    unchanged: int
    duplicates: int


@router.post("/ingest-batch", response=IngestResult)
def ingest_batch(request: HttpRequest, batch: IngestBatch) -> Ingested:
    """Add or update a source's products. If one item is bad, none is stored."""
    if not (source := ParsingSource.objects.filter(pk=batch.source_id).first()):
        raise HttpError(404, _("There is no such source."))
    with transaction.atomic():
        counts = ingest(source, (Product(**item.model_dump()) for item in batch.items))
    queue_mapping()
    return counts
