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
    """Why a quote cannot be the part's shop price."""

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
        fields = dict(stored)
        fields["price"] = Decimal(stored["price"])
        fields["seen_at"] = datetime.fromisoformat(stored["seen_at"])
        return cls(**fields)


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
        """The quote, marked with the first objection to it."""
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
        quote = quote._replace(brand_unknown=is_same is None)
        for objection, holds in faults.items():
            if holds:
                return quote._replace(objection=objection.value)
        return quote._replace(objection="")

    def judge_all(self, quotes: Iterable[Quote]) -> list[Quote]:
        return [self.judge(quote) for quote in quotes]


def _best_first(quotes: Iterable[Quote]) -> list[Quote]:
    return sorted(quotes, key=_rank)


def _rank(quote: Quote) -> tuple[bool, bool, Decimal, bool]:
    return quote.is_analog, bool(quote.objection), quote.price, quote.brand_unknown


def job_of(batch: Batch) -> ShopJob | None:
    """The job that holds a batch's shop prices. A batch that judges another again shows the other's."""
    if batch.kind == Batch.Kind.JUDGE and batch.source:
        batch = batch.source
    return getattr(batch, "shop_job", None)


def price_whole_job(job: ShopJob) -> None:
    choose_prices(job, _numbers_of(job.queries.all()), load_brands())


def _numbers_of(rows: QuerySet[Any]) -> Iterable[str]:
    return rows.values_list("normalized", flat=True).distinct()


@transaction.atomic
def choose_prices(job: ShopJob, numbers: Iterable[str], brands: BrandList) -> None:
    """Store the shop price of each of the job's parts that has one of these numbers, in place of the earlier one."""
    if not job.batch or job.batch.shop_days is None:
        return
    # A shop's answer and a source's run may meet.
    database.lock(f"shop prices {job.pk}")
    now = database.now()
    for chunk in chunked(numbers):
        shop_quotes = _shop_quotes(job, chunk)
        source_quotes = _source_quotes(chunk)
        prices = []
        for part in _asked_parts(job, chunk):
            offers = shop_quotes[part]
            products = source_quotes[part.number]
            terms = _terms_for(part, offers + products, brands, job.batch.shop_days, now)
            offers = terms.judge_all(offers)
            products = _best_first(terms.judge_all(products))[:_MOST_LISTED]
            if quotes := _best_first(offers + products):
                prices.append(_price(job, part, quotes[0], products, terms))
        job.prices.filter(normalized__in=chunk).delete()
        ShopPrice.objects.bulk_create(prices)


def _asked_parts(job: ShopJob, numbers: Sequence[str]) -> list[PartKey]:
    queries = job.queries.filter(normalized__in=numbers)
    keys = queries.values_list("normalized", "brand", _market_of("part"))
    return [PartKey(*key) for key in keys.distinct()]


def _terms_for(part: PartKey, quotes: list[Quote], brands: BrandList, days: int, now: datetime) -> _Terms:
    on_offer = {quote.brand for quote in quotes}
    return _Terms(
        days=days,
        at=now,
        max_age=settings.SHOP_PRICE_MAX_AGE,
        same_brands=_same_brands(part, on_offer, brands),
        # An analog bears the original's number, so only its maker's name tells its offers from the original's.
        needs_brand=bool(brands.key(part.brand)) or part.market == Market.ANALOG,
        market=part.market,
    )


def _market_of(part: str) -> Coalesce:
    """SQL for the market of the part at this path. Where there is no part, the market is the new one."""
    return Coalesce(f"{part}__market", Value(Market.NEW.value))


def _same_brands(part: PartKey, on_offer: set[str], brands: BrandList) -> dict[str, bool | None]:
    """For each brand on offer, whether it is the part's. None where that is unknown."""
    same = {brand: brands.same(part.brand, brand) for brand in on_offer}
    if part.market == Market.ANALOG and any(same.values()) and _is_car_maker(part.brand, brands):
        # The row names the make that its analog fits. What is offered under that name is the original.
        return dict.fromkeys(on_offer)
    return same


