"""A batch's stored listings, copied into a new batch to be judged again or to have their cards read."""

from typing import Any

from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Subquery, TextField, Value, When

from avito_parser.articles.importing import Part
from avito_parser.articles.models import Article, Batch, State
from avito_parser.fleet.database import insert_copies
from avito_parser.parsing.models import CatalogTask, Finding, TaskStatus
from avito_parser.validation.models import Stage, ValidationResult

_PRICE = ("price", "price_unit", "price_is_from", "piece_price", "seen_at")
_SEEN_IN_SEARCH = (
    *(
        "listing_id",
        "title",
        "snippet",
        "oem_number",
        "off_query",
        "promoted",
        "location",
        "published_text",
        "published_at",
    ),
    *("seller", "seller_id", "seller_rating", "seller_reviews", *_PRICE),
)
_SEEN_ON_CARD = ("card_id", "card_failed", "removed", "price_is_old")
_SEARCHED = Q(
    Exists(Finding.objects.filter(article=OuterRef("pk"))),
    ~Exists(CatalogTask.objects.filter(article=OuterRef("pk")).exclude(outcome=TaskStatus.COMPLETED)),
)


def copy_for_judging(batch: Batch, articles: QuerySet[Article]) -> None:
    """A part with no finished search has nothing to judge, and keeps saying why."""
    ended = Q(state__in=[State.NO_RESULTS, State.FAILED])
    state = Case(When(ended, F("state")), When(_SEARCHED, Value(State.CATALOG_PARSED)), default=Value(State.CANCELLED))
    _copy_articles(
        batch, articles, state=state, problem=Case(When(ended, F("problem")), default=Value("", TextField()))
    )
    searched = batch.articles.filter(state=State.CATALOG_PARSED).values("normalized")
    _copy_findings(batch, Finding.objects.filter(article__in=articles.filter(normalized__in=searched)), *_SEEN_ON_CARD)


def copy_for_cards(batch: Batch, articles: QuerySet[Article]) -> None:
    """The rejected listings come too, since new prices, rules or overrulings may bring them back."""
    _copy_articles(batch, articles, state=State.VALIDATED)
    _copy_findings(batch, Finding.objects.filter(article__in=articles, removed=False), price_is_old=True)
    # A card that is not loaded again may be older than a search that another batch has made since.
    newer = Finding.objects.filter(listing=OuterRef("listing"), seen_at__gt=OuterRef("seen_at"), article__isnull=False)
    newest = newer.order_by("-seen_at", "-id")[:1]
    batch.findings.filter(Exists(newer)).update(**{name: Subquery(newest.values(name)) for name in _PRICE})


def _copy_articles(batch: Batch, articles: QuerySet[Article], **changes: Any) -> None:
    insert_copies(
        articles, (*Part._fields, "ai_checked", "search_problem"), batch_id=batch.pk, priority=batch.priority, **changes
    )


def _copy_findings(batch: Batch, findings: QuerySet[Finding], *also: str, **changes: Any) -> None:
    """With the model's answers, which are facts. The other stages are gone through again."""
    article = Article.objects.filter(batch=batch, normalized=OuterRef("article__normalized")).values("id")
    insert_copies(findings, (*_SEEN_IN_SEARCH, *also), batch_id=batch.pk, article_id=Subquery(article), **changes)
    copy = Finding.objects.filter(
        article__batch=batch,
        article__normalized=OuterRef("finding__article__normalized"),
        listing=OuterRef("finding__listing"),
    )
    answers = ValidationResult.objects.filter(finding__in=findings, stage=Stage.AI)
    insert_copies(answers, ("stage", "passed", "reason", "details"), finding_id=Subquery(copy.values("id")))
