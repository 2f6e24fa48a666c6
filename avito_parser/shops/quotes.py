"""What the shops and the sources ask for a batch's parts, and which offer is the report's price."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any, NamedTuple, Self

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery, TextChoices, Value
from django.db.models.functions import Coalesce, Now
from django.db.models.lookups import Exact
from django.utils.translation import gettext_lazy as _

from avito_parser.articles.brands import load_brands
from avito_parser.articles.markets import name_says_used
from avito_parser.articles.models import OPEN_STATES, Article, Batch, Brand, PartList
from avito_parser.common.brands import BrandList
from avito_parser.common.chunks import chunked
from avito_parser.common.markets import Market
from avito_parser.fleet import database
from avito_parser.shops.models import ParsingSource, QueryStatus, ShopJob, ShopOffer, ShopPrice, ShopProduct, ShopQuery
from avito_parser.shops.search.offers import arrives_within
from avito_parser.shops.search.sites import SHOPS

_MOST_LISTED = 20


class PartKey(NamedTuple):
    """What a search has one price for: the normalised number, the upload's brand and the part's market."""

    number: str
    brand: str
    market: str


class Objection(TextChoices):
    ANALOG = "analog", _("an analog")
    BRAND = "brand", _("another brand")
    NO_BRAND = "no_brand", _("not known to be of the part's brand")
    USED = "used", _("used, and the part is new")
    NOT_USED = "not_used", _("not marked as used")
    STOCK = "stock", _("out of stock")
    AGE = "age", _("the price is too old")
    DAYS = "days", _("not known to come in time")


class Quote(NamedTuple):
    """A shop's offer or a source's product."""

    shop: str
    brand: str
    article: str
    name: str
    price: Decimal
    url: str
    seen_at: datetime
    quantity: int | None = None
    days: int | None = None
    supplier: str = ""
    is_analog: bool = False
    product_id: int | None = None
    is_used: bool = False
    # Why it does not count, if so.
    objection: str = ""
    brand_unknown: bool = False

    @classmethod
    def of_json(cls, stored: dict[str, Any]) -> Self:
        stored = stored | {"price": Decimal(stored["price"]), "seen_at": datetime.fromisoformat(stored["seen_at"])}
        return cls(**stored)


class _Terms(NamedTuple):
    """What the offers of one part are held to. They are stored with the price, so no later edit moves a mark."""

    days: int
    at: datetime
    max_age: timedelta
    # By the brand on offer. None where either brand is unknown.
    same_brands: Mapping[str, bool | None]
    needs_brand: bool
    # Empty where any condition counts.
    market: str

    def judge(self, quote: Quote) -> Quote:
        is_same = self.same_brands.get(quote.brand)
        faults = {
            Objection.ANALOG: quote.is_analog,
            Objection.BRAND: is_same is False,
            Objection.NO_BRAND: is_same is None and self.needs_brand,
            Objection.USED: quote.is_used and self.market in (Market.NEW, Market.ANALOG),
            Objection.NOT_USED: not quote.is_used and self.market == Market.USED,
            Objection.STOCK: quote.quantity == 0,
            Objection.AGE: self.at - quote.seen_at > self.max_age,
            # A source names no delivery time for what it has in stock.
            Objection.DAYS: not (quote.product_id or arrives_within(quote.days, self.days)),
        }
        objection = next((name.value for name, holds in faults.items() if holds), "")
        return quote._replace(objection=objection, brand_unknown=is_same is None)


def _best_first(quotes: Iterable[Quote]) -> list[Quote]:
    return sorted(quotes, key=lambda each: (each.is_analog, bool(each.objection), each.price, each.brand_unknown))


def job_of(batch: Batch) -> ShopJob | None:
    """A batch that was judged again shows the prices of the one that it judged."""
    return getattr(batch.source if batch.kind == Batch.Kind.JUDGE and batch.source else batch, "shop_job", None)


def price_whole_job(job: ShopJob) -> None:
    choose_prices(job, job.queries.values_list("normalized", flat=True).distinct(), load_brands())


@transaction.atomic
def choose_prices(job: ShopJob, numbers: Iterable[str], brands: BrandList) -> None:
    if not job.batch or (days := job.batch.shop_days) is None:
        return
    # A shop's answer and a source's run may meet.
    database.lock(f"shop prices {job.pk}")
    at = database.now()
    for some in chunked(numbers):
        offered, listed, rows = _offered(job, some), _listed(some), []
        asked = job.queries.filter(normalized__in=some).values_list("normalized", "brand", _market_of("part"))
        for part in map(PartKey._make, asked.distinct()):
            on_offer = {each.brand for each in [*offered[part], *listed[part.number]]}
            # An analog bears the original's number, so only its maker's name tells its offers from the original's.
            needs_brand = bool(brands.key(part.brand)) or part.market == Market.ANALOG
            same_brands = _same_brands(part, on_offer, brands)
            terms = _Terms(days, at, settings.SHOP_PRICE_MAX_AGE, same_brands, needs_brand, part.market)
            products = _best_first(map(terms.judge, listed[part.number]))[:_MOST_LISTED]
            if quotes := _best_first([*map(terms.judge, offered[part]), *products]):
                rows.append(_price(job, part, quotes[0], products, terms))
        job.prices.filter(normalized__in=some).delete()
        ShopPrice.objects.bulk_create(rows)


def _market_of(part: str) -> Coalesce:
    return Coalesce(f"{part}__market", Value(Market.NEW.value))


def _same_brands(part: PartKey, on_offer: set[str], brands: BrandList) -> dict[str, bool | None]:
    same = {brand: brands.same(part.brand, brand) for brand in on_offer}
    if part.market == Market.ANALOG and any(same.values()) and _is_car_maker(part.brand, brands):
        # The row names the make that its analog fits. What is offered under that name is the original.
        return dict.fromkeys(on_offer)
    return same


def _is_car_maker(brand: str, brands: BrandList) -> bool:
    entries = Brand.objects.filter(active=True, kind=Brand.Kind.CAR_MAKER).values_list("names", flat=True)
    return any(brands.same(brand, names.split("/")[0]) for names in entries)


def _price(job: ShopJob, part: PartKey, best: Quote, products: list[Quote], terms: _Terms) -> ShopPrice:
    row = ShopPrice(
        job=job,
        normalized=part.number,
        brand=part.brand,
        market=part.market,
        chosen_at=terms.at,
        max_age=terms.max_age,
        same_brands=terms.same_brands,
        needs_brand=terms.needs_brand,
        listed=[each._asdict() for each in products],
    )
    if not best.objection:
        row.price, row.shop, row.url, row.seen_at, row.days = best.price, best.shop, best.url, best.seen_at, best.days
        row.offered_brand, row.brand_unknown = best.brand, best.brand_unknown
    return row


def _offered(job: ShopJob, numbers: Sequence[str]) -> dict[PartKey, list[Quote]]:
    offers = ShopOffer.objects.filter(query__job=job, query__normalized__in=numbers).order_by("id")
    names = ("brand", "article", "name", "price", "quantity", "deadline_days", "supplier", "is_analog")
    found = defaultdict(list)
    lookup = ("query__normalized", "query__brand", _market_of("query__part"), "query__shop", "query__finished_at")
    for number, asked, market, name, at, brand, article, title, price, *rest in offers.values_list(*lookup, *names):
        url = shop.base_url().rstrip("/") + shop.offer_path(brand, article) if (shop := SHOPS.get(name)) else ""
        quote = Quote(name, brand, article, title, price, url, at or job.created_at, *rest)
        found[PartKey(number, asked, market)].append(quote._replace(is_used=name_says_used(title)))
    return found


def _listed(numbers: Sequence[str]) -> dict[str, list[Quote]]:
    products = ShopProduct.objects.filter(normalized__in=numbers, source__active=True, currency="RUB", price__gt=0)
    names = ("source__name", "brand", "normalized", "title", "price", "url", "seen_at")
    found = defaultdict(list)
    for id, available, condition, *facts in products.order_by("id").values_list("id", "available", "condition", *names):
        quote = Quote(*facts)
        is_used = condition == Market.USED or name_says_used(quote.name)
        quote = quote._replace(quantity=0 if available is False else None, product_id=id, is_used=is_used)
        found[quote.article].append(quote)
    return found


def quotes_of(subject: Batch | PartList, rows: Sequence[Any]) -> dict[int, list[Quote]]:
    """All that stood behind each row's shop price when it was chosen, the best first, by the row's id."""
    if isinstance(subject, Batch):
        job = job_of(subject)
        articles = subject.articles.filter(pk__in=[row.pk for row in rows])
        brand = Subquery(lookups(subject).values("brand")[:1])
        keys = articles.values_list("id", "normalized", brand, _market_of("part"))
        return _quotes_in(job, {row_id: PartKey(*key) for row_id, *key in keys}) if job else {}
    answered = ShopQuery.objects.filter(
        part__in=[row.part_id for row in rows], status__in=[QueryStatus.DONE, QueryStatus.FORGOTTEN]
    )
    newest = (
        answered.annotate(market=_market_of("part"))
        .select_related("job__batch")
        .order_by("part", "-id")
        .distinct("part")
    )
    latest = {query.part_id: query for query in newest}
    by_job: dict[ShopJob, dict[int, PartKey]] = defaultdict(dict)
    for row in rows:
        if query := latest.get(row.part_id):
            by_job[query.job][row.pk] = PartKey(query.normalized, query.brand, query.market)
    fresh_from = database.now() - settings.SHOP_PRICE_MAX_AGE
    return {
        row_id: [_aged(quote, fresh_from) for quote in quotes]
        for job, asked in by_job.items()
        for row_id, quotes in _quotes_in(job, asked).items()
    }


def _aged(quote: Quote, fresh_from: datetime) -> Quote:
    """A list shows a price only while it is fresh, and so says of an older offer that it no longer counts."""
    if quote.objection or quote.seen_at >= fresh_from:
        return quote
    return quote._replace(objection=Objection.AGE.value)


def _quotes_in(job: ShopJob, asked: Mapping[int, PartKey]) -> dict[int, list[Quote]]:
    numbers = [key.number for key in asked.values()]
    offered = _offered(job, numbers)
    prices = {PartKey(row.normalized, row.brand, row.market): row for row in job.prices.filter(normalized__in=numbers)}
    days = job.batch and job.batch.shop_days
    quotes = {}
    for row_id, key in asked.items():
        if price := prices.get(key) or prices.get(key._replace(market="")):
            terms = _Terms(
                days or 0, price.chosen_at, price.max_age, price.same_brands, price.needs_brand, price.market
            )
            quotes[row_id] = _best_first([*map(terms.judge, offered[key]), *map(Quote.of_json, price.listed)])
    return quotes


def follow_products(products: QuerySet[ShopProduct]) -> None:
    """These have changed, and the batches that are still open take that up."""
    for job in _open_jobs():
        asked = job.queries.filter(normalized__in=products.values("normalized"))
        choose_prices(job, asked.values_list("normalized", flat=True).distinct(), load_brands())


def drop_lapsed_prices() -> None:
    """In open batches: those that have grown too old, or whose source is off or gone."""
    for job in _open_jobs():
        running = ParsingSource.objects.filter(active=True).values("name")
        is_on = Q(shop__in=SHOPS) | Q(shop__in=running)
        lapsed = job.prices.exclude(price=None).exclude(is_on, seen_at__gte=Now() - settings.SHOP_PRICE_MAX_AGE)
        choose_prices(job, lapsed.values_list("normalized", flat=True).distinct(), load_brands())


def _open_jobs() -> QuerySet[ShopJob]:
    is_open = Exists(ShopQuery.objects.filter(job=OuterRef("pk"), status=QueryStatus.PENDING)) | Exists(
        Article.objects.filter(batch=OuterRef("batch"), state__in=OPEN_STATES)
    )
    return ShopJob.objects.filter(is_open, batch__isnull=False).select_related("batch").order_by("id")


def lookups(batch: Batch) -> QuerySet[ShopQuery]:
    """Those of the outer query's article. Merged parts differ by brand; a row with none was asked under its part's."""
    of_part = ShopQuery.objects.filter(job=job_of(batch), normalized=OuterRef("normalized"), part=OuterRef("part"))
    return of_part.filter(Q(brand=OuterRef("brand")) | Q(Exact(OuterRef("brand"), Value(""))))