def _is_car_maker(brand: str, brands: BrandList) -> bool:
    entries = Brand.objects.filter(active=True, kind=Brand.Kind.CAR_MAKER).values_list("names", flat=True)
    return any(brands.same(brand, names.split("/")[0]) for names in entries)


def _price(job: ShopJob, part: PartKey, best: Quote, products: list[Quote], terms: _Terms) -> ShopPrice:
    """The row to store for a part. It has no price if even the best quote has an objection."""
    row = ShopPrice(
        job=job,
        normalized=part.number,
        brand=part.brand,
        market=part.market,
        chosen_at=terms.at,
        max_age=terms.max_age,
        same_brands=terms.same_brands,
        needs_brand=terms.needs_brand,
        listed=[product._asdict() for product in products],
    )
    if not best.objection:
        row.price = best.price
        row.shop = best.shop
        row.url = best.url
        row.seen_at = best.seen_at
        row.days = best.days
        row.offered_brand = best.brand
        row.brand_unknown = best.brand_unknown
    return row


def _shop_quotes(job: ShopJob, numbers: Sequence[str]) -> dict[PartKey, list[Quote]]:
    """The offers that the job's lookups found for these numbers."""
    offers = ShopOffer.objects.filter(query__job=job, query__normalized__in=numbers)
    offers = offers.annotate(market=_market_of("query__part")).order_by("id")
    lookup_fields = ("query__normalized", "query__brand", "market", "query__shop", "query__finished_at")
    offer_fields = ("brand", "article", "name", "price", "quantity", "deadline_days", "supplier", "is_analog")
    quotes = defaultdict(list)
    for offer in offers.values(*lookup_fields, *offer_fields):
        part = PartKey(offer["query__normalized"], offer["query__brand"], offer["market"])
        quote = Quote(
            shop=offer["query__shop"],
            brand=offer["brand"],
            article=offer["article"],
            name=offer["name"],
            price=offer["price"],
            url=_offer_url(offer["query__shop"], offer["brand"], offer["article"]),
            seen_at=offer["query__finished_at"] or job.created_at,
            quantity=offer["quantity"],
            days=offer["deadline_days"],
            supplier=offer["supplier"],
            is_analog=offer["is_analog"],
            is_used=name_says_used(offer["name"]),
        )
        quotes[part].append(quote)
    return quotes


def _offer_url(shop_name: str, brand: str, article: str) -> str:
    shop = SHOPS.get(shop_name)
    if not shop:
        return ""
    return shop.base_url().rstrip("/") + shop.offer_path(brand, article)


def _source_quotes(numbers: Sequence[str]) -> dict[str, list[Quote]]:
    """The products that the active sources list for roubles, by number."""
    products = ShopProduct.objects.filter(normalized__in=numbers, source__active=True, currency="RUB", price__gt=0)
    fields = ("id", "available", "condition", "source__name", "brand", "normalized", "title", "price", "url", "seen_at")
    quotes = defaultdict(list)
    for product in products.order_by("id").values(*fields):
        quote = Quote(
            shop=product["source__name"],
            brand=product["brand"],
            article=product["normalized"],
            name=product["title"],
            price=product["price"],
            url=product["url"],
            seen_at=product["seen_at"],
            quantity=0 if product["available"] is False else None,
            product_id=product["id"],
            is_used=product["condition"] == Market.USED or name_says_used(product["title"]),
        )
        quotes[quote.article].append(quote)
    return quotes


def quotes_of(subject: Batch | PartList, rows: Sequence[Any]) -> dict[int, list[Quote]]:
    """All that stood behind each row's shop price when it was chosen, the best first, by the row's id."""
    if isinstance(subject, Batch):
        return _quotes_of_batch(subject, rows)
    return _quotes_of_list(rows)


