"""The report: a row per part, of a list as of now or of a batch as it ended."""

from typing import Any

from django.conf import settings
from django.db.models import (
    Case,
    F,
    FloatField,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    Value,
    When,
)
from django.db.models.functions import Cast, Coalesce, Now

from avito_parser.articles.models import MEASURED_STATES, Article, Batch, PartList, State
from avito_parser.batches.outcomes import NOT_MEASURED, with_outcomes
from avito_parser.batches.remeasuring import Subject
from avito_parser.common.problem_field import ProblemField
from avito_parser.common.problems import NO_PROBLEM
from avito_parser.pricing.rules import Rules
from avito_parser.pricing.suggestions import with_suggestions
from avito_parser.reports.columns import COLUMNS
from avito_parser.shops.models import QueryStatus, ShopPrice, ShopQuery
from avito_parser.shops.quotes import lookups
from avito_parser.validation.current import rows_with_answers

# The row's values that come from its best shop price, each with that model's field.
_OF_SHOP_PRICE = {
    "shop_price": "price",
    "shop_name": "shop",
    "shop_brand": "offered_brand",
    "shop_brand_unknown": "brand_unknown",
    "shop_url": "url",
    "shop_seen_at": "seen_at",
    "shop_days": "days",
}
# An article's long fields, which no report reads.
_UNSHOWN = ("cards", "removed_listings", "failed_listings", "unanswered_texts", "unanswered_photos")
_WORST_FIRST = (QueryStatus.FAILED, QueryStatus.CANCELLED, QueryStatus.PENDING)
_NO_PROBLEM = Value(NO_PROBLEM, ProblemField())


def report_rows(subject: Subject, rules: Rules | None = None) -> QuerySet[Any]:
    """A list's rows with their current answers, or a batch's articles with theirs. Each has every column's value."""
    list_id: int | None
    if isinstance(subject, PartList):
        rows = _list_rows(subject)
        list_id = subject.pk
    else:
        rows = _batch_rows(subject)
        list_id = subject.part_list_id
    values = {column.name: column.value for column in COLUMNS if column.value is not None}
    rows = rows.annotate(**values, answer_id=F("answer__id"))
    rows = with_suggestions(rows, rules or Rules(list_id))
    return with_shop_prices(rows, subject)


def _batch_rows(batch: Batch) -> QuerySet[Any]:
    articles = Article.objects.filter(batch=batch).defer(*_UNSHOWN)
    return with_outcomes(articles).annotate(
        search_problem=Coalesce("search__problem", _NO_PROBLEM),
        listings_pruned=Value(batch.pruned_at is not None),
    )


def _list_rows(part_list: PartList) -> QuerySet[Any]:
    """A list's rows, with the fields that an article has. One with no answer tells how its last attempt stands."""
    rows: QuerySet[Any] = rows_with_answers(part_list)
    attempts = Article.objects.filter(part=OuterRef("part"), batch__search_path=part_list.search_path).order_by("-id")
    # An article that is measured has no current answer only until a validator comes to it.
    progress = Case(When(state__in=MEASURED_STATES, then=Value(State.VALIDATING.value)), default=F("state"))
    last_state = Subquery(attempts.values(progress=progress)[:1])
    failure = Case(When(state=State.FAILED, then=F("problem")), default=_NO_PROBLEM)
    return rows.annotate(
        state=Case(
            When(answer__found=0, then=Value(State.NO_RESULTS.value)),
            When(answer__found__gt=0, then=Value(State.COMPLETED.value)),
            default=Coalesce(last_state, Value(State.NEW.value)),
        ),
        outcome=Coalesce("answer__outcome", last_state, Value(NOT_MEASURED)),
        problem=Coalesce(Subquery(attempts.values(failure=failure)[:1]), _NO_PROBLEM),
        search_problem=Coalesce("answer__search_problem", _NO_PROBLEM),
        search_id=F("answer__search"),
        ai_checked=F("answer__ai_checked"),
        listings_pruned=Case(When(answer__id__isnull=False, answer__verdicts__isnull=True, then=True), default=False),
    )


def with_shop_prices(rows: QuerySet[Any], subject: Subject) -> QuerySet[Any]:
    """The rows, each with its best shop price and with how its lookup ended."""
    found = _shop_values(subject)
    if subject.shop_days is None:
        found = {name: Cast(Value(None), value.output_field) for name, value in found.items()}
    found["shop_price"] = Cast(found["shop_price"], FloatField())
    rows = rows.annotate(**found)
    return rows.annotate(shop_difference=F("lowest") - F("shop_price"))


def _shop_values(subject: Subject) -> dict[str, Any]:
    """A subquery for each value. A batch shows its own lookups; a list, each part's latest, with a fresh price only."""
    prices = ShopPrice.objects.exclude(price=None)
    if isinstance(subject, Batch):
        for_price = lookups(subject)
        # Of several shops' lookups, the worst.
        ranks = [When(status=status, then=rank) for rank, status in enumerate(_WORST_FIRST)]
        for_status = for_price.order_by(Case(*ranks))
    else:
        for_status = ShopQuery.objects.filter(part=OuterRef("part")).order_by("-id")
        for_price = for_status.filter(status__in=[QueryStatus.DONE, QueryStatus.FORGOTTEN])
        prices = prices.filter(seen_at__gte=Now() - settings.SHOP_PRICE_MAX_AGE)

    of_market = Q(market=OuterRef("part__market")) | Q(market="")
    best = prices.filter(of_market, job=OuterRef("job"), normalized=OuterRef("normalized"), brand=OuterRef("brand"))
    values = {}
    for name, field in _OF_SHOP_PRICE.items():
        of_lookups = for_price.values(found=Subquery(best.values(field)))
        values[name] = Subquery(of_lookups[:1])
    values["shop_lookup"] = Subquery(for_status.values("status")[:1])
    values["shop_problem"] = Subquery(for_status.values("problem")[:1])
    return values
