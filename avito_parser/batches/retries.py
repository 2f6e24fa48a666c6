"""Which of a batch's losses a later batch has taken up, so that they are neither listed nor queued twice.

A later batch counts if it goes back to the same upload and measures from the search on, and no schedule made it.
What it leaves cancelled, or takes with it when it is deleted, is open to a retry again.
"""

from collections.abc import Sequence
from typing import Any

from django.db.models import BigIntegerField, Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce

from avito_parser.articles.models import Article, Batch, State
from avito_parser.batches.outcomes import flawed
from avito_parser.parsing.models import Finding, KeptIds
from avito_parser.shops.models import QueryStatus
from avito_parser.shops.quotes import lookups

_UNREAD = Q(awaits_card=False, card=None, removed=False)
_CANCELLED = _UNREAD & Q(card_failed=False)


def is_part_retried(part: str = "", batch: str = "batch__") -> Exists:
    """A condition on rows that reach a part's number and brand, and its batch, by these prefixes."""
    same = Article.objects.filter(normalized=OuterRef(f"{part}normalized"), brand=OuterRef(f"{part}brand"))
    return Exists(same.filter(**_in_later_batch(batch)).exclude(state=State.CANCELLED))


def is_finding_retried() -> Q:
    """A condition on findings: a part's is retried with its part, and a listing id by itself."""
    same = Finding.objects.filter(listing=OuterRef("listing"), article=None, **_in_later_batch("batch__"))
    return Q(is_part_retried("article__")) | Q(Exists(same.exclude(_CANCELLED)))


def parts_to_retry(batch: Batch) -> QuerySet[Article]:
    """Those whose search, cards or shop lookup failed or are in doubt."""
    return batch.articles.filter(Q(state=State.FAILED) | flawed(batch), ~is_part_retried())


def parts_to_finish(batch: Batch, articles: QuerySet[Article]) -> QuerySet[Article]:
    """Those of these that a cancellation left unmeasured."""
    cancelled = Q(state=State.CANCELLED) | Exists(lookups(batch).filter(status=QueryStatus.CANCELLED))
    return articles.filter(cancelled, ~is_part_retried())


def ids_to_retry(batch: Batch, unread: Sequence[int]) -> list[int]:
    """Those of a batch's unread listing ids that no later batch, pruned or not, has taken up."""
    later = Batch.objects.filter(first=batch.first_id or batch.pk, created_at__gt=batch.created_at, repeats=None)
    stored = Finding.objects.filter(batch__in=later, listing__in=unread).exclude(_CANCELLED)
    taken = set(stored.values_list("listing", flat=True))
    for kept in KeptIds.objects.filter(batch__in=later, ids__overlap=unread).select_related("batch"):
        dropped = kept.unread if kept.batch.cancelled_at else []
        taken |= set(kept.ids).difference(dropped)
    return [listing_id for listing_id in unread if listing_id not in taken]


def has_ids_to_retry(batch: Batch) -> bool:
    if batch.pruned_at:
        unread = [listing_id for ids in batch.kept_ids.values_list("unread", flat=True) for listing_id in ids]
        return bool(ids_to_retry(batch, unread))
    return batch.findings.filter(_UNREAD, ~is_finding_retried(), article=None).exists()


def _in_later_batch(batch: str) -> dict[str, Any]:
    upload = Coalesce(OuterRef(f"{batch}first"), OuterRef(f"{batch}id"), output_field=BigIntegerField())
    measured_at = Coalesce(OuterRef(f"{batch}measured_at"), OuterRef(f"{batch}created_at"))
    return {
        "batch__first": upload,
        "batch__created_at__gt": measured_at,
        "batch__measured_at": None,
        "batch__cards_only": False,
        "batch__repeats": None,
    }