def _quotes_of_batch(batch: Batch, rows: Sequence[Any]) -> dict[int, list[Quote]]:
    job = job_of(batch)
    if not job:
        return {}
    articles = batch.articles.filter(pk__in=[row.pk for row in rows])
    asked_brand = Subquery(lookups(batch).values("brand")[:1])
    asked = {}
    for row_id, number, brand, market in articles.values_list("id", "normalized", asked_brand, _market_of("part")):
        asked[row_id] = PartKey(number, brand, market)
    return _quotes_in(job, asked)


def _quotes_of_list(rows: Sequence[Any]) -> dict[int, list[Quote]]:
    """The quotes of each row's latest answered lookup, whichever batch made it."""
    part_ids = [row.part_id for row in rows]
    answered = ShopQuery.objects.filter(part__in=part_ids, status__in=[QueryStatus.DONE, QueryStatus.FORGOTTEN])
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
    by_row = {}
    for job, asked in by_job.items():
        for row_id, quotes in _quotes_in(job, asked).items():
            by_row[row_id] = [_aged(quote, fresh_from) for quote in quotes]
    return by_row


def _aged(quote: Quote, fresh_from: datetime) -> Quote:
    """The quote, with an objection if it has grown too old. A list shows a price only while it is fresh."""
    if quote.objection or quote.seen_at >= fresh_from:
        return quote
    return quote._replace(objection=Objection.AGE.value)


def _quotes_in(job: ShopJob, asked: Mapping[int, PartKey]) -> dict[int, list[Quote]]:
    """The quotes of one job, by the row's id, judged by the terms that were stored with each price."""
    numbers = [part.number for part in asked.values()]
    shop_quotes = _shop_quotes(job, numbers)
    prices = {}
    for row in job.prices.filter(normalized__in=numbers):
        prices[PartKey(row.normalized, row.brand, row.market)] = row
    days = job.batch.shop_days if job.batch else None
    quotes = {}
    for row_id, part in asked.items():
        price = prices.get(part) or prices.get(part._replace(market=""))
        if not price:
            continue
        terms = _Terms(days or 0, price.chosen_at, price.max_age, price.same_brands, price.needs_brand, price.market)
        offers = terms.judge_all(shop_quotes[part])
        products = [Quote.of_json(stored) for stored in price.listed]
        quotes[row_id] = _best_first(offers + products)
    return quotes


def follow_products(products: QuerySet[ShopProduct]) -> None:
    """Choose prices again in the open batches, for the numbers of these changed products."""
    for job in _open_jobs():
        asked = job.queries.filter(normalized__in=products.values("normalized"))
        choose_prices(job, _numbers_of(asked), load_brands())


def drop_lapsed_prices() -> None:
    """Choose prices again in the open batches, where one has grown too old or its source is off or gone."""
    for job in _open_jobs():
        running = ParsingSource.objects.filter(active=True).values("name")
        is_on = Q(shop__in=SHOPS) | Q(shop__in=running)
        priced = job.prices.exclude(price=None)
        lapsed = priced.exclude(is_on, seen_at__gte=Now() - settings.SHOP_PRICE_MAX_AGE)
        choose_prices(job, _numbers_of(lapsed), load_brands())


def _open_jobs() -> QuerySet[ShopJob]:
    pending_lookups = ShopQuery.objects.filter(job=OuterRef("pk"), status=QueryStatus.PENDING)
    open_articles = Article.objects.filter(batch=OuterRef("batch"), state__in=OPEN_STATES)
    jobs = ShopJob.objects.filter(Exists(pending_lookups) | Exists(open_articles), batch__isnull=False)
    return jobs.select_related("batch").order_by("id")


def lookups(batch: Batch) -> QuerySet[ShopQuery]:
    """A subquery for the shop lookups of the outer query's article.

    Merged parts differ by brand. A row with no brand was asked for under its part's.
    """
    of_part = ShopQuery.objects.filter(job=job_of(batch), normalized=OuterRef("normalized"), part=OuterRef("part"))
    has_no_brand = Q(Exact(OuterRef("brand"), Value("")))
    return of_part.filter(Q(brand=OuterRef("brand")) | has_no_brand)
