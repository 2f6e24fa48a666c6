"""After KEEP_DETAILS a finished batch keeps its figures and loses its listings."""

from collections.abc import Iterator, Sequence

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Now
from django.db.models.lookups import IsNull
from django.utils import timezone
from django.utils.translation import gettext as _

from avito_parser.articles.models import Article, Batch, Watch
from avito_parser.batches.controls import open_batches
from avito_parser.batches.freeing import (
    drop_cards_of_ids,
    drop_verdicts,
    free_listings,
    in_steps,
    listings_in,
    prune_searches,
)
from avito_parser.fleet import database
from avito_parser.parsing.models import CardRequest, Search
from avito_parser.validation.models import Answer

# Workers cannot save a page during a step.
_STEP_SECONDS = 0.2


def prune_due() -> Iterator[None]:
    """Prune all that is due, a step at each turn. It may be dropped after any, and the next call carries on.

    Raises `database.LockBusy` rather than keep the workers queueing behind it for a long transaction.
    """
    for batch_id in list(_due().values_list("id", flat=True)):
        _mark_pruned(batch_id)
    if not Batch.objects.exclude(pruned_at=None).exists():
        return
    searches = list(_unneeded_searches().order_by("id").values_list("id", flat=True))
    yield from in_steps(searches, _prune_if_still_unneeded, _STEP_SECONDS, patient=False)
    read = CardRequest.objects.filter(batch__pruned_at__isnull=False, card__isnull=False)
    requests = list(read.order_by("id").values_list("id", flat=True))
    yield from in_steps(requests, drop_cards_of_ids, _STEP_SECONDS, patient=False)


@transaction.atomic
def _mark_pruned(batch_id: int) -> None:
    # Nobody else writes a finished batch's answers, so the workers need not wait for this part.
    drop_verdicts(Answer.objects.filter(article__batch=batch_id))
    database.lock(database.FLEET_LOCK, within=_STEP_SECONDS)
    if not _due(pk=batch_id).update(pruned_at=Now()):
        transaction.set_rollback(True)


def _prune_if_still_unneeded(search_ids: Sequence[int]) -> None:
    unneeded = list(_unneeded_searches().filter(pk__in=search_ids).values_list("id", flat=True))
    listings = listings_in(unneeded)
    prune_searches(unneeded)
    free_listings(listings)


def _unneeded_searches() -> QuerySet[Search]:
    """Those that only pruned batches use, but for the latest of a part on a list that is watched.

    Its two latest are spared since the current answer may rest on a search in doubt, and its two latest whole ones
    since the changes are between those.
    """
    users = Article.objects.filter(search=OuterRef("pk"))
    is_among_latest = _has_under_two_later(search__is_whole=True) & Q(search__is_whole=True) | _has_under_two_later()
    watched = users.filter(
        is_among_latest,
        search__ended_at__isnull=False,
        part__rows__part_list__in=Watch.objects.values("part_list"),
        part__rows__part_list__search_path=OuterRef("path"),
    )
    return Search.objects.filter(~Exists(users.filter(batch__pruned_at=None)), ~Exists(watched), is_pruned=False)


def _has_under_two_later(**which: bool) -> Q:
    """A condition on articles: their part has fewer than two such searches that ended after their own."""
    later = Article.objects.filter(
        part=OuterRef("part"),
        search__path=OuterRef("search__path"),
        search__ended_at__gt=OuterRef("search__ended_at"),
        **which,
    )
    return Q(IsNull(Subquery(later.values("search").distinct()[1:2]), True))


def is_pruned(batch: Batch) -> bool:
    """If not, it keeps its listings until this transaction ends."""
    database.lock(database.FLEET_LOCK, shared=True)
    return Batch.objects.filter(pk=batch.pk).exclude(pruned_at=None).exists()


def pruning_notice(batch: Batch) -> str:
    """Empty for a batch that has its listings."""
    if not batch.pruned_at:
        return ""
    day = f"{timezone.localtime(batch.pruned_at):%d.%m.%Y}"
    return _("This batch's listings were pruned on %s to save space. Its figures are as they were.") % day


def _due(**which: int) -> QuerySet[Batch]:
    if settings.KEEP_DETAILS is None:
        return Batch.objects.none()
    since = Now() - settings.KEEP_DETAILS
    articles = Article.objects.filter(Q(state_changed_at__gt=since) | Q(awaits_validator=True), batch=OuterRef("pk"))
    cards = CardRequest.objects.filter(batch=OuterRef("pk"), article=None, card__seen_at__gt=since)
    old = Batch.objects.filter(pruned_at=None, created_at__lte=since, **which).exclude(cancelled_at__gt=since)
    return old.filter(~Exists(open_batches().filter(pk=OuterRef("pk"))), ~Exists(articles), ~Exists(cards))
