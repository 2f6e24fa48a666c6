"""New batches made of old ones. No state moves back: history grows by batches."""

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from avito_parser.articles.importing import Part
from avito_parser.articles.models import Article, Batch, State
from avito_parser.common import schedules
from avito_parser.common.chunks import chunked
from avito_parser.console.batches import open_batches, queue_cards, queue_parts
from avito_parser.parsing.models import Finding
from avito_parser.validation.models import Stage, ValidationResult


@transaction.atomic
def measure_again(old: Batch, articles: QuerySet[Article] | None = None) -> Batch:
    """The whole batch, or these articles of it, from the search on."""
    items = old.findings.filter(article=None) if articles is None else old.findings.none()
    return _queue(_successor(old, _("again")), old.articles.all() if articles is None else articles, items)


@transaction.atomic
def retry_failed(old: Batch) -> Batch | None:
    """The failed part numbers, and the listing ids that gave no card. None if there are none."""
    failed = old.articles.filter(state=State.FAILED)
    unread = old.findings.filter(article=None, card=None, removed=False, awaits_card=False)
    return _queue(_successor(old, _("failed, again")), failed, unread) if failed.exists() or unread.exists() else None


@transaction.atomic
def read_cards_again(old: Batch, articles: QuerySet[Article]) -> Batch | None:
    """Only the cards of these articles' passed listings, with no search: the cheap way to see demand."""
    ids = list(articles.filter(summary__passed__gt=0).order_by("id").values_list("id", flat=True))
    if not ids:
        return None
    batch = _successor(old, _("cards"), card_limit=old.card_limit or None, cards_only=True, shop_days=None)
    for some in chunked(ids, 200):
        _copy_passed(batch, list(Article.objects.filter(pk__in=some).order_by("id")))
    return batch


def _copy_passed(batch: Batch, old_articles: list[Article]) -> None:
    """The copies start as VALIDATED, and a validator sends for their cards."""
    kept = (*Part._fields, "ai_checked", "reference_price", "origin")
    copies = Article.objects.bulk_create(
        Article(
            batch=batch, priority=batch.priority, state=State.VALIDATED, **{name: getattr(old, name) for name in kept}
        )
        for old in old_articles
    )
    successors = {old.pk: new for old, new in zip(old_articles, copies, strict=True)}
    findings = list(Finding.objects.filter(article__in=old_articles, passed=True, removed=False).order_by("id"))
    results = list(ValidationResult.objects.filter(finding__in=findings).exclude(stage=Stage.CARD))
    by_old_id = {finding.pk: finding for finding in findings}
    for finding in findings:
        finding.article = successors[finding.article_id or 0]
        finding.pk, finding.batch, finding.card, finding.awaits_card = None, batch, None, False
    Finding.objects.bulk_create(findings)
    for result in results:
        result.pk, result.finding = None, by_old_id[result.finding_id]
    ValidationResult.objects.bulk_create(results)


def _successor(old: Batch, what: str, **changes: int | None) -> Batch:
    first = old.first or old
    options = {
        "priority": old.priority,
        "card_limit": old.card_limit,
        "least_price": old.least_price,
        "shop_days": old.shop_days,
        **changes,
    }
    return Batch.objects.create(
        name=f"{first.name}: {what}, {timezone.localtime():%d.%m %H:%M}", first=first, **options
    )


def _queue(batch: Batch, articles: QuerySet[Article], items: QuerySet[Finding]) -> Batch:
    queue_parts(batch, map(Part._make, articles.order_by("id").values_list(*Part._fields).iterator()))
    if listing_ids := list(items.order_by("id").values_list("listing", flat=True)):
        queue_cards(batch, listing_ids)
    return batch


def set_repeat(batch: Batch, days: int | None) -> None:
    schedules.set_repeat(repeat, batch.pk, days)


def repeat_days(batch: Batch) -> int | None:
    return schedules.repeat_days(repeat, batch.pk)


@transaction.atomic
def repeat(batch_id: int) -> str:
    """Run by the schedule."""
    batch = Batch.objects.select_for_update(no_key=True).filter(pk=batch_id).first()
    if not batch:
        schedules.set_repeat(repeat, batch_id, None)
        return "the batch is gone"
    first = batch.first_id or batch.pk
    if open_batches().filter(Q(pk=first) | Q(first=first)).exists():
        return "skipped: the last run is still open"
    return f"queued as batch {measure_again(batch).pk}"
