"""Which of a batch's losses a later batch has taken up, so that they are neither listed nor queued twice.

What a later batch leaves cancelled, or takes with it when it is deleted, is open to a retry again.
"""

from django.db.models import Exists, OuterRef, Q, QuerySet

from avito_parser.articles.models import Article, Batch, State
from avito_parser.batches.outcomes import FLAWED_ON_AVITO
from avito_parser.parsing.models import CardRequest
from avito_parser.shops.models import QueryStatus, ShopQuery
from avito_parser.shops.quotes import lookups
from avito_parser.shops.search.jobs import UNANSWERED

UNREAD = Q(outcome__in=[CardRequest.Outcome.FAILED, CardRequest.Outcome.CANCELLED])
FAILED_ON_AVITO = Q(state=State.FAILED) | FLAWED_ON_AVITO


def is_lookup_retried() -> Q:
    """A condition on a batch's shop queries: its list has had the part searched for, or the shop asked, since."""
    later = ShopQuery.objects.filter(
        part=OuterRef("part"), job__gt=OuterRef("job"), job__batch__part_list=OuterRef("job__batch__part_list")
    )
    return Q(is_part_retried(batch="job__batch")) | Q(Exists(later.exclude(status=QueryStatus.CANCELLED)))


def lacks_a_lookup(batch: Batch) -> Exists:
    """A condition on the batch's articles: a lookup failed or was stopped, and has not been asked again."""
    return Exists(lookups(batch).filter(~is_lookup_retried(), status__in=UNANSWERED))


def is_part_retried(part: str = "part", batch: str = "batch") -> Exists:
    """A condition on rows that reach a part and a batch by these paths: its list has had it searched for since."""
    later = Article.objects.filter(
        part=OuterRef(part),
        batch__gt=OuterRef(batch),
        batch__part_list=OuterRef(f"{batch}__part_list"),
        batch__kind__in=Batch.SEARCHING,
    )
    return Exists(later.exclude(state=State.CANCELLED))


def is_request_retried() -> Q:
    """A condition on card requests: an article's is retried with its part, and a listing id by itself."""
    later = CardRequest.objects.filter(
        listing=OuterRef("listing"), article=None, batch__gt=OuterRef("batch"), batch__upload=OuterRef("batch__upload")
    )
    return Q(is_part_retried("article__part")) | Q(Exists(later.exclude(outcome=CardRequest.Outcome.CANCELLED)))


def parts_to_retry(batch: Batch) -> QuerySet[Article]:
    """Those whose search, cards or shop lookup failed or are in doubt, or whose lookup was stopped."""
    return batch.articles.filter(FAILED_ON_AVITO | lacks_a_lookup(batch), ~is_part_retried())


def parts_to_finish(batch: Batch, articles: QuerySet[Article]) -> QuerySet[Article]:
    """Those of these that a cancellation left unmeasured."""
    cancelled = Q(state=State.CANCELLED) | lacks_a_lookup(batch)
    return articles.filter(cancelled, ~is_part_retried())


def ids_to_retry(batch: Batch) -> list[int]:
    """Those of a batch's listing ids that gave no card."""
    return list(_unread_ids(batch).order_by("id").values_list("listing", flat=True))


def has_ids_to_retry(batch: Batch) -> bool:
    return _unread_ids(batch).exists()


def _unread_ids(batch: Batch) -> QuerySet[CardRequest]:
    return batch.card_requests.filter(UNREAD, ~is_request_retried(), article=None)
